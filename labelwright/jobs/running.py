"""Claims a job and runs it, so that a message delivered twice, or to a stale worker, does no harm."""

import gc
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone, translation
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.jobs import broker, kinds, parts, reserve
from labelwright.jobs.models import Job, Lane, Stage, State
from labelwright.web.errors import disk_full_message, is_disk_full

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_REPORTS = 0.3


class Stopped(BaseException):
    """The job was cancelled or handed to another worker. Not an Exception, so that no engine swallows it."""


class _OutOfTime(Stopped):
    pass


class Run:
    """One attempt at a job, as its function sees it."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.project = job.project
        self.user = job.created_by
        self.arguments: dict[str, Any] = job.arguments
        self._deadline = time.monotonic() + _kind(job).time_limit.total_seconds()
        self._next_report = 0.0

    def progress(self, step: str, done: int = 0, total: int = 0) -> None:
        """A `Progress`. It is also where a job learns that it must stop, so call it often."""
        now = time.monotonic()
        if now > self._deadline:
            raise _OutOfTime
        is_news = (step, total) != (self.job.step, self.job.total)
        self.job.step, self.job.done, self.job.total = step, done, total
        if is_news or now >= self._next_report:
            self._next_report = now + _SECONDS_BETWEEN_REPORTS
            self._write()

    def notice(self, text: str) -> None:
        """Something that the user should know although the job goes on."""
        if text not in self.job.notices:
            self.job.notices.append(text)
            self._write(notices=self.job.notices)

    @contextmanager
    def saving(self) -> Iterator[None]:
        """A transaction that starts only if this attempt still counts. Write every result inside one."""
        with transaction.atomic():
            self._write()
            yield

    def split(self, step: str, arguments: Sequence[dict[str, Any]]) -> None:
        """Hands the rest of the work to parts, which get the job's arguments and their own. Call it last."""
        with self.saving():
            self._write(is_split=True, worker="", step=step, done=0, total=len(arguments))
            parts.create(self.job, Stage.PART, arguments)
            parts.settle(self.job.pk)
        self.job.is_split = True

    def _write(self, **fields: Any) -> None:
        """Always with the latest progress, so that a page never shows results that it has yet to count."""
        job = self.job
        latest = {"step": job.step, "done": job.done, "total": job.total, "heartbeat_at": timezone.now()}
        if not _attempt(job).filter(cancel_requested=False).update(**latest | fields):
            raise Stopped


def run_job(job_id: int, worker: str) -> None:
    job = _claim(job_id, worker)
    if job is None:
        return
    started = time.monotonic()
    with translation.override(job.language), _collecting_seldom():
        state, error = _outcome(job)
    if job.lane == Lane.LONG or state != State.DONE:
        kind = f"{job.whole.kind}, {job.subject}" if job.whole else job.kind
        logger.info("Job %s (%s): %s after %.1f s.", job.pk, kind, state, time.monotonic() - started)
    if not job.is_split:
        end(job, _attempt(job), state, error)
    # A request for the same work could not be claimed while this one ran.
    if job.stage != Stage.PART or state != State.DONE:
        for waiting in (job.whole or job).same_work().filter(state=State.QUEUED):
            broker.send(waiting)


@transaction.atomic
def end(job: Job, attempt: QuerySet[Job], state: State, error: str = "") -> None:
    """`attempt` selects the job only while the caller has the right to end it."""
    if job.whole_id:
        # Always the whole before a part, as cancelling does, so that the two cannot deadlock.
        Job.objects.filter(pk=job.whole_id).update(heartbeat_at=timezone.now())
    if attempt.update(state=state, error=error, finished_at=timezone.now()) and job.whole_id:
        parts.settle(job.whole_id)


def _kind(job: Job) -> kinds.JobKind:
    return kinds.get((job.whole or job).kind)


def _attempt(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=State.RUNNING, attempt=job.attempt)


def _claim(job_id: int, worker: str) -> Job | None:
    try:
        with transaction.atomic():
            claimed = Job.objects.filter(pk=job_id, state=State.QUEUED).update(
                state=State.RUNNING,
                attempt=F("attempt") + 1,
                worker=worker,
                heartbeat_at=timezone.now(),
                notices=[],
            )
            return (
                Job.objects.select_related("project", "created_by", "whole").get(pk=job_id)
                if claimed
                else None
            )
    except IntegrityError:  # The same work is running, and sends this job again when it ends.
        return None


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """A job holds many rows at once. Looking through them for cycles took a sixth of an import's time."""
    usual = gc.get_threshold()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _outcome(job: Job) -> tuple[State, str]:
    try:
        kind = _kind(job)
        path = {
            Stage.WHOLE: kind.function,
            Stage.PART: kind.part_function,
            Stage.FINISH: kind.finish_function,
        }
        import_string(path[Stage(job.stage)])(Run(job))
    except _OutOfTime:
        return State.FAILED, _("It ran past its time limit of %s.") % _kind(job).time_limit
    except Stopped:
        return State.CANCELLED, ""
    except (LabelwrightError, MemoryError) as error:
        return State.FAILED, explain(error)
    except Exception as error:
        if is_disk_full(error):
            reserve.release()
        else:
            logger.exception("Job %s (%s) failed.", job.pk, (job.whole or job).kind)
        return State.FAILED, explain(error)
    return State.DONE, ""


def explain(error: Exception) -> str:
    """Why a job failed, for its user."""
    if isinstance(error, LabelwrightError):
        return str(error)
    if isinstance(error, MemoryError):
        return _("The worker ran out of memory.")
    if is_disk_full(error):
        return disk_full_message()
    return _("An unexpected %s. The server's log has the details.") % type(error).__name__
