"""Derives labels and clean rows from stored records. No trained model takes part."""

import random
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, groupby
from typing import NamedTuple

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from extraction.engine.layouts.layout import Layout, learn_layout
from extraction.engine.reshaping import rules
from extraction.engine.table.formats import SourceFormat
from extraction.engine.table.rows import Reshaping, RowMaker
from extraction.engine.table.units import unit_of
from extraction.models import (
    Approval,
    Column,
    Override,
    Record,
    RecordSet,
    Site,
    SlotColumns,
    Target,
)
from extraction.selectors.places import Locator
from extraction.selectors.sites import reshapes_of
from labelwright.files import records
from labelwright.imports.models import File
from labelwright.values.flags import Cell, value_text

_AT_ONCE = 900
_CHARACTERS_AT_ONCE = 4_000_000
_SETS_AT_ONCE = 100
_EXAMPLE_ROWS = 200
_ROWS_FOR_KEYS = 20


def with_files(record_sets: QuerySet[RecordSet]) -> QuerySet[RecordSet]:
    """With what making their rows takes."""
    return record_sets.select_related("file", "approval__created_by").defer("file__problems")


def within_memory(most: int, record_sets: Iterable[RecordSet]) -> int:
    """How many of their records to hold at once: `most`, or fewer if they are wide or long."""
    length = max((each.file.row_length for each in record_sets), default=0)
    return min(most, _CHARACTERS_AT_ONCE // (length + 1) + 1)


def in_order(
    record_sets: Sequence[RecordSet], start: int = 0, stop: int | None = None, *, left_out: bool = False
) -> Iterator[list[Record]]:
    """The records that are there, a few hundred at a time. Those left out count only if asked for."""
    numbers = [each.numbers if left_out else each.row_numbers for each in record_sets]
    starts = [0, *accumulate(map(len, numbers))]
    last = starts[-1] if stop is None else min(stop, starts[-1])
    at_once = within_memory(_AT_ONCE, record_sets)
    while start < last:
        first, limit = bisect_right(starts, start) - 1, min(last, start + at_once)
        wanted, places = Q(), {}
        for place, record_set in enumerate(record_sets[first : first + _SETS_AT_ONCE], first):
            if start < (end := min(limit, starts[place + 1])):
                own = numbers[place][start - starts[place] : end - starts[place]]
                has_gaps = own[-1] - own[0] >= len(own)
                span = Q(number__in=own) if has_gaps else Q(number__range=(own[0], own[-1]))
                wanted |= Q(span, record_set=record_set)
                places[record_set.pk], start = place, end
        stored = sorted(
            _loaded(Record.objects.filter(wanted)), key=lambda r: (places[r.record_set_id], r.number)
        )
        for record in stored:
            record.record_set = record_sets[places[record.record_set_id]]
        yield stored


def _loaded(found: QuerySet[Record]) -> Iterator[Record]:
    """Django's parsing of their JSON is several times slower. The fields are in the model's order."""
    texts = (Cast(name, TextField()) for name in ("elements", "slots", "labels"))
    for *plain, elements, slots, labels in found.values_list(
        "pk", "first_id", "record_set", "number", "line", *texts
    ):
        yield Record(*plain, from_json(elements), from_json(slots), from_json(labels))


def sample(record_set: RecordSet, most: int, *, absent: bool = False) -> list[Record]:
    """From all over the set, and the same each time. With `absent`, even after a file has come or gone."""
    numbers = range(record_set.total) if absent else record_set.numbers
    most = within_memory(most, [record_set])
    chosen = numbers if len(numbers) <= most else random.Random(0).sample(numbers, most)
    return list(record_set.records.filter(number__in=chosen).order_by("number"))


def cells_of(stored: Sequence[Record], columns: Sequence[Column]) -> list[list[str]]:
    """The target's own rows as a plain table."""
    rows = (
        {label: value_text(text, path) for label, (text, path, _) in zip(r.labels, r.elements, strict=True)}
        for r in stored
    )
    return [[row.get(column.pk, "") for column in columns] for row in rows]


def from_recipe(rows: Sequence[Mapping[str, str]], columns: Sequence[Column]) -> list[list[str]]:
    """As `cells_of`, for rows that a recipe has brought."""
    return [[row.get(str(column.pk), "") for column in columns] for row in rows]


def column_ids(
    stored: Sequence[Record], open_mappings: Mapping[int | None, SlotColumns]
) -> list[list[int | None]]:
    """The column of each element: as its file said, or as a person said of it, or else as its field's.

    `open_mappings` holds, by site id, the mapping for records that are not approved.
    """
    overrides: dict[int, dict[int, int | None]] = defaultdict(dict)
    ids = [record.pk for record in stored]
    found = Override.objects.filter(record__id__range=(min(ids, default=0), max(ids, default=0)))
    for record_id, element, column_id in found.values_list("record_id", "element", "column_id"):
        overrides[record_id][element] = column_id
    labels = []
    for record_set, own in groupby(stored, lambda record: record.record_set):
        mapping = _mapping_of(record_set, open_mappings)
        for record in own:
            labels.append(list(record.labels) or list(map(mapping.get, record.slots)))
            for element, own_column in overrides.get(record.pk, {}).items():
                labels[-1][element] = own_column
    return labels


def _mapping_of(record_set: RecordSet, open_mappings: Mapping[int | None, SlotColumns]) -> SlotColumns:
    return record_set.approval.columns if record_set.approval else open_mappings.get(record_set.site_id, {})


def labelled(stored: Sequence[Record], columns: Sequence[Column]) -> list[records.Record]:
    """Records of an approved or a labelled set, with the columns' present names as labels."""
    names: dict[int | None, str] = {column.pk: column.name for column in columns}
    return [
        records.Record(
            record.record_set.name,
            tuple(
                records.Element(text, names.get(column_id), path, key)
                for (text, path, key), column_id in zip(record.elements, ids, strict=True)
            ),
            record.line,
            labelled=True,
        )
        for record, ids in zip(stored, column_ids(stored, {}), strict=True)
        if not record.is_left_out
    ]


def usual_units(target: Target) -> dict[int | None, str]:
    """By column id: that of the target's own rows, or else of the first site in the table to give one."""
    units: dict[int | None, str] = {}
    if own := target.example_set():
        written, first_rows = (
            SourceFormat.from_json(own.format),
            own.records.filter(number__lt=_ROWS_FOR_KEYS),
        )
        keys = {pk: key for row in first_rows for pk, (*_, key) in zip(row.labels, row.elements, strict=True)}
        units = {pk: unit for pk, key in keys.items() if (unit := unit_of(written.of(key, 0, "")))}
    in_use = Q(record_sets__size__gt=0) | Q(recipe__isnull=False)
    approvals = Approval.objects.filter(in_use, site__target=target).exclude(units={}).order_by("pk")
    for of_site in approvals.values_list("units", flat=True):
        units = {int(pk): unit for pk, unit in of_site.items()} | units
    return units


class MappedRecord(NamedTuple):
    record: Record
    cells: list[Cell]
    #: Of each element, the id of its column.
    labels: list[int | None]


class RowBuilder:
    """Turns records into rows of the target as it is now. It keeps what sets share, so reuse it."""

    def __init__(self, target: Target, columns: list[Column] | None = None) -> None:
        self.columns = target.columns() if columns is None else columns
        self._target = target
        self._names: dict[int | None, str] = {column.pk: column.name for column in self.columns}
        self._layouts: dict[int, Layout] = {}
        self._examples: dict[int | None, list[list[str]]] = {}
        self._makers: dict[tuple[RecordSet, File], tuple[RowMaker, Layout]] = {}
        self._locator = Locator()

    def build(
        self, stored: Sequence[Record], open_mappings: Mapping[int | None, SlotColumns]
    ) -> list[MappedRecord]:
        """Each record must have its set at hand."""
        unknown = {record.record_set.site_id for record in stored} - self._layouts.keys() - {None}
        for site_id, layout in Site.objects.filter(pk__in=unknown).values_list("id", "layout"):
            self._layouts[site_id] = Layout.from_json(layout)
        labels, derived = iter(column_ids(stored, open_mappings)), []
        self._locator.locate(stored)
        for key, group in groupby(stored, lambda record: (record.record_set, record.place[0])):
            record_set = key[0]
            if key not in self._makers:
                self._makers[key] = self._maker(*key)
            maker, layout = self._makers[key]
            own, mapping = list(group), _mapping_of(record_set, open_mappings)
            has_rules = bool(self.reshapes[record_set.site_id])
            plain = [record.plain() for record in own]
            slots = [record.slots for record in own] if record_set.site_id else layout.assign(plain)
            for record, elements, places in zip(own, plain, slots, strict=True):
                ids = next(labels)
                names = list(map(self._names.get, ids))
                corrected = self._corrected(record, ids, mapping) if has_rules else ()
                derived.append(MappedRecord(record, maker.row(elements, places, names, corrected), ids))
        return derived

    @cached_property
    def reshapes(self) -> dict[int | None, dict[int | None, rules.Rule]]:
        return reshapes_of(self._target)

    @cached_property
    def units(self) -> dict[int | None, str]:
        of_rules = ((pk, rules.unit_of(rule)) for own in self.reshapes.values() for pk, rule in own.items())
        return {pk: unit for pk, unit in reversed(list(of_rules)) if unit} | usual_units(self._target)

    def _corrected(self, record: Record, ids: Sequence[int | None], mapping: SlotColumns) -> list[str | None]:
        """The columns to which a person sent an element of this record alone."""
        return [
            self._names.get(pk) for slot, pk in zip(record.slots, ids, strict=True) if pk != mapping.get(slot)
        ]

    @cached_property
    def _present_examples(self) -> int | None:
        record_set = self._target.example_set()
        return record_set.pk if record_set else None

    def examples(self, approval: Approval) -> list[list[str]]:
        """The target's rows by which its records' captions are told from their values."""
        if approval.recipe:
            return from_recipe(approval.recipe["examples"], self.columns)
        return self._example_rows(approval.examples_id)

    def _example_rows(self, record_set_id: int | None) -> list[list[str]]:
        """With none of its own, those that a recipe has brought."""
        if record_set_id not in self._examples:
            if record_set_id:
                own = sample(
                    with_files(RecordSet.objects.all()).get(pk=record_set_id), _EXAMPLE_ROWS, absent=True
                )
                self._examples[record_set_id] = cells_of(own, self.columns)
            else:
                self._examples[None] = from_recipe(self._target.recipe.get("rows", []), self.columns)
        return self._examples[record_set_id]

    def _maker(self, record_set: RecordSet, file: File) -> tuple[RowMaker, Layout]:
        """`file` is the one that holds the records now, and so says how their values are written."""
        if record_set.site_id:
            layout, approval = self._layouts[record_set.site_id], record_set.approval
            examples = self.examples(approval) if approval else self._example_rows(self._present_examples)
        else:  # The target's own rows.
            layout = learn_layout([each.plain() for each in sample(record_set, _EXAMPLE_ROWS, absent=True)])
            examples = self._example_rows(record_set.pk)
        own = {
            self._names[pk]: rule
            for pk, rule in self.reshapes[record_set.site_id].items()
            if pk in self._names
        }
        reshaping = Reshaping(own, record_set.name, file.name)
        units = {
            self._names[pk]: unit
            for pk, unit in self.units.items()
            if pk in self._names and record_set.site_id
        }
        if file != record_set.file:
            record_set = file.record_sets.filter(source=record_set.source_id).first() or record_set
        columns = [column.plain() for column in self.columns]
        return RowMaker(
            columns, examples, layout, SourceFormat.from_json(record_set.format), units, reshaping
        ), layout
