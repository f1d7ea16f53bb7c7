"""Turns a record and its labels into a clean, typed row of the target. It needs no trained model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from extraction.engine.captions import Habits, cleaned
from extraction.engine.layout import UNPLACED, Layout, Slot, spread
from labelwright.errors import LabelwrightError
from labelwright.files.records import Record
from labelwright.files.schemas import Column
from labelwright.files.values import ColumnType, Value, ValueParser

SEPARATOR = "; "
"""Joins the values of a column that one record fills several times."""

_ROWS_TO_READ = 200
_NOUNS = {"integer": "a whole number", "number": "a number", "boolean": "yes or no", "date": "a date"}


class Cell(NamedTuple):
    text: str = ""
    """Without its caption."""
    raw: str = ""
    """As it came."""
    value: Value = None
    """Of the column's type; None if the cell is empty or cannot be read so."""
    problem: str = ""


@dataclass(frozen=True)
class Row:
    cells: list[Cell]

    @property
    def problems(self) -> list[str]:
        return [cell.problem for cell in self.cells if cell.problem]


class RowMaker:
    """For one site. The target's rows show what a column's values look like with no caption."""

    def __init__(
        self, columns: Sequence[Column], target_rows: Sequence[Sequence[str]], layout: Layout
    ) -> None:
        self._columns, self._layout = columns, layout
        self._places = {column.name: place for place, column in enumerate(columns)}
        rows = spread(target_rows, _ROWS_TO_READ)
        self._habits = [
            Habits.of(column.name, column.type != ColumnType.TEXT, [row[at] for row in rows if at < len(row)])
            for at, column in enumerate(columns)
        ]
        self._empty = [
            Cell(problem=f"{c.name} is required, but missing." if c.required else "") for c in columns
        ]
        self._readers: dict[tuple[int, str], tuple[int, str, ValueParser | None]] = {}

    def row(self, record: Record, slots: Sequence[int], labels: Sequence[str | None]) -> Row:
        found: dict[int, list[Cell]] = {}
        for element, slot, label in zip(record.elements, slots, labels, strict=True):
            if label is None:
                continue
            place, caption, parser = self._readers.get((slot, label)) or self._reader(slot, label)
            if text := cleaned(element.text, caption, self._habits[place]):
                value = _typed(text, parser) if parser else text
                found.setdefault(place, []).append(Cell(text, element.text, value))
        cells = self._empty.copy()
        for place, parts in found.items():
            whole = len(parts) == 1 and parts[0].value is not None
            cells[place] = parts[0] if whole else _joined(self._columns[place], parts)
        return Row(cells)

    def _reader(self, number: int, label: str) -> tuple[int, str, ValueParser | None]:
        if label not in self._places:
            raise LabelwrightError(f"The label “{label}” is no column of the target.")
        place, slot = self._places[label], Slot() if number == UNPLACED else self._layout.slots[number]
        kind = ColumnType(self._columns[place].type)
        parser = None if kind == ColumnType.TEXT else ValueParser(kind, slot.decimal, slot.date_order)
        self._readers[number, label] = (
            place,
            self._habits[place].caption_in(slot.caption, slot.samples),
            parser,
        )
        return self._readers[number, label]


def _typed(text: str, parser: ValueParser) -> Value:
    """A code such as the ISBN 0375806008 is no number: it would lose its zero."""
    is_code = len(text) > 2 and text[0] == "0" and text.isdigit() and parser.type != ColumnType.DATE
    return None if is_code else parser.parse(text)


def _joined(column: Column, parts: list[Cell]) -> Cell:
    distinct: dict[Value, Cell] = {}
    for part in parts:
        distinct.setdefault(part.text if part.value is None else part.value, part)
    text = SEPARATOR.join(part.text for part in distinct.values())
    raw = SEPARATOR.join(part.raw for part in parts)
    is_text = column.type == ColumnType.TEXT
    if len(distinct) > 1 and (column.repeats is False or not is_text):
        return Cell(
            text, raw, text if is_text else None, f"{column.name} takes one value, but has {len(distinct)}."
        )
    value = text if is_text else parts[0].value
    if value is None:
        return Cell(text, raw, None, f"{column.name}: “{text[:60]}” is not {_NOUNS[column.type]}.")
    return Cell(text, raw, value)
