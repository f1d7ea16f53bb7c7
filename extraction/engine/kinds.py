"""Tells dates, prices, links and the like by their form, which sites share when their words differ."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from labelwright.values.loose import first_number, is_date

_MONEY = r"(?:[a-z]{0,2}[$£€¥₹]|usd|eur|gbp)"
_FORMS = {
    "year": r"(?:1[4-9]|20)\d\d",
    "money": rf"{_MONEY} ?\d[\d., ]*|\d[\d., ]*{_MONEY}",
    "code": r"(?:\d[ -]?){8,}[\dx]",
    "integer": r"[-+]?(?:\d+|\d{1,3}(?:[,.]\d{3})+)",
    "number": r"[-+]?[\d,.]*\d",
    "boolean": r"yes|no|true|false|sim|não",
    "image": r"(?:https?:|/)\S+\.(?:jpe?g|png|gif|webp)\b\S*",
    "link": r"(?:https?:|www\.)\S+",
    "mail": r"[^\s@]+@\S+",
    "measure": r"\d.*",
    "prose": r".{100,}",
    "mixed": r"\D*\d.*",
    "words": r".*",
}
KINDS = ["date", *_FORMS]
_ANY = re.compile("|".join(f"(?P<{kind}>{form})" for kind, form in _FORMS.items()), re.DOTALL)

OF_TYPE = {
    "integer": ("integer", "year", "code"),
    "number": ("number", "integer", "money", "measure"),
    "year": ("year", "date"),
    "date": ("date", "year"),
    "datetime": ("date",),
    "boolean": ("boolean",),
}
"""The kinds of value that a column of each type is likely to take."""


TELLING = np.isin(KINDS, ["date", "year", "money", "code", "image", "link", "mail"])
"""The kinds that few fields of a record share."""


def kind_of(text: str) -> str:
    text = text[:120].strip(" ()[]").lower()
    if is_date(text):
        return "date"
    found = _ANY.fullmatch(text)
    return (found and found.lastgroup) or "words"


def kinds(fields: Sequence[Sequence[str]]) -> np.ndarray:
    """(fields, KINDS): the share of each field's texts that is of each kind."""
    shares = np.zeros((len(fields), len(KINDS)))
    for row, texts in enumerate(fields):
        for text, count in Counter(texts).items():
            shares[row, KINDS.index(kind_of(text))] += count / len(texts)
    return shares


def orders(table: Sequence[Mapping[int, str]], width: int) -> np.ndarray:
    """(width, width): near 1 where a row's first number is always a little above its second, -1 below.

    A list price stands so to a price, and an end year to a start year.
    """
    numbers = np.full((len(table), width), np.nan)
    for row, cells in enumerate(table):
        for place, text in cells.items():
            numbers[row, place] = first_number(text)
    signs, near, both = np.zeros((3, width, width))
    for logs in np.log1p(numbers):
        found = np.flatnonzero(np.isfinite(logs))
        gaps, pairs = logs[found, None] - logs[found], np.ix_(found, found)
        signs[pairs] += np.sign(gaps)
        near[pairs] += np.abs(gaps) < 1
        both[pairs] += 1
    return signs * near / (both + 1) ** 2
