"""Erasing a project, and the copies of its text that deleting its rows leaves on disk."""

import logging
from datetime import timedelta

from django.db import OperationalError, connection, transaction
from django.dispatch import Signal
from django.utils import timezone

from labelwright.projects.models import Erasure, Project

logger = logging.getLogger(__name__)

#: Asks each app to delete what this machine has cached and no project needs. It is sent with `erased_at`,
#: the time of the latest erasure or None.
clearing_caches = Signal()

_RETRY_AFTER = timedelta(minutes=5)


def erase(project: Project) -> None:
    """For good, with all that is in it. A job that is still running finds its row gone, and stops."""
    with transaction.atomic():
        project.delete()
        record()


def record() -> None:
    """Call it in a transaction that deletes users' data for good."""
    Erasure.objects.create(compact_at=timezone.now() + _RETRY_AFTER)
    transaction.on_commit(clear_caches, robust=True)
    transaction.on_commit(_compact, robust=True)


def clear_caches() -> None:
    latest = Erasure.objects.order_by("erased_at").last()
    clearing_caches.send_robust(None, erased_at=latest and latest.erased_at)


def finish() -> None:
    """For an idle worker: its machine has caches of its own, and a reader may have held up compacting."""
    clear_caches()
    if Erasure.objects.filter(compact_at__lt=timezone.now()).exists():
        _compact()


def empty_log() -> bool:
    """Empties SQLite's write-ahead log. False if a long read, such as a backup, still needs it."""
    if connection.vendor != "sqlite":
        return True
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        # Writers wait for as long as the checkpoint does.
        cursor.execute("PRAGMA busy_timeout = 500")
        try:
            return not cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")


def _compact() -> None:
    """Only VACUUM will do: `secure_delete` misses the copies that SQLite leaves as it moves rows."""
    pending = Erasure.objects.filter(pk__in=[each.pk for each in Erasure.objects.exclude(compact_at=None)])
    pending.update(compact_at=timezone.now() + _RETRY_AFTER)
    if not empty_log():
        return
    if connection.vendor == "sqlite":
        try:
            with connection.cursor() as cursor:
                cursor.execute("VACUUM")
        except OperationalError as error:
            logger.warning("Erased data stays in the database's file until it can be compacted: %s.", error)
            return
    if empty_log():
        pending.update(compact_at=None)
