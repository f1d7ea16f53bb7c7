"""Approving sites, and reopening them. An approval copies no row, so it cannot add one twice."""

from collections.abc import Collection
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from extraction.models import OPEN, Approval, RecordSet, Site, SlotColumns, Target
from extraction.selectors import sites, things
from extraction.services import decisions, jobs
from labelwright.errors import LabelwrightError
from labelwright.projects import history, kinds
from labelwright.projects.models import HistoryEntry


@transaction.atomic
def approve(target: Target, user: User, site: Site, mapping: SlotColumns, last_set: int) -> int:
    """Approves the mapping that the person saw, whatever the model has said since. Returns the row count."""
    jobs.lock(target)
    status = sites.of_site(target, site.pk)
    if not status or not status.pending:
        return 0
    if status.pending[-1].pk != last_set or mapping.keys() != status.shares.keys():
        raise LabelwrightError(_("The records of %s have changed meanwhile. Reload the page.") % site.name)
    if not any(mapping.values()) and not status.reshapes:
        raise LabelwrightError(_("No field goes to a column, so every row would be empty."))
    _record(target, user, {"site": site.name}, [_approve(target, user, status, mapping)], site.pk)
    return status.pending_size


@transaction.atomic
def approve_confident(
    target: Target, user: User, threshold: float, site_ids: Collection[int]
) -> list[sites.SiteStatus]:
    """Those of the sites that the person was shown whose every field is still at least this confident."""
    jobs.lock(target)
    chosen = [s for s in sites.of_sites(target) if s.site.pk in site_ids and s.is_confident(threshold)]
    if chosen:
        values = {"count": len(chosen), "threshold": threshold}
        _record(target, user, values, [_approve(target, user, s, s.mapping()) for s in chosen], None)
    return chosen


def _approve(target: Target, user: User, status: sites.SiteStatus, mapping: SlotColumns) -> dict[str, Any]:
    site = status.site
    whole = list((status.approved_columns | mapping).items())
    units = _units(status, mapping)
    approval = site.approvals.create(
        mapping=whole, units=units, examples=target.example_set(), created_by=user
    )
    open_sets = site.record_sets.filter(OPEN, size__gt=0)
    looked_at = list(open_sets.filter(needs_look=True).values_list("id", "approval_id"))
    open_sets.update(approval=approval, needs_look=False)
    choices = decisions.choices_of(site.pk)
    decisions.replace_choices(site.pk, {})
    return {"site": site.pk, "approval": approval.pk, "choices": choices, "looked_at": looked_at}


def _units(status: sites.SiteStatus, mapping: SlotColumns) -> dict[str, str]:
    # They need numpy, which the server should not wait for at its start.
    from extraction.engine.layouts.layout import Layout
    from extraction.engine.table.formats import SourceFormat
    from extraction.engine.table.units import units_of_site

    slots, written = (
        Layout.from_json(status.site.layout).slots,
        SourceFormat.from_json(status.pending[0].format),
    )
    return units_of_site(slots, {slot: str(pk) for slot, pk in mapping.items() if pk}, written)


def _record(
    target: Target, user: User, values: dict[str, Any], done: list[dict[str, Any]], site_id: int | None
) -> None:
    approvals = Approval.objects.filter(pk__in=[each["approval"] for each in done])
    used = {column_id for approval in approvals for column_id in approval.columns.values()}
    history.record(
        target.project,
        user,
        APPROVE,
        values,
        {"site": site_id, "approvals": done},
        things.REVIEW,
        removed=[things.open_site(each["site"]) for each in done],
        needs=[things.TARGET, *things.columns(used)],
    )
    jobs.learn(target, user, done[-1]["site"])


def _approval_in_words(values: dict[str, Any]) -> str:
    if "site" in values:
        return _("Approved %s") % values["site"]
    text = ngettext(
        "Approved %(count)d site at confidence %(threshold).2f or more",
        "Approved %(count)d sites at confidence %(threshold).2f or more",
        values["count"],
    )
    return text % values


def _undo_approval(entry: HistoryEntry) -> None:
    target = jobs.locked_target(entry)
    for done in entry.payload["approvals"]:
        Approval.objects.filter(pk=done["approval"]).delete()
        for record_set_id, approval_id in done.get("looked_at", []):
            RecordSet.objects.filter(pk=record_set_id).update(approval_id=approval_id, needs_look=True)
        decisions.replace_choices(done["site"], dict(done["choices"]))
    jobs.learn(target, entry.undoer, entry.payload["approvals"][0]["site"])


@transaction.atomic
def reopen(target: Target, user: User, site: Site) -> None:
    """Takes a site's rows out of the table. Its mapping stays, as a person's choices."""
    jobs.lock(target)
    status = sites.of_site(target, site.pk)
    if not status or not any(each.approval_id for each in status.record_sets):
        return
    record_sets = site.record_sets.filter(approval__isnull=False)
    payload = {
        "site": site.pk,
        "record_sets": list(record_sets.values_list("id", "approval_id")),
        "before": decisions.choices_of(site.pk),
    }
    decisions.replace_choices(site.pk, status.approved_columns | status.choices)
    record_sets.update(approval=None)
    history.record(
        target.project,
        user,
        REOPEN,
        {"site": site.name},
        payload,
        things.REVIEW,
        made=[things.open_site(site.pk)],
        needs=[things.TARGET],
    )
    jobs.learn(target, user, site.pk)


def _undo_reopening(entry: HistoryEntry) -> None:
    target, site_id = jobs.locked_target(entry), entry.payload["site"]
    for record_set_id, approval_id in entry.payload["record_sets"]:
        RecordSet.objects.filter(pk=record_set_id).update(approval_id=approval_id)
    decisions.replace_choices(site_id, dict(entry.payload["before"]))
    jobs.learn(target, entry.undoer, site_id)


_TITLE = gettext_lazy("Approvals")
APPROVE = kinds.register(kinds.Kind("extraction.approve", _TITLE, _approval_in_words, _undo_approval))
REOPEN = kinds.register(
    kinds.Kind("extraction.reopen", _TITLE, gettext_lazy("Reopened %(site)s"), _undo_reopening)
)
