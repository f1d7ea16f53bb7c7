"""Deletes the rows that nothing needs any more, and that would otherwise pile up for ever."""

import sqlite3
from contextlib import closing, suppress
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from labelwright.jobs.models import ACTIVE_STATES, Job, Worker, same_work_as_outer
from labelwright.projects import deleting
from labelwright.projects.models import Invitation

_KEPT_FOR = timedelta(days=7)


def prune() -> None:
    now = timezone.now()
    for rows in (
        _old_jobs(),
        Worker.objects.filter(seen_at__lt=now - _KEPT_FOR),
        Session.objects.filter(expire_date__lt=now),
        Invitation.objects.filter(expires_at__lt=now),
    ):
        deleting.delete_some(rows, seconds=1)
    _drop_delivered_messages()


def _old_jobs() -> QuerySet[Job]:
    """Pages show the newest job of each piece of work, and retry it from its parts, so that one stays."""
    has_newer = Exists(same_work_as_outer().filter(pk__gt=OuterRef("pk")))
    old = Job.objects.filter(has_newer, whole=None, finished_at__lt=timezone.now() - _KEPT_FOR)
    return old.exclude(state__in=ACTIVE_STATES)


def _drop_delivered_messages() -> None:
    """The SQLite broker only hides them, and looks through them all at each poll."""
    path = settings.BROKER_URL.removeprefix("sqla+sqlite:///")
    if path == settings.BROKER_URL:
        return
    # If the broker is busy or the disk is full, the next time will do.
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path, isolation_level=None)) as store:
        store.execute("DELETE FROM kombu_message WHERE NOT visible")
