"""One stored cell, with what a person needs to decide it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from django.http import Http404

from labelwright.relations.parts import fields
from labelwright.relations.parts.planning import digest
from labelwright.relations.reading import Rows
from labelwright.relations.relation import Column, Context, Origin
from labelwright.relations.table import Table
from labelwright.values.flags import Cause, Cell
from labelwright.values.reader import Reader
from labelwright.values.spellings import Spellings
from labelwright.values.types import ColumnType, Value, as_text

#: Which other flagged cells an edit settles too: those with the same text, or all with the same reason.
SAME_TEXT, SAME_REASON = "text", "reason"
#: Or all with the same reason, each with its own first candidate.
OWN_FIRST = "first"
# Their detail lists what the text may mean.
_AMBIGUOUS = {Cause.DECIMAL_MARK, Cause.DATE_ORDER, Cause.CENTURY, Cause.SCALE}
# Their first candidate is the likeliest. Which of two readings of a date comes first means nothing.
_RANKED = {Cause.UNSURE, Cause.CONFLICT, Cause.DISAGREES, Cause.NOT_ALLOWED}
_MOST_CANDIDATES = 9


@dataclass(frozen=True)
class StoredCell:
    table: Table
    row: int
    column: Column
    origin: Origin
    cell: Cell
    edited: bool

    @property
    def text(self) -> str:
        return as_text(self.cell.value)

    @property
    def version(self) -> str:
        return version_of(self.cell)

    @cached_property
    def context(self) -> Context:
        return self.table.relation.context(self.row, self.column)

    @cached_property
    def candidates(self) -> list[str]:
        """Written plainly. None breaks a rule."""
        return _candidates_in(self.column)(self.cell, self.context.candidates)

    @property
    def is_ranked(self) -> bool:
        """Whether the cells that are flagged for its reason have their likeliest candidate first."""
        is_listed = self.column.type == ColumnType.BOOLEAN and self.cell.value is None  # Always yes, then no.
        return self.cell.flag is not None and self.cell.flag.cause in _RANKED and not is_listed

    def first_candidates(self) -> list[tuple[int, str, str]]:
        """The id, raw text and first candidate of each cell that is flagged for its reason, and has one."""
        column, reader = self.column, Rows(self.table, [self.column.id])
        rows = reader.with_ids([row for row, _raw in self.alike(SAME_REASON)])
        cells = {row.id: reader.cell(row, column) for row in rows}
        empty = [row for row, cell in cells.items() if cell.value is None]
        given = {} if column.type == ColumnType.BOOLEAN else self.table.relation.candidates(empty, column)
        candidates = _candidates_in(column)
        return [
            (row, cell.raw, text)
            for row, cell in sorted(cells.items())
            for text in candidates(cell, given.get(row, ()))[:1]
        ]

    def alike(self, how: str) -> list[tuple[int, str]]:
        """The id and raw text of each cell that is flagged like this one, which is among them."""
        where, values = self._alike(how)
        sql = f"SELECT id, {fields.raw(self.column.id)} FROM {self.table.source()} WHERE {where}"
        return self.table.run(sql, values)

    def count_alike(self, how: str) -> int:
        where, values = self._alike(how)
        return self.table.run(f"SELECT count(*) FROM {self.table.source()} WHERE {where}", values)[0][0]

    def _alike(self, how: str) -> tuple[str, list[object]]:
        cause = self.cell.flag.cause.name if self.cell.flag else ""
        alike = f"in_table AND starts_with({fields.name(self.column.id, 'flag')}, ?)"
        if how == SAME_REASON:
            return f"id = ? OR {alike}", [self.row, f"{cause} "]
        return f"id = ? OR {alike} AND {fields.raw(self.column.id)} = ?", [
            self.row,
            f"{cause} ",
            self.cell.raw,
        ]


def _candidates_in(column: Column) -> Callable[[Cell, Sequence[Value]], list[str]]:
    """A function of a cell and the values that its source gives."""
    rules, reader = column.rules, Reader(column.rules)
    allowed = cache(lambda: Spellings((value, value) for value in rules.allowed))

    def is_usable(text: str) -> bool:
        try:
            return bool(text) and not reader.broken_rule(rules.parse(text))
        except (ValueError, ArithmeticError):  # A flag from another project may list values of another type.
            return False

    def candidates(cell: Cell, given: Sequence[Value]) -> list[str]:
        found = [*map(as_text, [cell.value, *given])]
        if cell.flag and cell.flag.cause in _AMBIGUOUS:
            found += cell.flag.detail.split(" / ")
        if cell.flag and cell.flag.cause is Cause.NOT_ALLOWED:
            found += [match.value for match in allowed().matches(cell.raw)]
        return [*filter(is_usable, dict.fromkeys(found))][:_MOST_CANDIDATES]

    return candidates


def get_cell(table: Table, row: int, column: Column) -> StoredCell:
    reader = Rows(table, [column.raw_of or column.id])
    if (stored := reader.one(row) if abs(row) < 2**63 else None) is None:
        raise Http404
    cell, edited = reader.cell(stored, column), reader.is_edited(stored, column)
    return StoredCell(table, row, column, stored.origin, cell, edited)


def version_of(cell: Cell) -> str:
    """For a form to send back, so that it changes no cell that its sender has not seen."""
    return digest([as_text(cell.value), cell.raw])[:12]
