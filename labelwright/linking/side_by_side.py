"""Rows beside each other, with what agrees and what differs."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from labelwright.linking.engine.merging import are_near
from labelwright.linking.selectors import Links, Member
from labelwright.relations.relation import Column
from labelwright.relations.views.grid import shown_text
from labelwright.values.flags import Cell
from labelwright.values.text import fold

_WORD = re.compile(r"([^\W\d_]+|\d+(?:[.,]\d+)*)")
_SHOWN_CHARACTERS = 600
#: What is left of a difference after converting a rounded number to another unit.
_CONVERTED = Decimal("0.0005")


class Line(NamedTuple):
    column: Column
    #: None where fewer than two rows have a value.
    agrees: bool | None
    #: For each row, its text piece by piece, and whether some other row lacks that word.
    cells: list[list[tuple[str, bool]]]


def lines(links: Links, members: Sequence[Member]) -> list[Line]:
    found = (
        _line(column, [each.cells.get(column.id, Cell()) for each in members]) for column in links.columns
    )
    return [line for line in found if any(line.cells)]


def _line(column: Column, cells: Sequence[Cell]) -> Line:
    pieces = [_WORD.split((shown_text(cell.value) or cell.raw)[:_SHOWN_CHARACTERS]) for cell in cells]
    words = [set(map(fold, own[1::2])) for own in pieces if any(own)]
    shared = set.intersection(*words) if words else set()
    values = [cell.value for cell in cells if cell.value is not None or cell.raw]
    are_equal = all(value is not None and are_near(values[0], value, _CONVERTED) for value in values)
    agrees = (are_equal or all(own == shared for own in words)) if len(words) > 1 else None
    marked = [
        [
            (piece, agrees is False and at % 2 == 1 and fold(piece) not in shared)
            for at, piece in enumerate(own)
            if piece
        ]
        for own in pieces
    ]
    return Line(column, agrees, marked)
