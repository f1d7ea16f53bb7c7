"""Which rows and columns of a relation are wanted. The page shows exactly what an export then holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import BinaryIO

from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.files.schemas import LONGEST_NAME
from labelwright.files.writers import WRITERS
from labelwright.files.writers.columns import Column, distinct_names
from labelwright.relations.relation import Origin, Relation, Row
from labelwright.values.types import ColumnType, Value

_AS_UPLOADED = {"csv", "exact-csv"}
_ORIGIN_COLUMNS = [
    Column("origin_source"),
    Column("origin_decided_by"),
    Column("origin_confidence", ColumnType.NUMBER),
    Column("origin_approver"),
]


@dataclass(frozen=True)
class Selection:
    # None keeps approved rows only.
    min_confidence: float | None = None
    # Pairs of a column's own name and its name in the export. By name, so that a column that is
    # dropped meanwhile cannot shift the others. None keeps every column.
    columns: Sequence[Sequence[str]] | None = None
    origin: bool = False


class SelectedRows:
    """A selection applied to a relation. It raises LabelwrightError if the two do not fit."""

    def __init__(self, relation: Relation, selection: Selection) -> None:
        self.relation, self.selection = relation, selection
        self._kept = relation.narrowed(selection.min_confidence)
        available = named_columns(relation)
        places = {column.name: place for place, column in enumerate(available)}
        pairs = [(name, name) for name in places] if selection.columns is None else selection.columns
        if selection.columns is not None:
            _check(pairs, places)
        self._places = [places[own] for own, _name in pairs]
        self.columns = [Column(name, available[places[own]].type) for own, name in pairs]
        # Where the origin goes: `flags` stays the last column.
        self._end = len(pairs) - (relation.has_flags and self._places[-1] == len(available) - 1)
        if selection.origin:
            names = distinct_names([*self.columns, *_ORIGIN_COLUMNS])[len(self.columns) :]
            self.columns[self._end : self._end] = [
                Column(name, each.type) for name, each in zip(names, _ORIGIN_COLUMNS, strict=True)
            ]

    @cached_property
    def count(self) -> int:
        return self._kept.count()

    @cached_property
    def left_out(self) -> int:
        return max(self.relation.count() - self.count, 0)

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[Row]:
        return self._kept.rows(start, stop)

    def values(self, row: Row, file_format: str = "") -> list[Value]:
        """One for each of `columns`. CSV gets the cells as they came, where there are such."""
        source = row.cells if file_format in _AS_UPLOADED and row.cells is not None else row.values
        values: list[Value] = [source[place] for place in self._places]
        if self.selection.origin:
            values[self._end : self._end] = _origin_values(row.origin)
        return values

    def write(self, out: BinaryIO, file_format: str) -> None:
        rows = (self.values(row, file_format) for row in self.rows())
        WRITERS[file_format].write(out, self.columns, rows, self.relation.name)

    def check_exportable(self) -> None:
        if not self.columns:
            raise LabelwrightError(_("This table has no columns yet, so there is nothing to export."))


def named_columns(relation: Relation) -> list[Column]:
    """Each under a name of its own."""
    columns = relation.columns()
    names = distinct_names(columns)
    return [Column(name, ColumnType(column.type)) for name, column in zip(names, columns, strict=True)]


def _check(pairs: Sequence[Sequence[str]], places: dict[str, int]) -> None:
    if not pairs:
        raise LabelwrightError(_("Choose at least one column."))
    seen = set()
    for own, name in pairs:
        if own not in places:
            raise LabelwrightError(_("The table has no column “%s”. It may have been renamed.") % own)
        if name != own and not 0 < len(name) <= LONGEST_NAME:
            raise LabelwrightError(_("A column's name must have 1 to %d characters.") % LONGEST_NAME)
        if name.casefold() in seen:
            raise LabelwrightError(_("Two columns are both named “%s”. Rename one of them.") % name)
        seen.add(name.casefold())


def _origin_values(origin: Origin) -> list[Value]:
    confidence = None if origin.confidence is None else Decimal(f"{origin.confidence:.4f}")
    return [origin.source, "person" if origin.reviewed else "model", confidence, origin.approver or None]
