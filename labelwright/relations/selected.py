"""A selection's rows as plain values. The page, the API and every export get theirs here."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import BinaryIO

from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.files import writers
from labelwright.files.schemas import LONGEST_NAME
from labelwright.files.writers import WRITERS
from labelwright.files.writers.columns import distinct_names
from labelwright.relations import columns, search
from labelwright.relations.parts import fields
from labelwright.relations.query import Query
from labelwright.relations.reading import Rows, StoredRow
from labelwright.relations.relation import FLAGS, Column, Relation
from labelwright.relations.selection import Selection
from labelwright.relations.table import Table, current
from labelwright.values.flags import flags_text
from labelwright.values.types import ColumnType, Value, as_text

_AS_UPLOADED = {"csv", "exact-csv"}
_ORIGIN_COLUMNS = [
    writers.Column("origin_source"),
    writers.Column("origin_decided_by"),
    writers.Column("origin_confidence", ColumnType.NUMBER),
    writers.Column("origin_approver"),
]


class SelectedRows:
    """Raises LabelwrightError if the selection does not fit the table."""

    def __init__(self, table: Table, selection: Selection, *, with_hits: bool = False) -> None:
        self.table, self.relation, self.selection = table, table.relation, selection
        columns.remember_names(table.relation, table.columns)
        self.query = Query(table, selection)
        pairs = chosen(table.relation, table.columns, selection)
        self.chosen = [column for column, _name in pairs]
        self.columns = [writers.Column(name, column.type, rules=column.rules) for column, name in pairs]
        # Where the origin goes: `flags` stays the last column.
        self._end = len(pairs) - (bool(pairs) and self.chosen[-1].id == FLAGS)
        if selection.origin:
            names = distinct_names([*self.columns, *_ORIGIN_COLUMNS])[len(self.columns) :]
            self.columns[self._end : self._end] = [
                each._replace(name=name) for name, each in zip(names, _ORIGIN_COLUMNS, strict=True)
            ]
        # The text of a column that was left out must not leave through `flags`.
        self._flaggable = [(column, name) for column, name in pairs if column in table.flaggable]
        if all(column.id == FLAGS for column in self.chosen):
            self._flaggable = [(column, column.name) for column in table.flaggable]
        read = [*self.chosen, *(column for column, _name in self._flaggable)]
        self._searched = table.searched if with_hits and selection.search else []
        ids = dict.fromkeys(each.raw_of or each.id for each in (*read, *self._searched) if each.id != FLAGS)
        self.reader = Rows(table, list(ids), text=bool(self._searched))

    @classmethod
    def of(cls, relation: Relation, selection: Selection | None = None) -> "SelectedRows":
        """It waits for the parts."""
        return cls(current(relation), selection or Selection())

    @property
    def count(self) -> int:
        return self.query.counts[0]

    @property
    def left_out(self) -> int:
        return self.query.counts[2]

    def rows(self, file_format: str = "") -> Iterator[tuple[StoredRow, list[Value]]]:
        return self._with_values(self.reader.all(self.query), file_format)

    def some(self, start: int, stop: int) -> Iterator[tuple[StoredRow, list[Value]]]:
        start = min(start, self.count)
        return self._with_values(iter(self.reader.some(self.query, start, max(start, min(stop, self.count)))))

    def one(self, row: int) -> Iterator[tuple[StoredRow, list[Value]]]:
        """Whether it matches or not."""
        return self._with_values(filter(None, [self.reader.one(row)]))

    def hits(self, row: StoredRow) -> list[search.Hit]:
        """Each in the longest text that has it. It needs `with_hits`."""
        if not self._searched:
            return []
        cells = [self.reader.cell(row, column) for column in self._searched]
        texts = [row.stored[-1], *(text for cell in cells for text in (cell.raw, as_text(cell.value)))]
        return search.hits(self.selection.search, sorted(texts, key=len, reverse=True))

    def ids(self) -> Iterator[int]:
        return (row.id for row in Rows(self.table, []).all(self.query))

    def write(self, out: BinaryIO, file_format: str) -> None:
        rows = (values for _row, values in self.rows(file_format))
        WRITERS[file_format].write(out, self.columns, rows, self.relation.name)

    def _with_values(
        self, rows: Iterator[StoredRow], file_format: str = ""
    ) -> Iterator[tuple[StoredRow, list[Value]]]:
        getters = [self._getter(column, file_format in _AS_UPLOADED) for column in self.chosen]
        for row in rows:
            values = [get(row) for get in getters]
            if self.selection.origin:
                values[self._end : self._end] = self._origin_values(row)
            yield row, values

    def _getter(self, column: Column, as_uploaded: bool) -> Callable[[StoredRow], Value]:
        """What `Rows.cell` would give, several times as fast."""
        if column.id == FLAGS:
            places = [self.reader.place(each) + 2 for each, _name in self._flaggable]
            return lambda row: self._flags(row) if any(row.stored[at] for at in places) else None
        at, parse = self.reader.place(column), fields.parser(column.type)

        def typed(row: StoredRow) -> Value:
            return None if row.stored[at] is None else parse(row.stored[at])

        def raw(row: StoredRow) -> Value:
            text = row.stored[at] if row.stored[at + 1] is None else row.stored[at + 1]
            return text or column.if_empty

        def unless_edited(row: StoredRow) -> Value:
            return typed(row) if row.stored[at + 3] else raw(row)

        return raw if column.raw_of else unless_edited if as_uploaded and column.as_uploaded else typed

    def _flags(self, row: StoredRow) -> str | None:
        return flags_text((name, self.reader.cell(row, column)) for column, name in self._flaggable)

    def _origin_values(self, row: StoredRow) -> list[Value]:
        origin = row.origin
        confidence = None if origin.confidence is None else Decimal(f"{origin.confidence:.4f}")
        decided_by = "person" if origin.reviewed else "model"
        return [self.relation.describe(origin), decided_by, confidence, origin.approver or None]


def chosen(relation: Relation, available: Sequence[Column], selection: Selection) -> list[tuple[Column, str]]:
    """Each column that is wanted, and its name in the export. One asked for by name comes under that name."""
    if selection.columns is None:
        return [(column, column.name) for column in available]
    if not selection.columns:
        raise LabelwrightError(_("Choose at least one column."))
    pairs, seen, by_reference = [], set(), {column.reference: column for column in available}
    for wanted, new_name in selection.columns:
        column = by_reference.get(wanted) or columns.find(relation, available, wanted)
        name = new_name or (column.name if wanted == column.reference else wanted)
        if name != column.name and len(name) > LONGEST_NAME:
            raise LabelwrightError(_("A column's name must have 1 to %d characters.") % LONGEST_NAME)
        if name.casefold() in seen:
            raise LabelwrightError(_("Two columns are both named “%s”. Rename one of them.") % name)
        seen.add(name.casefold())
        pairs.append((column, name))
    return pairs


def check_exportable(available: Sequence[Column]) -> None:
    if not available:
        raise LabelwrightError(_("This table has no columns yet, so there is nothing to export."))
