"""The type that a column's values show."""

import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache

from labelwright.values import dates, numbers
from labelwright.values.formats import DECIMAL_MARKS, Evidence, Format, shapes
from labelwright.values.quantities import read_quantity
from labelwright.values.text import PLACEHOLDERS, clean, fold, words
from labelwright.values.types import ColumnType

# A spreadsheet keeps 15 digits, and shows 12 or more as 1.2E+11: such numbers are mostly ids and barcodes.
_MOST_DIGITS, _LONGEST_INTEGER = 15, 11
_PLAIN = re.compile(r"(?!-0$)-?(?:0|[1-9][0-9.,]*[0-9]|[1-9]|0[.,][0-9]+)")
# Where anything else may be flagged, ten digits are sooner an ISBN or a phone number.
_CODE = re.compile(r"\+?0\d{2,}|\+?\d{10,}|\d{1,3}(?:\.\d{1,3}){3}|\+?\d+(?: \d+){2,}")
_BOOLEANS = {"true", "false", "verdadeiro", "falso", "yes", "no", "sim", "nao"}
_YEAR_NAMES = {"year", "yr", "ano", "annee", "jahr", "anno", "vintage"}
_YEAR = re.compile(r"(?:1[4-9]|20)\d\d")
_RECENT_YEAR = re.compile(r"19[2-9]\d|20[0-4]\d")
_ENOUGH_YEARS = 8

_NUMBERS = {"whole", "long", "marked"}
_MOMENTS = {"date", "short date", "time", "zoned time"}


class TypeInference:
    """Give it every cell of a column, in parts and in any order. It holds no cells."""

    def __init__(self, *, exact: bool = False) -> None:
        """With `exact`, only a type that keeps all that each cell says, so that none is ever flagged."""
        self.evidence = Evidence()
        self._exact = exact
        self._kinds: Counter[str] = Counter()
        self._marks: set[str] = set()
        self._order_matters = False
        self._years: Counter[bool] = Counter()

    def add(self, cells: Collection[str]) -> "TypeInference":
        if self._exact and self._kinds.keys() - _NUMBERS - {"date", "time", "zoned time", "boolean"}:
            return self
        may_be_dates = False
        for shape, count in shapes(cells).items():
            if not (kind := _kind_of_shape(shape.strip(), self._exact)):
                continue
            may_be_dates |= kind == "other"
            self._kinds[kind] += count
            self._marks.update(mark for mark in DECIMAL_MARKS if kind == "marked" and mark in shape)
            if self._exact and kind in {"text", "missing", "quantity"}:
                return self
        if may_be_dates:
            self._add_dates(cells)
        if not self._exact:
            self._years.update(bool(_RECENT_YEAR.fullmatch(cell)) for cell in cells if _YEAR.fullmatch(cell))
        self.evidence.add(cells)
        return self

    def _add_dates(self, cells: Collection[str]) -> None:
        """Their shape cannot tell 31 February from a date."""
        del self._kinds["other"]
        for cell in cells:
            kind, order_matters = _kind_of_cell(cell.strip(), self._exact)
            if kind:
                self._kinds[kind] += 1
            self._order_matters |= order_matters
            if self._exact and kind == "text":
                return

    def format(self) -> Format:
        return self.evidence.format()

    def type(self, name: str = "", share: float = 0.9) -> ColumnType:
        """Unless exact, the type that at least this share of the values has."""
        if self._exact:
            return self._exact_type()
        kinds = Counter({kind: count for kind, count in self._kinds.items() if kind != "missing"})
        needed = share * kinds.total() or 1
        if self._are_years(name, needed):
            return ColumnType.YEAR
        if sum(kinds[kind] for kind in (*_NUMBERS, "quantity")) - kinds["long"] >= needed:
            is_whole = not kinds["quantity"] and self._marks <= self._group_marks()
            return ColumnType.INTEGER if is_whole else ColumnType.NUMBER
        if sum(kinds[kind] for kind in _MOMENTS) >= needed:
            return ColumnType.DATETIME if kinds["time"] or kinds["zoned time"] else ColumnType.DATE
        return ColumnType.BOOLEAN if kinds["boolean"] >= needed else ColumnType.TEXT

    def _are_years(self, name: str, needed: float) -> bool:
        """Rents and counts can look like years, so with no such name it takes many, and nothing else."""
        if not _YEAR_NAMES.isdisjoint(words(name)):
            return self._years.total() >= needed * 0.8
        return self._years[True] == self._kinds.total() >= _ENOUGH_YEARS

    def _group_marks(self) -> set[str]:
        decimal = self.evidence.decimal
        return set(DECIMAL_MARKS) - {decimal} if decimal else set()

    def _exact_type(self) -> ColumnType:
        kinds, shown = set(+self._kinds), self.evidence.counts
        if kinds and kinds <= _NUMBERS:
            # 1.250, with no cell that shows how to read it; or 1,5 beside 1.5.
            if self._marks and bool(shown["decimal ."]) == bool(shown["decimal ,"]):
                return ColumnType.TEXT
            return ColumnType.INTEGER if self._marks <= self._group_marks() else ColumnType.NUMBER
        if kinds == {"boolean"}:
            return ColumnType.BOOLEAN
        if (self._order_matters and not self.format().date_order) or (
            shown["order dmy"] and shown["order mdy"]
        ):
            return ColumnType.TEXT
        if kinds in ({"time"}, {"zoned time"}):
            return ColumnType.DATETIME
        return ColumnType.DATE if kinds == {"date"} else ColumnType.TEXT


def likely_type(name: str, cells: Collection[str], share: float = 0.9) -> ColumnType:
    """A price is a number here, and a long code such as an ISBN is not."""
    return TypeInference().add(cells).type(name, share)


@lru_cache(maxsize=1 << 14)
def _kind_of_shape(shape: str, exact: bool) -> str:
    """ "other" is for what may be a date."""
    if not shape or shape.casefold() in PLACEHOLDERS:
        return "missing" if shape else ""
    if fold(shape) in _BOOLEANS:
        return "boolean"
    digits = sum(map(str.isdecimal, shape[:100]))
    if (
        _PLAIN.fullmatch(shape)
        and digits <= _MOST_DIGITS
        and shape.count(".") < 3
        and numbers.readings(shape.lstrip("-"))
    ):
        if shape.lstrip("-").isdigit():
            return "text" if digits > _LONGEST_INTEGER else "long" if _CODE.fullmatch(shape) else "whole"
        return "marked"
    if _CODE.fullmatch(shape):
        return "text"
    if not exact and read_quantity(clean(shape)):
        return "quantity"
    return "other" if 3 <= digits <= 30 and len(shape) <= 80 and not shape.isdigit() else "text"


@lru_cache(maxsize=1 << 14)
def _kind_of_cell(cell: str, exact: bool) -> tuple[str, bool]:
    """Of one that may be a date, and whether it has several readings. Any other was counted by its shape."""
    if moment := dates.from_iso(cell):
        return "date" if len(cell) == 10 else "zoned time" if moment.tzinfo else "time", False
    if _kind_of_shape(next(iter(shapes([cell]))), exact) != "other":
        return "", False
    found = [parts for parts in dates.readings(clean(cell)) if parts.day]
    if not found or not found[0].has_century:
        return "short date" if found else "text", False
    clock = found[0].clock
    return "date" if clock is None else "zoned time" if clock.tzinfo else "time", len(found) > 1
