"""What every change begins and ends with: the project's lock, and the jobs that bring the rest up to date."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db.models import F, QuerySet, Sum

from extraction.models import RecordSet, Finding, Intake, State, Target
from labelwright.jobs import queue
from labelwright.jobs.models import Job
from labelwright.jobs.running import Run
from labelwright.projects import history
from labelwright.projects.models import HistoryEntry

READ = "extraction.read"
MAP = "extraction.map"
CHECK = "extraction.check"
MEASURE = "extraction.measure"

_QUICK_BYTES = 5_000_000
_QUICK_RECORDS = 20_000


class Withdrawn(Exception):
    """The intake was removed while it was being read."""


def lock(target: Target) -> None:
    """Call it first in a transaction."""
    history.lock(target.project)


@contextmanager
def importing(run: Run, intake: Intake, *, locked: bool = False) -> Iterator[None]:
    """A job's transaction that starts only if the intake still waits."""
    with run.saving():
        if locked:
            lock(intake.target)
        if not Intake.objects.filter(pk=intake.pk, state=State.WAITING).exists():
            raise Withdrawn
        yield


def locked_target(entry: HistoryEntry) -> Target:
    """Where an undo starts."""
    target = Target.objects.select_related("project").get(project_id=entry.project_id)
    lock(target)
    return target


def undoer(entry: HistoryEntry) -> User:
    return entry.undone_by or entry.user


def read_waiting(target: Target, user: User) -> None:
    waiting = target.intakes.filter(state=State.WAITING)
    size = waiting.aggregate(size=Sum("upload__size", default=0))["size"]
    queue.start(target.project, user, READ, quick=size < _QUICK_BYTES and not waiting.filter(upload=None))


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
