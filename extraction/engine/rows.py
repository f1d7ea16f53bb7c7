"""Turns a record and its labels into a clean, typed row of the target. It needs no trained model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from extraction.engine.captions import Habits, cleaned
from extraction.engine.layout import UNPLACED, Layout
from extraction.engine.sampling import spread
from extraction.engine.slots import Slot
from labelwright.errors import LabelwrightError
from labelwright.files.records import Record
from labelwright.files.schemas import Column
from labelwright.files.values import ColumnType, Value, ValueParser
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop

SEPARATOR = "; "
"""Joins the values of a column that one record fills several times."""

_ROWS_TO_READ = 200
_NOT_OF_TYPE = {
    "integer": gettext_noop("%(column)s: “%(text)s” is not a whole number."),
    "number": gettext_noop("%(column)s: “%(text)s” is not a number."),
    "boolean": gettext_noop("%(column)s: “%(text)s” is neither yes nor no."),
    "date": gettext_noop("%(column)s: “%(text)s” is not a date."),
}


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
    def values(self) -> list[Value]:
        """A cell that is not of its column's type gives its text."""
        return [(cell.text or None) if cell.value is None else cell.value for cell in self.cells]

    @property
    def problems(self) -> list[str]:
        return [cell.problem for cell in self.cells if cell.problem]


class _Reader(NamedTuple):
    """How one slot's texts become one column's values."""

    place: int
    caption: str
    brackets: bool
    parser: ValueParser | None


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
            Cell(problem=_("%(column)s is required, but missing.") % {"column": c.name} if c.required else "")
            for c in columns
        ]
        self._readers: dict[tuple[int, str], _Reader] = {}

    def row(self, record: Record, slots: Sequence[int], labels: Sequence[str | None]) -> Row:
        found: dict[int, list[Cell]] = {}
        for element, slot, label in zip(record.elements, slots, labels, strict=True):
            if label is None:
                continue
            place, caption, brackets, parser = self._readers.get((slot, label)) or self._reader(slot, label)
            if text := cleaned(element.text, caption, brackets, self._habits[place]):
                value = _typed(text, parser) if parser else text
                found.setdefault(place, []).append(Cell(text, element.text, value))
        cells = self._empty.copy()
        for place, parts in found.items():
            whole = len(parts) == 1 and parts[0].value is not None
            cells[place] = parts[0] if whole else _joined(self._columns[place], parts)
        return Row(cells)

    def _reader(self, number: int, label: str) -> _Reader:
        if label not in self._places:
            raise LabelwrightError(_("The label “%(label)s” is no column of the target.") % {"label": label})
        place, slot = self._places[label], Slot() if number == UNPLACED else self._layout.slots[number]
        kind = ColumnType(self._columns[place].type)
        parser = None if kind == ColumnType.TEXT else ValueParser(kind, slot.decimal, slot.date_order)
        habits = self._habits[place]
        caption, brackets = habits.caption_in(slot.caption, slot.samples), habits.drops_brackets(slot.samples)
        self._readers[number, label] = _Reader(place, caption, brackets, parser)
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
        problem = _("%(column)s takes one value, but has %(count)d.") % {
            "column": column.name,
            "count": len(distinct),
        }
        return Cell(text, raw, text if is_text else None, problem)
    value = text if is_text else parts[0].value
    if value is None:
        return Cell(
            text, raw, None, _(_NOT_OF_TYPE[column.type]) % {"column": column.name, "text": text[:60]}
        )
    return Cell(text, raw, value)
