"""Restores a backup in one transaction, so that a running server sees the old data or the new."""

from collections import Counter
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path

from django.db import DatabaseError, connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import F, Max
from django.utils import timezone

from labelwright.backup import archive, loading, tables, upgrading
from labelwright.errors import LabelwrightError
from labelwright.jobs.models import ACTIVE_STATES, Job, State
from labelwright.progress import Progress, silent
from labelwright.projects import erasing
from labelwright.relations.models import JOB_KIND as EXPORT
from labelwright.relations.models import Delivery
from labelwright.serving.startup import database_error, known_migrations, prepare_database

_DEADLOCK = "40P01"
_TRIES = 5
_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


def restore(path: Path, *, replace: bool = False, progress: Progress = silent) -> str:
    """Returns what was restored, in words."""
    progress("Checking the file")
    release, migrations = archive.check(path)
    if migrations - known_migrations():
        raise archive.too_new(path, release)
    is_older = not migrations.issuperset(MigrationLoader(None).graph.nodes)
    try:
        if not replace:
            _refuse_to_replace()
        progress("Preparing")
        with upgrading.upgraded(path) if is_older else nullcontext(path) as current:
            prepare_database()
            return tables.describe(_swap(current, replace, progress))
    except DatabaseError as error:
        raise database_error("The backup could not be loaded, so nothing was changed", error) from error


def _swap(path: Path, replace: bool, progress: Progress) -> Counter[str]:
    _migrations, present = tables.applied_tables()
    with transaction.atomic():
        _keep_writers_out(present)
        if not replace:
            _refuse_to_replace()
        attempt = Job.objects.filter(state=State.RUNNING).aggregate(last=Max("attempt"))["last"] or 0
        counts = loading.load(path, present, progress)
        _hand_over_jobs(attempt)
        if replace:
            erasing.record()
            transaction.on_commit(erasing.compact, robust=True)
        # Rows may have gone to PostgreSQL after the backup, so an append must compare with the table itself.
        Delivery.objects.update(complete=False)
    return counts


def _keep_writers_out(present: list[tables.Table]) -> None:
    """They wait, and readers go on. On SQLite the transaction itself does that."""
    if connection.vendor == "sqlite":
        return
    for tries_left in reversed(range(_TRIES)):
        try:
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.execute(f"LOCK {', '.join(table.quoted for table in present)} IN EXCLUSIVE MODE")
        except DatabaseError as error:
            if not tries_left or getattr(error.__cause__, "sqlstate", "") != _DEADLOCK:
                raise
        else:
            return


def _refuse_to_replace() -> None:
    used = {"auth_user", "projects_project"}.intersection(connection.introspection.table_names())
    if any(tables.scalar(f"SELECT count(*) FROM {name}") for name in used):
        raise LabelwrightError(
            "There are accounts or projects here already, and nothing was changed. "
            "To delete them and load the backup in their place, add --replace."
        )


def _hand_over_jobs(last_attempt: int) -> None:
    # A job that is running on the old data must not be able to save into the new: its attempt is past.
    Job.objects.update(attempt=F("attempt") + last_attempt)
    # An export may have finished after the backup, and must not add its rows to PostgreSQL again.
    Job.objects.filter(kind=EXPORT, state__in=ACTIVE_STATES).update(
        state=State.CANCELLED, finished_at=timezone.now()
    )
    # The next idle worker takes these for lost, and runs them.
    Job.objects.filter(state=State.RUNNING).update(worker="", heartbeat_at=_LONG_AGO)
    Job.objects.filter(state=State.QUEUED).update(sent_at=_LONG_AGO)
