"""The job that deletes the rows of an erased project, and last of all the project and itself."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, RestrictedError
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from labelwright.jobs import queue
from labelwright.jobs.kinds import JobKind
from labelwright.jobs.models import ACTIVE_STATES, Job, State
from labelwright.jobs.running import Run
from labelwright.projects import contents, deleting, erasing
from labelwright.projects.models import Project

ERASE = JobKind("projects.erase", _("Erasing"), "labelwright.jobs.erasing.delete_rows")
_RETRY_AFTER = timedelta(minutes=5)


def start(project: Project, **signal: Any) -> None:
    """The project's other jobs can save nothing from here on."""
    active = project.jobs.filter(state__in=ACTIVE_STATES).exclude(kind=ERASE.key)
    # Wholes before parts, as everywhere, so that nothing deadlocks.
    for jobs in (active.filter(whole=None), active):
        jobs.update(state=State.CANCELLED, finished_at=timezone.now())
    # A job needs a user, and nobody is shown this one.
    queue.start(project, User.objects.earliest("pk"), ERASE.key)


def start_again() -> None:
    """For an idle worker: nobody can press Retry on a job that failed, and a backup holds none."""
    lately = Q(state__in=ACTIVE_STATES) | Q(finished_at__gt=timezone.now() - _RETRY_AFTER)
    for project in Project.with_erased.exclude(erased_at=None):
        if not project.jobs.filter(lately, kind=ERASE.key).exists():
            start(project)


def delete_rows(run: Run) -> None:
    for model in contents.dependents(Project):
        rows = model._base_manager.filter(**{contents.lookups(model)[0]: run.project.pk})
        # Rows that their owner points back at, as an ad does at its tagging, go with that owner.
        with suppress(RestrictedError):
            deleting.delete(rows.exclude(pk=run.job.pk) if model is Job else rows, run.saving)
    with run.saving():
        Project.with_erased.filter(pk=run.project.pk).delete()
        erasing.record()
    erasing.compact_if_quiet()
