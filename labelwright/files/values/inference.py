"""The type that a column can be exported as with nothing lost. In any doubt it is text."""

import re
from collections.abc import Callable
from functools import partial

from labelwright.files.values.dates import parse_date
from labelwright.files.values.parser import ColumnType, ValueParser

# A spreadsheet keeps 15 digits, and shows 12 or more as 1.2E+11: such numbers are mostly ids and barcodes.
_MOST_DIGITS = 15
_LONGEST_INTEGER = 11
_YEAR, _TIME = re.compile("[0-9]{4}"), re.compile("[0-9][:hH][0-9]")
_BOOLEAN_WORDS = {"true", "false", "verdadeiro", "falso", "yes", "no", "sim", "não"}


def _number_test(group: str, decimal: str) -> Callable[[str], bool]:
    groups = 2 if group == "." else 4  # 192.168.100.200 is no number.
    group, fraction = re.escape(group), rf"(?:{re.escape(decimal)}[0-9]+)?"
    whole = rf"0|[1-9][0-9]{{0,{_LONGEST_INTEGER - 1}}}|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}}){{1,{groups}}}"
    pattern = re.compile(rf"(?!-0$)-?(?:{whole}){fraction}")

    def test(cell: str) -> bool:
        return bool(pattern.fullmatch(cell)) and (
            len(cell) <= _MOST_DIGITS or sum(map(str.isdigit, cell)) <= _MOST_DIGITS
        )

    return test


def _is_date(parser: ValueParser, cell: str) -> bool:
    """Not with a time, which would be lost, or a two-digit year, whose century would be a guess."""
    return bool(_YEAR.search(cell) and not _TIME.search(cell) and parser.parse(cell))


_POINT, _COMMA = ValueParser(ColumnType.NUMBER, "."), ValueParser(ColumnType.NUMBER, ",")
_DAY_FIRST, _MONTH_FIRST = (ValueParser(ColumnType.DATE, date_order=order) for order in ("dmy", "mdy"))
_BOOLEAN = ValueParser(ColumnType.BOOLEAN)
_TESTS: dict[ValueParser, Callable[[str], bool]] = {
    _POINT: _number_test(",", "."),
    _COMMA: _number_test(".", ","),
    _DAY_FIRST: partial(_is_date, _DAY_FIRST),
    _MONTH_FIRST: partial(_is_date, _MONTH_FIRST),
    _BOOLEAN: lambda cell: cell.lower() in _BOOLEAN_WORDS,
}


class TypeInference:
    """Give it every cell of a column, in any order. It holds no cells."""

    def __init__(self) -> None:
        self._possible = list(_TESTS.items())
        self._marks: set[str] = set()
        self._is_empty = True
        self._order_matters = False
        self._last = ""

    def add(self, cell: str) -> None:
        if not self._possible or cell == self._last or not cell.strip():
            return
        self._last, self._is_empty, cell = cell, False, cell.strip()
        for _, test in self._possible:
            if not test(cell):
                self._possible = [(parser, test) for parser, test in self._possible if test(cell)]
                break
        if not cell.isdigit() and self._possible:
            self._marks.update(mark for mark in ".," if mark in cell)
            if self._possible[0][0] is _DAY_FIRST and not self._order_matters and cell[4:5] != "-":
                self._order_matters = parse_date(cell) is None

    def parser(self) -> ValueParser:
        possible = [parser for parser, _ in self._possible]
        if self._is_empty or not possible:
            return ValueParser()
        best = possible[0]
        # 1.250 or 01/02/2024, with no cell that shows how to read it.
        if len(possible) > 1 and (self._marks if best is _POINT else self._order_matters):
            return ValueParser()
        if best.type is ColumnType.NUMBER and best.decimal not in self._marks:
            return ValueParser(ColumnType.INTEGER, best.decimal)
        return best
