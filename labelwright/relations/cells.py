"""One stored cell, with what a person needs to decide it."""

from dataclasses import dataclass
from functools import cached_property

from django.http import Http404

from labelwright.relations.parts import fields
from labelwright.relations.parts.planning import digest
from labelwright.relations.reading import Rows
from labelwright.relations.relation import Column, Context, Origin
from labelwright.relations.table import Table
from labelwright.values.flags import Cause, Cell
from labelwright.values.reader import Reader
from labelwright.values.spellings import Spellings
from labelwright.values.types import as_text

#: Which other flagged cells an edit settles too: those with the same text, or all with the same reason.
SAME_TEXT, SAME_REASON = "text", "reason"
# Their detail lists what the text may mean.
_AMBIGUOUS = {Cause.DECIMAL_MARK, Cause.DATE_ORDER, Cause.CENTURY, Cause.SCALE}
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
        flag, rules = self.cell.flag, self.column.rules
        found = [self.text, *map(as_text, self.context.candidates)]
        if flag and flag.cause in _AMBIGUOUS:
            found += flag.detail.split(" / ")
        if flag and flag.cause is Cause.NOT_ALLOWED:
            allowed = Spellings((value, value) for value in rules.allowed)
            found += [match.value for match in allowed.matches(self.cell.raw)]
        reader = Reader(rules)
        usable = [text for text in dict.fromkeys(found) if text and not reader.broken_rule(rules.parse(text))]
        return usable[:_MOST_CANDIDATES]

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


def get_cell(table: Table, row: int, column: Column) -> StoredCell:
    reader = Rows(table, [column.raw_of or column.id])
    if (stored := reader.one(row) if abs(row) < 2**63 else None) is None:
        raise Http404
    cell, edited = reader.cell(stored, column), reader.is_edited(stored, column)
    return StoredCell(table, row, column, stored.origin, cell, edited)


def version_of(cell: Cell) -> str:
    """For a form to send back, so that it changes no cell that its sender has not seen."""
    return digest([as_text(cell.value), cell.raw])[:12]
