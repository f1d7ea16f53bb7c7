"""What every change begins and ends with: the project's lock, and the jobs that bring the rest up to date."""

from django.contrib.auth.models import User
from django.db.models import F, QuerySet, Sum

from extraction.models import Finding, RecordSet, Target
from labelwright.imports.jobs import IMPORT
from labelwright.jobs import queue
from labelwright.jobs.models import Job
from labelwright.projects import history
from labelwright.projects.models import HistoryEntry

READ = IMPORT.key
MAP = "extraction.map"
CHECK = "extraction.check"
MEASURE = "extraction.measure"

_QUICK_RECORDS = 20_000


def lock(target: Target) -> None:
    """Call it first in a transaction."""
    history.lock(target.project)


def locked_target(entry: HistoryEntry) -> Target:
    """Where an undo starts."""
    target = Target.objects.select_related("project").get(project_id=entry.project_id)
    lock(target)
    return target


def undoer(entry: HistoryEntry) -> User:
    return entry.undone_by or entry.user


def refresh(target: Target, user: User) -> None:
    """After the table's rows, or what the model can learn from, have changed."""
    Target.objects.filter(pk=target.pk).update(training_version=F("training_version") + 1)
    unchecked = target.unchecked_sets().aggregate(rows=Sum("size", default=0))["rows"]
    if unchecked:
        queue.start(target.project, user, CHECK, quick=unchecked < _QUICK_RECORDS)
    if target.open_sets().exists():
        queue.start(target.project, user, MAP)


def forget_findings(record_sets: QuerySet[RecordSet]) -> None:
    """For sets that leave the table."""
    Finding.objects.filter(record_set__in=record_sets).delete()
    record_sets.update(revision=F("revision") + 1)


def latest(target: Target, *kinds: str) -> list[Job]:
    return [job for kind in kinds if (job := queue.latest(target.project, kind))]
