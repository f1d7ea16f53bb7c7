"""Looser questions, for a model's features. Their answers may be guesses, so none may go in a cell."""

import re

from labelwright.values import dates, numbers
from labelwright.values.quantities import read_quantity
from labelwright.values.text import clean

_REACH = 120
_DIGIT = re.compile(r"\d")
_MONTH_AND_YEAR = re.compile(r"(?:0\d|1[0-2])/\d\d")
_SHORT_UNIT = re.compile(r"(?<=\d) ?[^\W\d]{1,4}\d?$")
_WITHOUT_YEAR = re.compile(
    r"(\d\d?\w{0,2})(?:[-/ ]| de )([^\W\d]+\.?)|([^\W\d]+\.?)(?:,? |[-/]| de )(\d\d?\w{0,2})"
)


def number(text: str) -> float | None:
    """The size of a text that is one number, perhaps with a short word after it that we do not know."""
    text = clean(text)
    if len(text) > 40 or not any(map(str.isdecimal, text)):
        return None
    quantity = read_quantity(text) or read_quantity(_SHORT_UNIT.sub("", text))
    if quantity is None:
        return None
    return _likeliest(quantity.readings, quantity.usual_decimal) * 10.0**quantity.power


def first_number(text: str) -> float | None:
    """The size of the first number in any text, without its sign."""
    found = numbers.NUMBER.search(text, 0, _REACH)
    if found is None:
        return None
    if (whole := number(text)) is not None:
        return abs(whole)
    readings = numbers.readings(found[0]) or numbers.readings(re.split(r"\D", found[0])[0] or "0")
    return _likeliest(readings, "") if readings else None


def is_date(text: str) -> bool:
    """A month will do, with its day or its year."""
    if len(text) > 50 or text.isdigit() or not _DIGIT.search(text) or text.count(" ") > 7:
        return False
    if dates.from_iso(text) or _MONTH_AND_YEAR.fullmatch(text) or any(p.month for p in dates.readings(text)):
        return True
    short = _WITHOUT_YEAR.fullmatch(text)
    return bool(short and dates.is_month(short[2] or short[3]))


def has_time(text: str) -> bool:
    return any(parts.clock is not None for parts in dates.readings(text))


def _likeliest(readings: numbers.Readings, usual_decimal: str) -> float:
    """With nothing to tell, as in English."""
    return float(readings.get(usual_decimal or ".", next(iter(readings.values()))))
