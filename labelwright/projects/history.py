"""Records each change by a person, and holds the one rule for undo and for a form that is out of date.

    words = gettext_lazy("%(site)s: %(field)s")
    CHOOSE = kinds.register(Kind("extraction.choose", gettext_lazy("Fields"), words, rows.put_back(Choice)))

    @transaction.atomic
    def choose(project, user, site, slot, column, version=None):
        thing = f"site/{site.pk}/field/{slot}"
        history.require_version(project, version, thing)  # Or, with no form, `history.lock(project)`.
        if written := rows.write(Choice, {"site_id": site.pk, "slot": slot}, {"column_id": column.pk}):
            values, payload = {"site": site.name, "field": slot}, {"rows": written}
            history.record(project, user, CHOOSE, values, payload, changed=[thing], needs=["target"])

A *thing* is any name that is unique in its project. Its *version* is the id of the last entry that made,
changed or removed it and is not undone. An entry can be undone unless a later one names one of its things.
The exception is `needs`, which is only about being there: it clashes with `made` and `removed` alone.
"""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import connection, transaction
from django.db.models import Max, OuterRef, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError, OutOfDate
from labelwright.projects.kinds import KINDS, Kind
from labelwright.projects.models import HistoryEntry, HistoryLink, How, Project, Role

_WRITES = (How.MADE, How.CHANGED, How.REMOVED)
#: For what a later entry did with a thing, the earlier entries that it is in the way of.
_IN_THE_WAY_OF = {
    How.MADE: tuple(How),
    How.REMOVED: tuple(How),
    How.CHANGED: _WRITES,
    How.NEEDS: (How.MADE, How.REMOVED),
}


class CannotUndo(LabelwrightError):
    """Nothing was changed."""


def lock(project: Project) -> None:
    """Makes a project's changes and undos take turns. Call it first in a transaction, before other locks."""
    # On SQLite every transaction holds the one write lock already.
    if connection.features.has_select_for_update:
        list(Project.objects.select_for_update(no_key=True).filter(pk=project.pk).values_list("pk"))


def record(
    project: Project,
    user: User,
    kind: Kind,
    values: dict[str, Any] | None = None,
    payload: dict[str, Any] | None = None,
    subject: str = "",
    *,
    made: Iterable[str] = (),
    changed: Iterable[str] = (),
    removed: Iterable[str] = (),
    needs: Iterable[str] = (),
) -> HistoryEntry:
    """Call it in the change's own transaction.

    `values` fill the kind's words, and hold no translated text. `payload` is what its undo reads. `subject`
    names the page whose undo key takes it back.
    """
    entry = HistoryEntry.objects.create(
        project=project, user=user, kind=kind.key, values=values or {}, subject=subject, payload=payload or {}
    )
    things = {How.MADE: made, How.CHANGED: changed, How.REMOVED: removed, How.NEEDS: needs}
    HistoryLink.objects.bulk_create(
        HistoryLink(project=project, entry=entry, thing=thing, how=how)
        for how, names in things.items()
        for thing in set(names)
    )
    return entry


def version(project: Project, thing: str) -> int:
    """For a form to send back. It is 0 until someone changes the thing."""
    return versions(project, [thing])[thing]


def versions(project: Project, things: Iterable[str]) -> dict[str, int]:
    found = dict.fromkeys(things, 0)
    links = HistoryLink.objects.filter(project=project, thing__in=found, how__in=_WRITES)
    return found | dict(links.values_list("thing").annotate(Max("entry_id")))


def require_version(project: Project, seen: int | None, thing: str) -> None:
    """Takes the `lock`, and refuses unless `seen` is the thing's version. None is for a caller with none.

    The refusal quotes History, so it is not for what annotators change.
    """
    lock(project)
    if seen is None or seen == (current := version(project, thing)):
        return
    if later := project.history.filter(pk=current, pk__gt=seen).first():
        text = _("Nothing was saved, because %(name)s has changed this since you opened it: %(change)s.")
        raise OutOfDate(text % {"name": later.user.username, "change": later.words})
    raise OutOfDate(_("Nothing was saved, because a change to this has been undone since you opened it."))


def in_the_way(entry: HistoryEntry) -> HistoryEntry | None:
    """The newest of the later entries that must be undone before this one."""
    found = []
    for how, earlier in _IN_THE_WAY_OF.items():
        later = HistoryLink.objects.filter(
            project=entry.project_id, thing=OuterRef("thing"), how=how, entry__gt=entry.pk
        )
        newest = Subquery(later.order_by("-entry_id").values("entry_id")[:1])
        found.append(entry.links.filter(how__in=earlier).aggregate(id=Max(newest))["id"] or 0)
    return HistoryEntry.objects.filter(pk=max(found)).first()


@transaction.atomic
def undo(entry: HistoryEntry, user: User) -> None:
    """The kind's `undo` finds the person in `entry.undoer`, and may record an entry of its own."""
    put_back = entry.kind in KINDS and KINDS[entry.kind].undo
    if not put_back:
        raise CannotUndo(_("This change cannot be undone."))
    lock(entry.project)
    now = timezone.now()
    # One conditional UPDATE, so that a double click undoes once.
    if not HistoryEntry.objects.filter(pk=entry.pk, undone_at=None).update(undone_at=now, undone_by=user):
        raise CannotUndo(_("This change is already undone."))
    if later := in_the_way(entry):
        raise CannotUndo(_refusal(later, user))
    entry.links.all().delete()
    entry.undone_by = user
    put_back(entry)
    entry.undone_at = now


def _refusal(later: HistoryEntry, user: User) -> str:
    # Annotators tag without seeing each other's work, and cannot open History.
    if later.user != user and later.project.memberships.filter(user=user, role=Role.ANNOTATOR).exists():
        return _("Someone else has changed that since, so it cannot be undone.")
    if can_undo(later):
        text = _("A later change by %(name)s is in the way: %(change)s. Undo that first.")
    else:
        text = _("A later change by %(name)s is in the way, and cannot be undone: %(change)s.")
    return text % {"name": later.user.username, "change": later.words}


def can_undo(entry: HistoryEntry) -> bool:
    return entry.undone_at is None and entry.kind in KINDS and KINDS[entry.kind].undo is not None


def may_undo(role: str, entry: HistoryEntry, user: User) -> bool:
    """An admin undoes anyone's change; others undo their own, and restore from the bin."""
    kind = KINDS.get(entry.kind)
    if role == Role.ADMIN or (kind and kind.admins_only):
        return role == Role.ADMIN
    return entry.user_id == user.pk or bool(kind and kind.to_bin)


def undo_as(role: str, entry: HistoryEntry, user: User) -> None:
    if not may_undo(role, entry, user):
        raise PermissionDenied
    undo(entry, user)


def in_bin(project: Project) -> QuerySet[HistoryEntry]:
    return project.history.filter(kind__in=[k.key for k in KINDS.values() if k.to_bin], undone_at=None)


def last_change(project: Project, user: User, subject: str) -> HistoryEntry | None:
    undoable = [kind.key for kind in KINDS.values() if kind.undo]
    entries = project.history.filter(user=user, subject=subject, undone_at=None, kind__in=undoable)
    return entries.order_by("-id").first()


def undo_last(project: Project, user: User, subject: str) -> HistoryEntry:
    entry = last_change(project, user, subject)
    if entry is None:
        raise CannotUndo(_("You have nothing to undo here."))
    undo(entry, user)
    return entry
