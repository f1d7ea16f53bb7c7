"""Approving sites, and reopening them. An approval copies no row, so it cannot add one twice."""

from collections.abc import Collection
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from extraction import decisions, standings, upkeep
from extraction.models import Approval, Batch, Site, SlotColumns, Target
from labelwright.errors import LabelwrightError
from labelwright.projects import history
from labelwright.projects.models import HistoryEntry


@transaction.atomic
def approve(target: Target, user: User, site: Site, mapping: SlotColumns, last_batch: int) -> int:
    """Approves the mapping that the person saw, whatever the model has said since. Returns the row count."""
    upkeep.lock(target)
    standing = standings.of_site(target, site.pk)
    if not standing or not standing.pending:
        return 0
    if standing.pending[-1].pk != last_batch or mapping.keys() != standing.shares.keys():
        raise LabelwrightError(_("The records of %s have changed meanwhile. Reload the page.") % site.name)
    if not any(mapping.values()):
        raise LabelwrightError(_("No field goes to a column, so every row would be empty."))
    _record(target, user, _("Approved %s") % site.name, [_approve(target, user, standing, mapping)], site.pk)
    return standing.pending_size


@transaction.atomic
def approve_confident(
    target: Target, user: User, threshold: float, site_ids: Collection[int]
) -> list[standings.Standing]:
    """Those of the sites that the person was shown whose every field is still at least this confident."""
    upkeep.lock(target)
    chosen = [s for s in standings.of_sites(target) if s.site.pk in site_ids and s.is_confident(threshold)]
    if chosen:
        summary = ngettext(
            "Approved %(count)d site at confidence %(threshold).2f or more",
            "Approved %(count)d sites at confidence %(threshold).2f or more",
            len(chosen),
        ) % {"count": len(chosen), "threshold": threshold}
        _record(target, user, summary, [_approve(target, user, s, s.mapping()) for s in chosen], None)
    return chosen


def _approve(
    target: Target, user: User, standing: standings.Standing, mapping: SlotColumns
) -> dict[str, Any]:
    site = standing.site
    whole = list((standing.approved_columns | mapping).items())
    approval = site.approvals.create(mapping=whole, examples=target.example_batch(), created_by=user)
    site.batches.filter(live=True, approval=None).update(approval=approval)
    choices = decisions.choices_of(site.pk)
    decisions.replace_choices(site.pk, {})
    return {"site": site.pk, "approval": approval.pk, "choices": choices}


def _record(
    target: Target, user: User, summary: str, done: list[dict[str, Any]], site_id: int | None
) -> None:
    payload = {"site": site_id, "approvals": done}
    history.record(target.project, user, "extraction.approve", summary, payload, decisions.SUBJECT)
    upkeep.refresh(target, user)


def undo_approval(entry: HistoryEntry) -> None:
    target = upkeep.locked_target(entry)
    for done in entry.payload["approvals"]:
        batches = Batch.objects.filter(approval_id=done["approval"])
        later = Batch.objects.filter(site_id=done["site"], approval_id__gt=done["approval"])
        if not batches.exists() or later.exists():
            raise history.CannotUndo(
                _("The site has been reopened or approved again since. Undo that first.")
            )
        upkeep.forget_findings(batches)
        Approval.objects.filter(pk=done["approval"]).delete()
        decisions.replace_choices(done["site"], dict(done["choices"] + decisions.choices_of(done["site"])))
    upkeep.refresh(target, upkeep.undoer(entry))


@transaction.atomic
def reopen(target: Target, user: User, site: Site) -> None:
    """Takes a site's rows out of the table. Its mapping stays, as a person's choices."""
    upkeep.lock(target)
    standing = standings.of_site(target, site.pk)
    if not standing or not standing.approval:
        return
    batches = site.batches.filter(approval__isnull=False)
    payload = {
        "site": site.pk,
        "batches": list(batches.values_list("id", "approval_id")),
        "before": decisions.choices_of(site.pk),
    }
    decisions.replace_choices(site.pk, standing.approved_columns | standing.choices)
    upkeep.forget_findings(batches)
    batches.update(approval=None)
    payload["after"] = decisions.choices_of(site.pk)
    summary = _("Reopened %s") % site.name
    history.record(target.project, user, "extraction.reopen", summary, payload, decisions.SUBJECT)
    upkeep.refresh(target, user)


def undo_reopening(entry: HistoryEntry) -> None:
    target, site_id = upkeep.locked_target(entry), entry.payload["site"]
    approved = Batch.objects.filter(site_id=site_id, approval__isnull=False).exists()
    if approved or decisions.choices_of(site_id) != entry.payload["after"]:
        raise history.CannotUndo(_("The site has been changed or approved since. Undo that first."))
    for batch_id, approval_id in entry.payload["batches"]:
        Batch.objects.filter(pk=batch_id).update(approval_id=approval_id)
    decisions.replace_choices(site_id, dict(entry.payload["before"]))
    upkeep.refresh(target, upkeep.undoer(entry))
