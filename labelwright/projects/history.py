"""Records each change by a person, and undoes it."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.projects.models import HistoryEntry, Project, Role

_undoers: dict[str, Callable[[HistoryEntry], None]] = {}
_removals: set[str] = set()


class CannotUndo(LabelwrightError):
    """Raised by an undo function when later work would be lost."""


def register_undo(kind: str, undoer: Callable[[HistoryEntry], None], *, to_bin: bool = False) -> None:
    """With `to_bin`, the change removes something, which the project's bin lists until it is undone."""
    _undoers[kind] = undoer
    if to_bin:
        _removals.add(kind)


def in_bin(project: Project) -> QuerySet[HistoryEntry]:
    return project.history.filter(kind__in=_removals, undone_at=None)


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


def may_undo(role: str, entry: HistoryEntry, user: User) -> bool:
    """An admin undoes anyone's change; others undo their own, and restore from the bin."""
    if entry.kind.startswith("projects."):
        return role == Role.ADMIN
    return role == Role.ADMIN or entry.user_id == user.pk or entry.kind in _removals


def undo_as(role: str, entry: HistoryEntry, user: User) -> None:
    if not may_undo(role, entry, user):
        raise PermissionDenied
    undo(entry, user)


def undo_last(project: Project, user: User, subject: str) -> HistoryEntry:
    entry = last_change(project, user, subject)
    if entry is None:
        raise CannotUndo(_("You have nothing to undo here."))
    undo(entry, user)
    return entry
