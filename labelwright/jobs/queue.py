"""Starting, finding and cancelling jobs."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import get_language

from labelwright.jobs import broker, kinds, parts
from labelwright.jobs.models import ACTIVE_STATES, Job, Lane, State
from labelwright.projects import history
from labelwright.projects.models import Project


def start(
    project: Project,
    user: User,
    kind: str,
    subject: str = "",
    arguments: dict[str, Any] | None = None,
    *,
    quick: bool | None = None,
) -> Job:
    """Queues a job, or joins the one that waits with this kind and subject and gives it these arguments."""
    lane = Lane.QUICK if (kinds.get(kind).quick if quick is None else quick) else Lane.LONG
    job, _ = Job.objects.update_or_create(
        project=project,
        kind=kind,
        subject=subject,
        state=State.QUEUED,
        defaults={
            "created_by": user,
            "arguments": arguments or {},
            "lane": lane,
            "language": get_language() or "en",
        },
    )
    broker.send_on_commit(job)
    return job


def latest(project: Project, kind: str, subject: str = "") -> Job | None:
    """The job that a page should show: the running one, or else the newest."""
    newest = list(project.jobs.filter(kind=kind, subject=subject).order_by("-id")[:2])
    return next((job for job in newest if job.state == State.RUNNING), newest[0] if newest else None)


@transaction.atomic
def cancel(job: Job) -> Job:
    """Stops this work, waiting or running. A running job stops when it next reports progress."""
    if job.state in ACTIVE_STATES:
        cancel_function = "" if job.whole_id else kinds.get(job.kind).cancel_function
        if cancel_function:
            history.lock(job.project)
        job.same_work().filter(state=State.QUEUED).update(state=State.CANCELLED, finished_at=timezone.now())
        job.same_work().filter(state=State.RUNNING).update(cancel_requested=True)
        for whole in job.same_work().filter(state=State.RUNNING, is_split=True):
            parts.stop(whole, State.CANCELLED)
        if cancel_function:
            import_string(cancel_function)(job)
    job.refresh_from_db()
    return job


def retry(job: Job, user: User) -> Job:
    if job.state not in {State.FAILED, State.CANCELLED}:
        return job
    if job.is_split and not job.same_work().filter(pk__gt=job.pk).exclude(state=State.CANCELLED).exists():
        parts.resume(job)
        return job
    return start(job.project, user, job.kind, job.subject, job.arguments, quick=job.lane == Lane.QUICK)
