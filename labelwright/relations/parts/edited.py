"""Lays people's edits over the cells that tags and mappings give."""

from collections import defaultdict
from collections.abc import Sequence

from labelwright.relations.models import Edit
from labelwright.relations.relation import Column, Relation
from labelwright.values.flags import Cause, Cell, Flag
from labelwright.values.formats import Format
from labelwright.values.reader import Reader


class Edits:
    """Those of some rows."""

    def __init__(self, relation: Relation, ids: Sequence[int]) -> None:
        self._ids = ids
        self._by_column: dict[str, dict[int, Edit]] = defaultdict(dict)
        edits = relation.project.edits.filter(relation=relation.stored_as)
        for edit in edits.filter(row__range=(min(ids, default=0), max(ids, default=0))):
            self._by_column[edit.column][edit.row] = edit

    def over(self, column: Column, cells: Sequence[Cell]) -> tuple[Sequence[Cell], list[bool]]:
        """The column's cell in each of the rows, and whether it was edited."""
        edits = self._by_column[column.id]
        if not edits:
            return cells, [False] * len(cells)
        units = {edit.unit for edit in edits.values()}
        readers = {unit: Reader(column.rules, Format(".", unit=unit)) for unit in units}
        laid = [
            _edited(cell, edits[row], readers[edits[row].unit]) if row in edits else cell
            for row, cell in zip(self._ids, cells, strict=True)
        ]
        return laid, [row in edits for row in self._ids]


def _edited(cell: Cell, edit: Edit, reader: Reader) -> Cell:
    """It is read under today's rules, which may convert it, merge it or flag it."""
    typed = reader.read(edit.value)
    if typed.flag:
        return Cell(typed.value, cell.raw, Flag(Cause.EDIT_BREAKS_RULE, edit.value))
    if typed.value is None and reader.rules.required:
        return Cell(None, cell.raw, Flag(Cause.REQUIRED))
    return Cell(typed.value, cell.raw, None if cell.raw == edit.raw else Flag(Cause.CHANGED_SINCE_EDIT))
