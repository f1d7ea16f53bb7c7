"""A spreadsheet's number as text: the stored value in full, as a date, percentage or code if it is one."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from math import isfinite

from labelwright.values.types import NumberText

Formatter = Callable[[float], str]

_LITERALS = re.compile(r'"[^"]*"|\\.|[_*].|\[(?![hms]+\])[^\]]*\]|general', re.IGNORECASE)
# Excel's built-in formats that matter here, which files give only by number.
_BUILT_IN = {
    **dict.fromkeys([9, 10], "0%"),
    **dict.fromkeys([*range(14, 18), 22, *range(27, 32), *range(34, 37), *range(50, 59)], "yyyy-mm-dd"),
    **dict.fromkeys([*range(18, 22), 32, 33, 45, 47], "h:mm:ss"),
    46: "[h]:mm:ss",
}


def formatter(number: int, code: str | None, *, from_1904: bool) -> Formatter:
    code = (code or _BUILT_IN.get(number, "")).split(";")[0]
    bare = _LITERALS.sub("", code).lower()
    if re.search(r"\[[hms]+\]", bare):
        return duration_text
    if re.search("[ymdhs]", bare):
        return partial(_date_text, from_1904=from_1904, has_date=bool(re.search("[yd]|mmm", bare)))
    if "%" in bare:
        return percent_text
    mask = re.sub(r'[\\"]', "", code)
    if re.fullmatch(r"0{2,20}|0{1,20}([-./ ]0{1,9}){0,5}[-/ ]0{1,9}", mask):
        return partial(_code_text, mask=mask)
    return number_text


def number_text(value: float) -> str:
    """To the 15 digits that spreadsheets keep: 1959, not 1959.0; 0.3, not 0.30000000000000004."""
    if value.is_integer() and abs(value) <= 2**53:
        return NumberText(int(value))
    text = f"{value:.15g}"
    return NumberText(f"{Decimal(text):f}" if "e" in text and 1e-20 < abs(value) < 1e21 else text)


def percent_text(value: float) -> str:
    return NumberText(f"{number_text(float(f'{value * 100:.15g}'))}%")


def duration_text(days: float) -> str:
    if not isfinite(days * 86_400_000):
        return number_text(days)
    seconds, thousandths = divmod(round(abs(days) * 86_400_000), 1000)
    fraction = f".{thousandths:03}" if thousandths else ""
    return (
        f"{'-' if days < 0 else ''}{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{fraction}"
    )


def _date_text(days: float, *, from_1904: bool, has_date: bool) -> str:
    if not has_date and 0 <= days < 1:
        return duration_text(days)
    # Excel counts a 29 February 1900 that never was.
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if 0 < days < 60 else 30)
    try:
        moment = start + timedelta(milliseconds=round(days * 86_400_000))
    except (OverflowError, ValueError):
        return number_text(days)
    return moment.isoformat(" ", "milliseconds").removesuffix(".000").removesuffix(" 00:00:00")


def _code_text(value: float, *, mask: str) -> str:
    """A postcode or the like, whose leading zeros live only in the format."""
    text, places = number_text(value), mask.count("0")
    if not text.isdigit() or len(text) > places:
        return text
    return mask.replace("0", "{}").format(*text.zfill(places))
