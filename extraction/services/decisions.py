"""A person's word on one field of a site, or on one record. Neither waits for the model."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from extraction.models import (
    OPEN,
    RELATION,
    Choice,
    Column,
    Override,
    Record,
    RecordSet,
    Site,
    SlotColumns,
    Target,
)
from extraction.selectors import things
from extraction.services import jobs
from labelwright.errors import LabelwrightError
from labelwright.imports.models import State
from labelwright.projects import history, kinds, rows
from labelwright.projects.models import HistoryEntry
from labelwright.relations import changes


@transaction.atomic
def choose(target: Target, user: User, site: Site, slot: int, column: Column | None, field_name: str) -> None:
    """Sends a field to a column, or with None leaves it out, for all the site's open records."""
    jobs.lock(target)
    if not site.record_sets.filter(OPEN, size__gt=0).exists():
        raise LabelwrightError(_("%s has been approved meanwhile. Reload the page.") % site.name)
    column_id = column.pk if column else None
    if written := rows.write(Choice, {"site_id": site.pk, "slot": slot}, {"column_id": column_id}):
        history.record(
            target.project,
            user,
            CHOOSE,
            {"site": site.name, "field": field_name[:60], "column": column and column.name},
            {"site": site.pk, "rows": written},
            things.REVIEW,
            changed=[things.field(site.pk, slot)],
            needs=[things.TARGET, things.open_site(site.pk), *things.columns([column_id])],
        )


def _choice_in_words(values: dict[str, Any]) -> str:
    names = {"field": values["field"] or _("Fits no other field"), "column": values["column"] or _("none")}
    return _("%(site)s: “%(field)s” → %(column)s") % (values | names)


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
    history.record(
        target.project,
        user,
        CORRECT,
        {"record": record.origin, "left_out": left_out},
        {"site": record.record_set.site_id, "record": record.pk, "before": before},
        things.REVIEW,
        changed=[things.record(record.row_id)],
        needs=[things.TARGET, *things.columns(overrides.values())],
    )


def carry_corrections(record_set: RecordSet) -> None:
    """Its new versions of rows take the corrections of the versions before them. The caller saves it."""
    earlier = RecordSet.objects.filter(site=record_set.site_id, size__gt=0).exclude(pk=record_set.pk)
    overridden = Override.objects.filter(record__record_set__in=earlier).values_list("record", flat=True)
    corrected = list(Record.objects.filter(pk__in=list(overridden)).select_related("record_set"))
    for each in earlier.exclude(left_out=[]):
        corrected += each.records.filter(number__in=each.left_out)
    for old in dict.fromkeys(corrected):
        new = record_set.records.filter(first_id=old.row_id).first()
        # The source no longer counts it, so it was the last version if no other is newer.
        if (
            not new
            or Record.objects.filter(first_id=old.row_id, pk__gt=old.pk, record_set__in=earlier).exists()
        ):
            continue
        record_set.left_out = sorted([*record_set.left_out, *[new.number] * old.is_left_out])
        for element, column_id in _carried(old.overrides.values_list("element", "column_id"), old, new):
            new.overrides.create(element=element, column_id=column_id)


def _carried(overrides: Iterable[Sequence[Any]], old: Record, new: Record) -> list[list[Any]]:
    """Those whose field stands once in both versions, with the new version's elements."""
    return sorted(
        [new.slots.index(slot), column_id]
        for element, column_id in overrides
        if old.slots.count(slot := old.slots[element]) == new.slots.count(slot) == 1
    )


def _correction_in_words(values: dict[str, Any]) -> str:
    return (_("Left out %s") if values["left_out"] else _("Corrected %s")) % values["record"]


def _undo_correction(entry: HistoryEntry) -> None:
    """Also in the later versions of the row that it was carried over to."""
    target, user = jobs.locked_target(entry), entry.undoer
    record = Record.objects.get(pk=entry.payload["record"])
    before, after = entry.payload["before"], _correction(record)
    _apply(target, user, record, before)
    imported = Record.objects.filter(record_set__file__state__in=[State.PRESENT, State.REMOVED])
    for later in imported.filter(first_id=record.row_id, pk__gt=record.pk):
        if _correction(later) == after | {"overrides": _carried(after["overrides"], record, later)}:
            _apply(target, user, later, before | {"overrides": _carried(before["overrides"], record, later)})


def _correction(record: Record) -> dict[str, Any]:
    record.record_set.refresh_from_db(fields=["left_out"])
    overrides = record.overrides.order_by("element").values_list("element", "column_id")
    return {"overrides": [list(pair) for pair in overrides], "left_out": record.is_left_out}


def _apply(target: Target, user: User, record: Record, correction: dict[str, Any]) -> None:
    record.overrides.all().delete()
    Override.objects.bulk_create(
        Override(record=record, element=element, column_id=column)
        for element, column in correction["overrides"]
    )
    others = [number for number in record.record_set.left_out if number != record.number]
    record.record_set.left_out = sorted([*others, record.number]) if correction["left_out"] else others
    record.record_set.save(update_fields=["left_out"])
    changes.mark(target.project, RELATION, [record.row_id])
    if RecordSet.objects.filter(pk=record.record_set_id, approval__isnull=False).exists():
        jobs.learn(target, user, record.record_set.site_id)


CHOOSE = kinds.register(
    kinds.Kind("extraction.choose", gettext_lazy("Fields"), _choice_in_words, rows.put_back(Choice))
)
CORRECT = kinds.register(
    kinds.Kind("extraction.correct", gettext_lazy("Records"), _correction_in_words, _undo_correction)
)
