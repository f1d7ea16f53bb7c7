"""Cuts a page's texts where the site itself does, as in "Jane Austen / Paperback / 1815"."""

import re
from collections import Counter
from collections.abc import Iterator

from labelwright.files.records.lists import has_content
from labelwright.files.records.types import Element

# Not after an initial, and not in prose, whose last sentence has a full stop too.
_FULL_STOP = r"(?<=[a-z)]{3})\. (?=[A-Z][^.!?…]{1,40}$)"
_SEPARATORS = [
    re.compile(pattern)
    for pattern in (
        r" ?\| ?",
        r" ?[·•] ?",
        r" ?~ ?",
        r"(?:^| )/(?: |$)",
        r" [-–—] ",
        r" (?=\([^()]*\)$)",
        _FULL_STOP,
    )
]
_CURRENCY = re.compile(r"[A-Z]{0,2}[$£€¥₹]")
_CENTS = re.compile(r"[.,]\d\d")
_SHARE = 0.7


def split_alike(records: list[list[Element]]) -> list[list[Element]]:
    """A separator counts only at a path where most records use it: one title with a dash stays whole."""
    records = [list(_join_amounts(record)) for record in records]
    for separator in _SEPARATORS:
        uses = Counter(
            path for record in records for path in {e.path for e in record if separator.search(e.text)}
        )
        paths = {path for path, count in uses.items() if count > max(1, _SHARE * len(records))}
        records = [list(_split(record, separator, paths)) for record in records]
    return [[element for element in record if _says_something(element.text)] for record in records]


def _split(record: list[Element], separator: re.Pattern[str], paths: set[str]) -> Iterator[Element]:
    for element in record:
        if element.path in paths:
            yield from (element._replace(text=piece) for piece in separator.split(element.text))
        else:
            yield element


def _join_amounts(record: list[Element]) -> list[Element]:
    """Shops set the sign and the cents of a price in elements of their own."""
    joined: list[Element] = []
    for element in record:
        before = joined[-1].text if joined else ""
        if (_CURRENCY.fullmatch(before) and element.text[0].isdigit()) or (
            before[-1:].isdigit() and (_CENTS.fullmatch(element.text) or element.text == "€")
        ):
            joined[-1] = joined[-1]._replace(text=before + element.text)
        else:
            joined.append(element)
    return joined


def _says_something(text: str) -> bool:
    """Bare punctuation does not; a tick or a row of stars does."""
    return has_content(text) or any("\u2600" <= character <= "\u27bf" for character in text)
