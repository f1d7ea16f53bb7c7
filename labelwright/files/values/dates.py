"""Dates in English and Portuguese. 01/02/2024 is a date only once its column has shown the order."""

import re
from collections.abc import Iterable
from datetime import date

_MONTH_NAMES = [
    "january janeiro", "february fevereiro", "march março marco", "april abril", "may maio", "june junho",
    "july julho", "august agosto", "september setembro sept", "october outubro", "november novembro",
    "december dezembro",
]  # fmt: skip
_MONTHS = {
    form: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for form in (name, name[:3])
}
_WEEKDAY = re.compile(
    r"^(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
    r"|(?:seg(?:unda)?|ter(?:ça)?|qua(?:rta)?|qui(?:nta)?|sex(?:ta)?)(?:-feira)?|s[áa]b(?:ado)?|dom(?:ingo)?)\b[.,\s]*"
)
_TIME = re.compile(
    r"(?:t|,?\s+(?:at |às )?)\d\d?[:h]\d\d(?::\d\d(?:\.\d+)?)?\s?(?:[ap]m)?\s?(?:z|utc|gmt|[-+]\d\d:?\d\d)?$"
)
_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th|º|°)|\b(?:de|of)\b")
_PARTS = re.compile(r"([0-9]{1,4}|[a-zç]+)[-/.,\s]+([0-9]{1,2}|[a-zç]+)[-/.,\s]+([0-9]{4}|[0-9]{1,2})\.?")
# As POSIX reads two-digit years: 68 is 2068 and 69 is 1969.
_PIVOT = 69


def learn_dates(texts: Iterable[str]) -> str:
    """ "dmy" or "mdy" if some dates fit only that order and none fits only the other; else ""."""
    shown = set()
    for text in texts:
        day_first, month_first = parse_date(text, "dmy"), parse_date(text, "mdy")
        if (day_first is None) != (month_first is None):
            shown.add("dmy" if day_first else "mdy")
    return shown.pop() if len(shown) == 1 else ""


def parse_date(text: str, order: str = "") -> date | None:
    """None unless the text is one whole date, perhaps with a weekday or a time, that can be read one way."""
    if len(text) > 80:
        return None
    text = _FILLER.sub("", _TIME.sub("", _WEEKDAY.sub("", text.strip().lower())))
    if not (parts := _PARTS.fullmatch(text)):
        return None
    first, second, third = parts.groups()
    if len(first) == 4 and first.isdigit():
        return _date(first, second, third)
    if first.isalpha() or second.isalpha():
        return _date(third, first, second) if first.isalpha() else _date(third, second, first)
    readings = {"dmy": _date(third, second, first), "mdy": _date(third, first, second)}
    if order:
        return readings[order]
    possible = set(readings.values()) - {None}
    return possible.pop() if len(possible) == 1 else None


def _date(year: str, month: str, day: str) -> date | None:
    if len(year) not in {2, 4}:
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) < _PIVOT else 1900
    try:
        return date(century + int(year), _MONTHS.get(month) or int(month), int(day))
    except ValueError:
        return None
