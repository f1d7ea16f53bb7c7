"""A selection's rows as plain values. The page, the API and every export get theirs here."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.files import writers
from labelwright.files.schemas import LONGEST_NAME
from labelwright.files.writers import WRITERS
from labelwright.files.writers.columns import Batch, distinct_names, rows_a_batch
from labelwright.relations import columns, search
from labelwright.relations.output import Output
from labelwright.relations.query import Query
from labelwright.relations.reading import Rows, StoredRow, fetch
from labelwright.relations.relation import FLAGS, Column, Relation
from labelwright.relations.selection import Selection
from labelwright.relations.table import Table, current
from labelwright.values.types import ColumnType, Value, as_text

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
        self._shown = self._output()
        self.reader = Rows(table, list(ids), ["text" if self._searched else "NULL", *self._shown.selected])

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

    def batches(self, file_format: str = "", more: Sequence[str] = ()) -> Iterator[Batch]:
        """Each has these fields of the origin as further columns."""
        output = self._output(file_format)
        width = len(output.selected) + len(more)
        size = rows_a_batch(width, self.relation.row_length)
        for found in fetch(self.query, [*output.selected, *more], width):
            for start in range(0, len(found[0]), size):
                stored = [column[start : start + size] for column in found]
                yield [*output.batch(stored), *stored[len(output.selected) :]]

    def some(self, start: int, stop: int) -> Iterator[tuple[StoredRow, list[Value]]]:
        start = min(start, self.count)
        return self._with_values(self.reader.some(self.query, start, max(start, min(stop, self.count))))

    def one(self, row: int) -> Iterator[tuple[StoredRow, list[Value]]]:
        """Whether it matches or not."""
        return self._with_values([*filter(None, [self.reader.one(row)])])

    def hits(self, row: StoredRow) -> list[search.Hit]:
        """Each in the longest text that has it. It needs `with_hits`."""
        if not self._searched:
            return []
        cells = [self.reader.cell(row, column) for column in self._searched]
        in_no_column = row.stored[-len(self._shown.selected) - 1]
        texts = [in_no_column, *(text for cell in cells for text in (cell.raw, as_text(cell.value)))]
        return search.hits(self.selection.search, sorted(texts, key=len, reverse=True))

    def ids(self) -> Iterator[int]:
        return (row_id for (found,) in fetch(self.query, ["id"], 1) for row_id in found)

    def write(self, out: BinaryIO, file_format: str) -> None:
        WRITERS[file_format].write_batches(out, self.columns, self.batches(file_format), self.relation.name)

    def _output(self, file_format: str = "") -> Output:
        origin_at = self._end if self.selection.origin else None
        return Output(self.relation, self.chosen, self._flaggable, origin_at, file_format)

    def _with_values(self, rows: Sequence[StoredRow]) -> Iterator[tuple[StoredRow, list[Value]]]:
        shown = range(-len(self._shown.selected), 0)
        batch = self._shown.batch([[row.stored[at] for row in rows] for at in shown])
        return ((row, [values[at] for values in batch]) for at, row in enumerate(rows))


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
