"""Adding files and relations to a project, removing them, and having them read another way."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef
from django.utils.translation import gettext as _

from extraction.models import RecordSet, Intake, Kind, State, Target
from extraction.services import jobs
from labelwright.errors import LabelwrightError
from labelwright.projects import history
from labelwright.projects.models import HistoryEntry, Upload
from labelwright.relations.copies import name_for_copy

Origin = Upload | str
"""A file, or the reference of another project's relation."""


def enqueue(target: Target, user: User, kind: Kind, origin: Origin, options: dict[str, Any]) -> Intake:
    """A step of a larger change, which writes the history entry."""
    if isinstance(origin, Upload):
        fields: dict[str, Any] = {"name": origin.name, "upload": origin}
    else:
        fields = {"name": name_for_copy(user, origin, target.project)[:420], "relation": origin}
    intake = target.intakes.create(kind=kind, options=options, created_by=user, **fields)
    jobs.read_waiting(target, user)
    return intake


@transaction.atomic
def add(
    target: Target, user: User, kind: Kind, origins: Sequence[Origin], options: dict[str, Any]
) -> list[Intake]:
    jobs.lock(target)
    added = [enqueue(target, user, kind, origin, options) for origin in origins]
    for intake in added:
        _record(target, user, _("Added “%s”") % intake.name, added=intake)
    return added


@transaction.atomic
def remove(target: Target, user: User, intake: Intake) -> None:
    jobs.lock(target)
    intake.refresh_from_db()
    if intake.state != State.REMOVED:
        _record(target, user, _("Removed “%s”") % intake.name, removed=intake)
        _set_state(target, intake.pk, State.REMOVED)
        jobs.refresh(target, user)


@transaction.atomic
def read_again(target: Target, user: User, intake: Intake, options: dict[str, Any]) -> Intake:
    """Replaces an intake with a new reading of the same origin."""
    jobs.lock(target)
    intake.refresh_from_db()
    if intake.state == State.REMOVED:
        raise LabelwrightError(_("“%s” has been removed or read again since.") % intake.name)
    if _approved_by_hand(intake.pk):
        raise LabelwrightError(_("Its records are approved. Reopen the site first."))
    fresh = enqueue(target, user, Kind(intake.kind), intake.upload or intake.relation, options)
    _record(target, user, _("Read “%s” again") % intake.name, added=fresh, removed=intake)
    _set_state(target, intake.pk, State.REMOVED)
    jobs.refresh(target, user)
    return fresh


def undo(entry: HistoryEntry) -> None:
    target, user = jobs.locked_target(entry), jobs.undoer(entry)
    if added := entry.payload["added"]:
        if _approved_by_hand(added):
            raise history.CannotUndo(_("Its records have been approved since. Undo that first."))
        if target.intakes.filter(pk=added, state=State.REMOVED).exists():
            raise history.CannotUndo(_("It has been removed or read again since."))
        if entry.payload["removed"]:
            _set_state(target, added, State.REMOVED)
        else:  # Through the bin, from which it can come back.
            remove(target, user, target.intakes.get(pk=added))
    if removed := entry.payload["removed"]:
        _set_state(target, removed, entry.payload["state"])
        if entry.payload["state"] == State.WAITING:
            jobs.read_waiting(target, user)
    jobs.refresh(target, user)


def settle_sites(target: Target) -> None:
    """A site is there for as long as it has records."""
    has_records = Exists(RecordSet.objects.filter(site=OuterRef("pk"), live=True))
    target.sites.filter(~has_records, live=True).update(live=False)
    try:
        with transaction.atomic():
            target.sites.filter(has_records, live=False).update(live=True)
    except IntegrityError as error:
        raise history.CannotUndo(_("Another site of that name was added since. Remove it first.")) from error


def _approved_by_hand(intake_id: int) -> bool:
    """A later record_set that only joined its site's approval is not."""
    record_sets = RecordSet.objects.filter(intake_id=intake_id, live=True)
    return record_sets.filter(approval__created_at__gt=F("intake__created_at")).exists()


def _set_state(target: Target, intake_id: int, state: str) -> None:
    target.intakes.filter(pk=intake_id).update(state=state, surveyed=False)
    record_sets = RecordSet.objects.filter(intake_id=intake_id)
    jobs.forget_findings(record_sets)
    record_sets.update(live=state == State.DONE)
    settle_sites(target)


def _record(
    target: Target, user: User, summary: str, added: Intake | None = None, removed: Intake | None = None
) -> None:
    payload = {
        "added": added and added.pk,
        "removed": removed and removed.pk,
        "state": removed and removed.state,
    }
    history.record(
        target.project, user, "extraction.intake" if added else "extraction.remove", summary, payload
    )
