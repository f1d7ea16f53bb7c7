"""Claims a job and runs it, so that a message delivered twice, or to a stale worker, does no harm."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.jobs import kinds, queue
from labelwright.jobs.models import Job, State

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
        self._deadline = time.monotonic() + kinds.get(job.kind).time_limit.total_seconds()
        self._next_report = 0.0

    def progress(self, step: str, done: int = 0, total: int = 0) -> None:
        """A `Progress`. It is also where a job learns that it must stop, so call it often."""
        now = time.monotonic()
        if now > self._deadline:
            raise _OutOfTime
        if now >= self._next_report or step != self.job.step:
            self._next_report, self.job.step = now + _SECONDS_BETWEEN_REPORTS, step
            self._write(step=step, done=done, total=total)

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

    def _write(self, **fields: Any) -> None:
        if (
            not _attempt(self.job)
            .filter(cancel_requested=False)
            .update(heartbeat_at=timezone.now(), **fields)
        ):
            raise Stopped


def run_job(job_id: int, worker: str) -> None:
    job = _claim(job_id, worker)
    if job is None:
        return
    state, error = _outcome(job)
    _attempt(job).update(state=state, error=error, finished_at=timezone.now())
    # A request for the same work could not be claimed while this one ran.
    for waiting in job.same_work().filter(state=State.QUEUED):
        queue.send(waiting)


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
            return Job.objects.select_related("project", "created_by").get(pk=job_id) if claimed else None
    except IntegrityError:  # The same work is running, and sends this job again when it ends.
        return None


def _outcome(job: Job) -> tuple[State, str]:
    try:
        import_string(kinds.get(job.kind).function)(Run(job))
    except _OutOfTime:
        return State.FAILED, _("It ran past its time limit of %s.") % kinds.get(job.kind).time_limit
    except Stopped:
        return State.CANCELLED, ""
    except LabelwrightError as error:
        return State.FAILED, str(error)
    except MemoryError:
        return State.FAILED, _("The worker ran out of memory.")
    except Exception as error:
        logger.exception("Job %s (%s) failed.", job.pk, job.kind)
        return State.FAILED, _("An unexpected %s. The server's log has the details.") % type(error).__name__
    return State.DONE, ""
