"""A person's word on one field of a site, or on one record. Neither waits for the model."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from extraction.models import Batch, Choice, Column, Override, Record, Site, SlotColumns, Target
from extraction.services import jobs
from labelwright.errors import LabelwrightError
from labelwright.projects import history
from labelwright.projects.models import HistoryEntry

SUBJECT = "review"


@transaction.atomic
def choose(target: Target, user: User, site: Site, slot: int, column: Column | None, field_name: str) -> None:
    """Sends a field to a column, or with None leaves it out, for all the site's open records."""
    jobs.lock(target)
    if not site.batches.filter(live=True, approval=None).exists():
        raise LabelwrightError(_("%s has been approved meanwhile. Reload the page.") % site.name)
    before, after = _choice(site.pk, slot), [column and column.pk]
    if before == after:
        return
    Choice.objects.update_or_create(site=site, slot=slot, defaults={"column": column})
    names = {"site": site.name, "field": field_name[:60], "column": column.name if column else _("none")}
    payload = {"site": site.pk, "slot": slot, "before": before, "after": after}
    summary = _("%(site)s: “%(field)s” → %(column)s") % names
    history.record(target.project, user, "extraction.choose", summary, payload, SUBJECT)


def undo_choice(entry: HistoryEntry) -> None:
    jobs.locked_target(entry)
    site_id, slot = entry.payload["site"], entry.payload["slot"]
    if _choice(site_id, slot) != entry.payload["after"]:
        raise history.CannotUndo(_("That field has been changed or approved since. Undo that first."))
    Choice.objects.filter(site_id=site_id, slot=slot).delete()
    for column_id in entry.payload["before"]:
        Choice.objects.create(site_id=site_id, slot=slot, column_id=column_id)


def _choice(site_id: int, slot: int) -> list[int | None]:
    """Empty if there is no choice, which differs from a choice of no column."""
    return list(Choice.objects.filter(site_id=site_id, slot=slot).values_list("column_id", flat=True))


def choices_of(site_id: int) -> list[list[Any]]:
    return [
        list(pair)
        for pair in Choice.objects.filter(site_id=site_id).order_by("slot").values_list("slot", "column_id")
    ]


def replace_choices(site_id: int, choices: SlotColumns) -> None:
    Choice.objects.filter(site_id=site_id).delete()
    Choice.objects.bulk_create(Choice(site_id=site_id, slot=s, column_id=c) for s, c in choices.items())


@transaction.atomic
def correct(
    target: Target, user: User, record: Record, overrides: dict[int, int | None], left_out: bool
) -> None:
    """Makes one record differ from its site. `overrides` replaces any before it: element to column id."""
    jobs.lock(target)
    before = _correction(record)
    after = {"overrides": [list(pair) for pair in sorted(overrides.items())], "left_out": left_out}
    if before == after:
        return
    _apply(target, user, record, after)
    payload = {"site": record.batch.site_id, "record": record.pk, "before": before, "after": after}
    summary = (_("Left out %s") if left_out else _("Corrected %s")) % record.origin
    history.record(target.project, user, "extraction.correct", summary, payload, SUBJECT)


def undo_correction(entry: HistoryEntry) -> None:
    target, record = jobs.locked_target(entry), Record.objects.get(pk=entry.payload["record"])
    if _correction(record) != entry.payload["after"]:
        raise history.CannotUndo(_("That record has been corrected again since. Undo that first."))
    _apply(target, jobs.undoer(entry), record, entry.payload["before"])


def _correction(record: Record) -> dict[str, Any]:
    record.batch.refresh_from_db(fields=["left_out"])
    overrides = record.overrides.order_by("element").values_list("element", "column_id")
    return {"overrides": [list(pair) for pair in overrides], "left_out": record.is_left_out}


def _apply(target: Target, user: User, record: Record, correction: dict[str, Any]) -> None:
    record.overrides.all().delete()
    Override.objects.bulk_create(
        Override(record=record, element=element, column_id=column)
        for element, column in correction["overrides"]
    )
    others = [number for number in record.batch.left_out if number != record.number]
    record.batch.left_out = sorted([*others, record.number]) if correction["left_out"] else others
    record.batch.save(update_fields=["left_out"])
    if Batch.objects.filter(pk=record.batch_id, approval__isnull=False).exists():
        from extraction.tasks import (
            findings,  # It needs numpy, which the server should not wait for at its start.
        )

        findings.check_again(target, record.pk)
        jobs.refresh(target, user)
