"""Erasing a project, and the copies of its text that deleting its rows leaves on disk."""

import logging
from datetime import timedelta

from django.db import OperationalError, connection, transaction
from django.dispatch import Signal
from django.utils import timezone

from labelwright.projects.models import Erasure, HistoryEntry, Project

logger = logging.getLogger(__name__)

#: Sent with `project`, in the transaction that erases it. Its rows are still there.
erased = Signal()
#: Asks each app to delete what this machine has cached and no project needs. It is sent with `erased_at`,
#: the time of the latest erasure or None.
clearing_caches = Signal()

_RETRY_AFTER = timedelta(minutes=5)
_COMPACTED_WITHIN = timedelta(days=1)
# Rewriting this much takes no longer than a few saves do.
_SMALL_BYTES = 8_000_000


@transaction.atomic
def erase(project: Project) -> None:
    """For good. Nobody can reach it from here on, and a job then deletes its rows."""
    if Project.objects.filter(pk=project.pk).update(name="", erased_at=timezone.now()):
        project.memberships.all().delete()
        project.invitations.all().delete()
        erased.send(None, project=project)
        Erasure.objects.create()
        transaction.on_commit(clear_caches, robust=True)


def record() -> None:
    """Call it in a transaction that deletes users' data for good."""
    Erasure.objects.create(compact_at=timezone.now() + _RETRY_AFTER)
    transaction.on_commit(clear_caches, robust=True)


def clear_caches() -> None:
    latest = Erasure.objects.order_by("erased_at").last()
    clearing_caches.send_robust(None, erased_at=latest and latest.erased_at)


def finish() -> None:
    """For an idle worker: its machine has caches of its own, and compacting may have been put off."""
    clear_caches()
    if Erasure.objects.filter(compact_at__lt=timezone.now()).exists():
        compact_if_quiet()


def empty_log() -> bool:
    """Empties SQLite's write-ahead log. False if a long read, such as a backup, still needs it."""
    if connection.vendor != "sqlite":
        return True
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        # Writers wait for as long as the second checkpoint does, so the first does what it can.
        cursor.execute("PRAGMA wal_checkpoint(PASSIVE)")
        cursor.execute("PRAGMA busy_timeout = 500")
        try:
            return not cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")


def compact_if_quiet() -> None:
    """Changes wait while SQLite's file is rewritten, so a large one is left until nobody is at work."""
    now, pending = timezone.now(), Erasure.objects.exclude(compact_at=None)
    changed_at = HistoryEntry.objects.order_by("-pk").values_list("created_at", flat=True).first()
    if (
        changed_at
        and changed_at > now - _RETRY_AFTER
        and _bytes_to_rewrite() > _SMALL_BYTES
        and not pending.filter(erased_at__lt=now - _COMPACTED_WITHIN).exists()
    ):
        pending.update(compact_at=now + _RETRY_AFTER)
    else:
        compact()


def _bytes_to_rewrite() -> int:
    if connection.vendor != "sqlite":
        return 0
    with connection.cursor() as cursor:
        pages, free, size = (
            cursor.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
    return int((pages - free) * size)


def compact() -> None:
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
