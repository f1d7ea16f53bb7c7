"""Notices workers that have died, and gives their jobs to the living."""

from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from labelwright.jobs import broker, running
from labelwright.jobs.models import Job, State, Worker

HEARTBEAT = timedelta(seconds=3)
_WORKER_ABSENT_AFTER = timedelta(seconds=15)
# Well above SQLite's 30 s wait for its write lock, so that a slow worker is not taken for a dead one.
_JOB_LOST_AFTER = timedelta(seconds=90)
_RESEND_AFTER = timedelta(seconds=20)
MOST_WORKERS_LOST = 3


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=timezone.now() - _WORKER_ABSENT_AFTER)


def lane_has_worker(lane: str) -> bool:
    return live_workers().filter(lane=lane).exists()


def beat(worker: str, lane: str, job_id: int | None = None) -> None:
    now = timezone.now()
    with transaction.atomic():
        Worker.objects.update_or_create(name=worker, defaults={"lane": lane, "seen_at": now})
        if job_id is not None:
            _running_on(worker).filter(pk=job_id).update(heartbeat_at=now)


def worker_started(worker: str, lane: str) -> None:
    """A worker keeps its name across restarts, so whatever runs under that name died with the last one."""
    beat(worker, lane)
    _requeue(_running_on(worker), lost=True)
    _resend(Job.objects.filter(lane=lane))


def worker_stopping(worker: str) -> None:
    _requeue(_running_on(worker), lost=False)
    Worker.objects.filter(name=worker).delete()


def recover(lane: str) -> None:
    """For an idle worker: while it finds jobs queued, their messages were lost or never sent."""
    now = timezone.now()
    jobs = Job.objects.filter(lane=lane, is_split=False)
    _requeue(jobs.filter(state=State.RUNNING, heartbeat_at__lt=now - _JOB_LOST_AFTER), lost=True)
    _resend(jobs.filter(sent_at__lt=now - _RESEND_AFTER))


def _running_on(worker: str) -> QuerySet[Job]:
    return Job.objects.filter(state=State.RUNNING, worker=worker)


def _resend(jobs: QuerySet[Job]) -> None:
    for job in list(jobs.filter(state=State.QUEUED).order_by("id")):
        Job.objects.filter(pk=job.pk).update(sent_at=timezone.now())
        broker.send(job)


def _requeue(jobs: QuerySet[Job], *, lost: bool) -> None:
    for job in list(jobs):
        attempt = jobs.filter(pk=job.pk, attempt=job.attempt)
        workers_lost = job.workers_lost + lost
        if job.cancel_requested:
            running.end(job, attempt, State.CANCELLED)
        elif workers_lost >= MOST_WORKERS_LOST:
            error = _("Its worker died %d times, so it was given up. The machine may be short of memory.")
            running.end(job, attempt, State.FAILED, error % workers_lost)
        else:
            try:
                with transaction.atomic():
                    attempt.update(state=State.QUEUED, workers_lost=workers_lost, step="", done=0, total=0)
            except IntegrityError:  # The same work already waits, and takes this job's place.
                running.end(job, attempt, State.CANCELLED)
            else:
                broker.send(job)
