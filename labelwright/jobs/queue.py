"""Starting, finding and cancelling jobs."""

import logging
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from labelwright.jobs import kinds
from labelwright.jobs.models import ACTIVE_STATES, Job, Lane, State
from labelwright.projects.models import Project

logger = logging.getLogger(__name__)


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
        defaults={"created_by": user, "arguments": arguments or {}, "lane": lane},
    )
    transaction.on_commit(lambda: send(job))
    return job


def send(job: Job) -> None:
    """Tells a worker. If the broker is down the job stays queued, and is sent again later."""
    from labelwright.celery import app

    try:
        app.send_task("labelwright.run_job", args=[job.pk], queue=f"labelwright.{job.lane}")
    except Exception as error:  # Each transport raises its own.
        logger.warning(
            "Job %s waits, because the broker cannot be reached (%s).", job.pk, type(error).__name__
        )


def latest(project: Project, kind: str, subject: str = "") -> Job | None:
    """The job that a page should show: the running one, or else the newest."""
    newest = list(project.jobs.filter(kind=kind, subject=subject).order_by("-id")[:2])
    return next((job for job in newest if job.state == State.RUNNING), newest[0] if newest else None)


@transaction.atomic
def cancel(job: Job) -> None:
    """Stops this work, waiting or running. A running job stops when it next reports progress."""
    if job.state in ACTIVE_STATES:
        job.same_work().filter(state=State.QUEUED).update(state=State.CANCELLED, finished_at=timezone.now())
        job.same_work().filter(state=State.RUNNING).update(cancel_requested=True)


def retry(job: Job, user: User) -> Job:
    return start(job.project, user, job.kind, job.subject, job.arguments, quick=job.lane == Lane.QUICK)
