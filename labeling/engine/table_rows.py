"""A table's rows, for later files: lists of cells, which are stored in the order of the table's columns."""

from collections.abc import Mapping, Sequence
from functools import cache

from labeling.engine.rows import identity
from labelwright.later_files.row_kinds import RowKind
from labelwright.later_files.types import Fields, numbered


class TableRows(RowKind[list[str]]):
    """A column's name in its source says its place there: `place_of` gives that."""

    has_choices = True

    def __init__(self, header: Sequence[str] = ()) -> None:
        self._header = header

    def columns(self, rows: Sequence[list[str]]) -> dict[str, str]:
        width = max(len(self._header), *map(len, rows))
        return dict(zip(_names(width), [*map(str.strip, self._header), *[""] * width], strict=False))

    def fields(self, rows: Sequence[list[str]]) -> list[Fields]:
        return [
            {name: cell for name, cell in zip(_names(len(row)), row, strict=True) if cell} for row in rows
        ]

    def cells(self, rows: Sequence[list[str]], column: str) -> list[str]:
        place = place_of(column)
        return [row[place] if place < len(row) else "" for row in rows]

    def arranged(self, row: list[str], names: Mapping[str, str], kept: Fields) -> list[str]:
        cells = {place_of(names[name]): cell for name, cell in zip(_names(len(row)), row, strict=True)}
        cells |= {place_of(name): cell for name, cell in kept.items()}
        return [cells.get(place, "") for place in range(max(cells, default=-1) + 1)]

    def identity(self, row: list[str]) -> str:
        return identity(row)


@cache
def place_of(name: str) -> int:
    return int(name.rpartition(" ")[2]) - 1


@cache
def _names(width: int) -> list[str]:
    return list(map(numbered, range(width)))
