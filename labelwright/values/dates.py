"""Dates, times and years. 01/02/2024 has two readings until its column has shown the order."""

import re
import unicodedata
from datetime import date, datetime, time, timedelta, timezone
from functools import cache
from typing import NamedTuple

from labelwright.values.numbers import ascii_digits
from labelwright.values.text import fold

ORDERS = ("dmy", "mdy")
_LONGEST = 80
_LANGUAGES = ("en", "pt", "es", "fr", "de", "it", "nl", "tr", "pl", "ru")
ISO = re.compile(
    r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}"
    r"(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,6})?)?(?:Z|[-+][0-9]{2}:[0-9]{2})?)?"
)
_TIME = re.compile(
    r"(?:(?<=\d)t|,?\s+(?:at |as |- )?|(?<=日))"
    r"(?:(?P<hour>\d\d?)[:h時时](?P<minute>\d\d)分?(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,6})0*)?)?"
    r"\s?(?P<half>[ap]\.?m\.?)?|(?P<bare_hour>\d\d?)\s?(?P<bare_half>[ap]\.?m\.?))"
    r"\s?(?P<zone>z|utc|gmt|(?:utc|gmt)?[-+]\d\d?(?::?\d\d)?)?$"
)
_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th|er|o|°)\b|(?<=\d)°|\b(?:de|del|of|the)\b|-feira|(?<=\d) ?г\.?$")
_PART = re.compile(r"\d+|[^\W\d_]+")
_CJK = re.compile(
    r"(\d{4}) ?[年년] ?(?:(\d\d?) ?[月월] ?(?:(\d\d?) ?[日일号] ?(?:.曜日|星期.|.요일|\(.\))?)?)?"
)
_KOREAN = re.compile(r"\d\d\. \d\d?\. \d\d?\.")
MAY_OPEN_WITH_YEAR = re.compile(r"(?<!\d)\d\d-\d\d-\d\d(?!\d)")
_COMPACT = re.compile(r"((?:1[89]|2[01])\d\d)(\d\d)(\d\d)")
NUMERIC_DATE = re.compile(r"(?<![\d/.-])(\d\d?)([-/.])(\d\d?)\2(?:\d{4}|\d\d)(?![\d/.-]\d|\d)")


class Parts(NamedTuple):
    """A date as it is written, which may lack its day, or its month too."""

    year: int
    month: int = 0
    day: int = 0
    clock: time | None = None

    @property
    def has_century(self) -> bool:
        return self.year >= 100

    def on(self, year: int) -> datetime | None:
        try:
            return datetime.combine(date(year, self.month or 1, self.day or 1), self.clock or time())
        except ValueError:
            return None


def readings(text: str, order: str = "") -> list[Parts]:
    """What a clean text may mean, if all of it is a date or part of one. Dots put the day first."""
    if len(text) > _LONGEST or not any(map(str.isdecimal, text)):
        return []
    found = _readings(text, order)
    # Leap days need some century. Later years are of another calendar, but for the customary "never".
    return [
        p
        for p in dict.fromkeys(found)
        if p.on(p.year if p.has_century else 2000 + p.year) and not 2200 <= p.year < 9999
    ]


def from_iso(text: str) -> datetime | None:
    """The usual case, far quicker than `readings`."""
    try:
        return datetime.fromisoformat(text) if text < "22" and ISO.fullmatch(text) else None
    except ValueError:
        return None


def is_month(word: str) -> bool:
    return fold(word).rstrip(".") in _names().months


def is_weekday(word: str) -> bool:
    return re.sub("[- ]feira$", "", fold(word).rstrip(".")) in _names().weekdays


def _readings(text: str, order: str) -> list[Parts]:
    plain = fold(ascii_digits(text))
    clock = None
    if written := _TIME.search(plain):
        if (clock := _clock(written)) is None:
            return []
        plain = plain[: written.start()]
    found = _date(_FILLER.sub(" ", plain).strip(), order)
    # In Arabic digits, 1445 is a year of the Islamic calendar.
    is_arabic = re.search("[\u0660-\u0669\u06f0-\u06f9]", text)
    return [
        p._replace(clock=clock) for p in found if (p.day or not clock) and not (is_arabic and p.year < 1700)
    ]


def _date(text: str, order: str) -> list[Parts]:
    if whole := _CJK.fullmatch(unicodedata.normalize("NFC", text)) or _COMPACT.fullmatch(text):
        return _parts(*whole.groups(""))
    parts = _PART.findall(text)
    if not parts or not re.fullmatch(r"[\w\s/.,-]+", text) or not text[0].isalnum() or "_" in text:
        return []
    if len(parts) == 4 and is_weekday(parts[0]):
        parts = parts[1:]
    elif len(parts) == 4 and is_weekday(parts[3]):
        parts = parts[:3]
    if len(parts) == 1:
        return _parts(parts[0]) if parts[0] == text else []
    if len(parts) == 2:
        year, month = parts if len(parts[0]) == 4 and parts[0].isdigit() else parts[::-1]
        # Not May 12, which may be a day, nor 2005.10, which may be a number.
        return _parts(year, month) if len(year) == 4 and "." not in text.removeprefix(f"{month}.") else []
    if len(parts) != 3:
        return []
    first, second, third = parts
    if (len(first) == 4 and first.isdigit()) or _KOREAN.fullmatch(text):
        return _parts(first, second, third)
    if not first.isdigit() or not second.isdigit():
        return _parts(third, second, first) if first.isdigit() else _parts(third, first, second)
    if not NUMERIC_DATE.search(text.replace(". ", ".")):
        return []
    day_first, month_first = _parts(third, second, first), _parts(third, first, second)
    if order:
        return day_first if order == "dmy" else month_first
    if MAY_OPEN_WITH_YEAR.search(text):
        return day_first + month_first + _parts(first, second, third)
    return day_first if "." in text and int(second) <= 12 else day_first + month_first


def _parts(year: str, month: str = "", day: str = "") -> list[Parts]:
    if not year.isdigit() or len(year) not in {2, 4} or (len(year) == 4 and int(year) < 100):
        return []
    number = int(month) if month.isdigit() and len(month) <= 2 else month and _names().months.get(month)
    if (month and not number) or (day and not (day.isdigit() and len(day) <= 2 and int(day))):
        return []
    return [Parts(int(year), int(number or 0), int(day or 0))]


def _clock(written: re.Match[str]) -> time | None:
    hour, half = int(written["hour"] or written["bare_hour"]), written["half"] or written["bare_half"]
    if half and not 1 <= hour <= 12:
        return None
    hour = hour % 12 + 12 * half.startswith("p") if half else hour
    microseconds = int((written["fraction"] or "").ljust(6, "0"))
    try:
        zone = _zone(written["zone"]) if written["zone"] else None
        return time(hour, int(written["minute"] or 0), int(written["second"] or 0), microseconds, zone)
    except ValueError:
        return None


def _zone(written: str) -> timezone:
    offset = re.search(r"([-+])(\d\d?):?(\d\d)?$", written)
    minutes = int(f"{offset[1]}1") * (60 * int(offset[2]) + int(offset[3] or 0)) if offset else 0
    return timezone(timedelta(minutes=minutes))


class _Names(NamedTuple):
    months: dict[str, int]
    weekdays: set[str]


@cache
def _names() -> _Names:
    from babel import Locale

    names = _Names({"sept": 9}, {"tues", "thur", "thurs"})
    for locale in map(Locale, _LANGUAGES):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for number, month in locale.months[context][width].items():
                    names.months.setdefault(fold(month).rstrip("."), number)
                days = locale.days[context][width].values()
                names.weekdays.update(fold(day).rstrip(".").removesuffix("-feira") for day in days)
    return names
