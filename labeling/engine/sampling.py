"""Draws a bounded sample from a stream of rows, so that a million rows cost the model what 200 do."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_ROWS = 200
_FIRST_ROWS = 20
_CELL_LENGTH = 300
_SPARE_VALUES = 12
_PLACEHOLDERS = frozenset({"", "-", "--", "---", "–", "—", "?", "n/a", "#n/a", "null", "nan", "\\n"})


@dataclass(frozen=True)
class Sample:
    """Cells are trimmed and cut short; a placeholder for "no value", such as N/A, is an empty cell."""

    rows: Sequence[Sequence[str]]
    """In the file's order, all of one width."""
    values: Sequence[Sequence[str]]
    """Each column's distinct values in random order: take the first k. Empty for an empty column."""
    row_count: int
    first_rows: Sequence[Sequence[str]] = ()
    """Consecutive ones, for a table so long that `rows` has gaps."""
    titles: Sequence[str] = ()
    """The lines above the table."""

    @property
    def width(self) -> int:
        return len(self.values)

    def cells(self, column: int) -> list[str]:
        """A column's filled cells, with their repeats."""
        return [row[column] for row in self.rows if row[column]] or list(self.values[column])


def sample_rows(rows: Iterable[Sequence[str]], *, width: int = 0) -> Sample:
    """Reads `rows` once. The same rows give the same sample. `width` is the least width."""
    sampler = Sampler(width=width)
    sampler.add(rows)
    return sampler.sample()


class Sampler:
    """Reservoir sampling, for rows that come a few at a time."""

    def __init__(self, *, width: int = 0) -> None:
        self._chance = random.Random(0)
        self._kept: list[tuple[int, Sequence[str]]] = []
        self._spares = _SpareValues()
        self._spares.widen(width)
        self._count = 0
        self._first: list[list[str]] = []

    def add(self, rows: Iterable[Sequence[str]]) -> None:
        count, draw = self._count, self._chance.random
        for count, row in enumerate(rows, self._count + 1):
            self._spares.add(row)
            if count <= _ROWS:
                self._kept.append((count, _tidy_row(row)))
                if count <= _FIRST_ROWS:
                    self._first.append(_tidy_row(row))
            elif (slot := int(draw() * count)) < _ROWS:
                self._kept[slot] = (count, _tidy_row(row))
        self._count = count

    def sample(self) -> Sample:
        spares = self._spares
        padded = self._padded(row for _, row in sorted(self._kept))
        for column in range(len(spares.columns)):
            _restore_integers(padded, column)
        shuffled = self._chance.sample(padded, len(padded))
        values = []
        for column, spare in enumerate(spares.columns):
            distinct = dict.fromkeys(row[column] for row in shuffled if row[column])
            if len(distinct) < _SPARE_VALUES:
                distinct |= {value: None for value in spare if value.removesuffix(".0") not in distinct}
            values.append(tuple(distinct) or tuple(spares.placeholders[column]))
        return Sample(padded, values, self._count, self._padded(self._first) if self._count > _ROWS else [])

    def _padded(self, rows: Iterable[Sequence[str]]) -> list[list[str]]:
        return [[*row, *[""] * (len(self._spares.columns) - len(row))] for row in rows]


class _SpareValues:
    """The first few values of each column, since a sparse one may be empty in every sampled row."""

    def __init__(self) -> None:
        self.columns: list[dict[str, None]] = []
        self.placeholders: list[set[str]] = []
        self._wanting: list[int] = []

    def widen(self, width: int) -> None:
        for column in range(len(self.columns), width):
            self.columns.append({})
            self.placeholders.append(set())
            self._wanting.append(column)

    def add(self, row: Sequence[str]) -> None:
        if len(row) > len(self.columns):
            self.widen(len(row))
        for column in self._wanting:
            if column >= len(row) or not row[column] or row[column] in self.columns[column]:
                continue
            if value := _tidy(row[column]):
                self.columns[column][value] = None
                if len(self.columns[column]) == _SPARE_VALUES:
                    self._wanting = [other for other in self._wanting if other != column]
            elif not self.placeholders[column] and row[column].strip():
                self.placeholders[column].add(row[column].strip())


def _restore_integers(rows: list[list[str]], column: int) -> None:
    """Data frames write a whole column of 1959 as 1959.0 when one cell is missing."""
    if all(re.fullmatch(r"(-?\d+\.0)?", row[column]) for row in rows):
        for row in rows:
            row[column] = row[column].removesuffix(".0")


def _tidy_row(row: Sequence[str]) -> list[str]:
    return [_tidy(cell) for cell in row]


def _tidy(cell: str) -> str:
    text = " ".join(cell.strip()[:_CELL_LENGTH].split())
    return "" if text.lower() in _PLACEHOLDERS else text
