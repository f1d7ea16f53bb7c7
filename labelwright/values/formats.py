"""How one source writes a column's values. It is settled on all of them, and is stored with them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from labelwright.errors import LabelwrightError
from labelwright.translation import gettext as _
from labelwright.values import numbers
from labelwright.values.dates import MAY_OPEN_WITH_YEAR, NUMERIC_DATE, ORDERS
from labelwright.values.quantities import read_quantity
from labelwright.values.text import clean
from labelwright.values.types import NumberText

DECIMAL_MARKS = (".", ",")
_LONGEST, _MOST_WORDS = 80, 6
_ONES = str.maketrans("23456789", "11111111")
_CAPTION = re.compile(r"[^\d:]*:\s*|(?:[^\W\d]+\.?\s+)+")
# A stray 4.5 among a thousand 4,5 does not make the column's mark unknown.
_NEARLY_ALL = 0.98


@dataclass(frozen=True)
class Format:
    decimal: str = ""
    """The decimal mark, if a person or the column's own values have said."""
    date_order: str = ""
    """dmy or mdy, likewise."""
    unit: str = ""
    """Of bare numbers, from a header such as `Wt (lb)`."""
    measures: tuple[str, ...] = ()
    """The units that the values show, commonest first; "" stands for bare numbers."""
    usual_decimal: str = ""
    """That of the source's other values. It can show that 1,250 is over a thousand, never that it is not."""
    portuguese: bool = False
    has_scales: bool = False
    """Whether some values are written as 4k is, beside which 2m is no length."""


class Evidence:
    """What the values of a column show of their format. Its `counts` are JSON, and add up over parts."""

    def __init__(self, counts: Mapping[str, int] | None = None) -> None:
        self.counts = Counter(counts or {})

    def add(self, texts: Collection[str]) -> "Evidence":
        if NumberText in set(map(type, texts)):
            self.counts["decimal ."] += sum(type(text) is NumberText and "." in text for text in texts)
        has_dates = False
        for shape, count in shapes(texts).items():
            shown = _shown_by(shape) if len(shape) <= _LONGEST else ()
            has_dates |= "date" in shown
            self.counts.update(dict.fromkeys(shown, count))
        if has_dates:
            self.counts.update(map(_order_of, texts))
        return self

    def format(self, *, unit: str = "", usual_decimal: str = "") -> Format:
        shown = (key for key, _count in self.counts.most_common() if key.startswith("unit "))
        measures = tuple(key.removeprefix("unit ") for key in shown)
        # Beside 730, the mark of 1,730 groups thousands: a decimal one would show in other ways too.
        group = self._agreed("mark", DECIMAL_MARKS, 1) if self.counts["hundreds"] else ""
        usual = {",": ".", ".": ","}.get(group, usual_decimal)
        return Format(
            self.decimal,
            self._agreed("order", ORDERS, 1),
            unit,
            measures,
            usual,
            has_scales=bool(self.counts["scaled"]),
        )

    def inherit(self, earlier: "Evidence") -> None:
        """What the column's earlier values showed, where these show nothing."""
        for keys in (["decimal .", "decimal ,"], ["order dmy", "order mdy"]):
            if not any(self.counts[key] for key in keys):
                self.counts.update({key: earlier.counts[key] for key in keys if earlier.counts[key]})

    @property
    def has_date_order(self) -> bool:
        """Be it both."""
        return bool(self.counts["order dmy"] or self.counts["order mdy"])

    @property
    def decimal(self) -> str:
        return self._agreed("decimal", DECIMAL_MARKS, _NEARLY_ALL)

    def _agreed(self, aspect: str, choices: tuple[str, ...], share: float) -> str:
        votes = {choice: self.counts[f"{aspect} {choice}"] for choice in choices}
        return next((choice for choice, n in votes.items() if n and n >= share * sum(votes.values())), "")


def check_format(decimal: str, date_order: str) -> None:
    if decimal not in ("", *DECIMAL_MARKS):
        raise LabelwrightError(_("The decimal mark is a point or a comma, not “%s”.") % decimal)
    if date_order not in ("", *ORDERS):
        raise LabelwrightError(_("The order of a date is dmy or mdy, not “%s”.") % date_order)


def shapes(texts: Collection[str]) -> Counter[str]:
    """With every digit but 0 as 1. A million numbers have few shapes, and a shape tells how to read them."""
    joined = "\0".join(texts)
    if joined.count("\0") != len(texts) - 1:
        return Counter(text.translate(_ONES) for text in texts)
    return Counter(joined.translate(_ONES).split("\0"))


def commonest_decimal(texts: Iterable[str]) -> str:
    """In prose, by the numbers that can be read only one way, such as 4,5 or 1.250.000."""
    found = (numbers.readings(digits) for text in texts for digits in numbers.NUMBER.findall(text))
    votes = Counter(mark for readings in found if len(readings) == 1 for mark in readings)
    return "" if votes["."] == votes[","] else max(DECIMAL_MARKS, key=votes.__getitem__)


@lru_cache(maxsize=1 << 14)
def _shown_by(shape: str) -> tuple[str, ...]:
    if shape.count(" ") > _MOST_WORDS or not any(map(str.isdecimal, shape)):
        return ()
    if NUMERIC_DATE.search(shape):
        return ("date",)
    shape = clean(shape)
    caption = _CAPTION.match(shape)
    quantity = read_quantity(shape) or (caption and read_quantity(shape[caption.end() :]))
    if not quantity:
        # Its words may be captions that only its target column knows.
        marks = [numbers.readings(digits) for digits in numbers.NUMBER.findall(shape)]
        return tuple(f"decimal {mark}" for mark in marks[0]) if [*map(len, marks)] == [1] else ()
    shown, values = [f"unit {quantity.measure}"], set(map(abs, quantity.readings.values()))
    shown += ["scaled"] * (quantity.power > 0)
    if len(quantity.readings) == 1:
        shown.append(f"decimal {next(iter(quantity.readings))}")
    elif len(values) == 2:
        shown.append("mark " + min(quantity.readings, key=lambda mark: abs(quantity.readings[mark])))
    elif 100 <= min(values) < 1000 and not quantity.power:
        shown.append("hundreds")
    return tuple(shown)


@lru_cache(maxsize=1 << 14)
def _order_of(text: str) -> str:
    written = None if MAY_OPEN_WITH_YEAR.search(text) else NUMERIC_DATE.search(text)
    first, second = (int(written[1]), int(written[3])) if written else (0, 0)
    return (
        "order dmy" if second <= 12 < first <= 31 else "order mdy" if first <= 12 < second <= 31 else "order"
    )
