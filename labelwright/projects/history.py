"""Records each change by a person, and undoes it."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.projects.models import HistoryEntry, Project

_undoers: dict[str, Callable[[HistoryEntry], None]] = {}


class CannotUndo(LabelwrightError):
    """Raised by an undo function when later work would be lost."""


def register_undo(kind: str, undoer: Callable[[HistoryEntry], None]) -> None:
    _undoers[kind] = undoer


def record(
    project: Project, user: User, kind: str, summary: str, payload: dict[str, Any], subject: str = ""
) -> HistoryEntry:
    """Call it in the change's own transaction. `subject` names the page whose undo key takes it back."""
    return HistoryEntry.objects.create(
        project=project, user=user, kind=kind, subject=subject, summary=summary, payload=payload
    )


def can_undo(entry: HistoryEntry) -> bool:
    return entry.undone_at is None and entry.kind in _undoers


def last_change(project: Project, user: User, subject: str) -> HistoryEntry | None:
    entries = project.history.filter(user=user, subject=subject, undone_at=None, kind__in=list(_undoers))
    return entries.order_by("-id").first()


@transaction.atomic
def undo(entry: HistoryEntry, user: User) -> None:
    if entry.kind not in _undoers:
        raise CannotUndo(_("This change cannot be undone."))
    # One conditional UPDATE, so that a double click undoes once.
    pending = HistoryEntry.objects.filter(pk=entry.pk, undone_at=None)
    if not pending.update(undone_at=timezone.now(), undone_by=user):
        raise CannotUndo(_("This change is already undone."))
    entry.undone_by = user
    _undoers[entry.kind](entry)


def undo_last(project: Project, user: User, subject: str) -> HistoryEntry:
    entry = last_change(project, user, subject)
    if entry is None:
        raise CannotUndo(_("You have nothing to undo here."))
    undo(entry, user)
    return entry
