"""Cuts a page's texts where the site itself does, as in "Jane Austen / Paperback / 1815"."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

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
_SIGN = r"(?:[A-Z]{0,2}[$£€¥₹]|EUR|USD|GBP|CHF|BRL|kr\.?|zł|Kč)"
_CURRENCY = re.compile(_SIGN)
_WHOLE = re.compile(rf"(?P<sign>{_SIGN} ?)?(?<![\w.,])(?P<digits>\d{{1,3}}(?:[., ]\d{{3}})+|\d+)[.,]?$")
_CENTS = re.compile(rf"[.,]?\d\d(?P<sign> ?{_SIGN})?")
_NAMES_CENTS = re.compile(r"cents?\b|centavos|fraction|decimal", re.IGNORECASE)
_NAMES_A_PRICE = re.compile(r"price|pre[cç]o|precio|prix|preis|amount|cost", re.IGNORECASE)
_SHARE = 0.7


def split_alike(records: list[list[Element]]) -> list[list[Element]]:
    """A separator counts only at a path where most records use it: one title with a dash stays whole."""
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


def join_amounts(record: list[Element]) -> list[Element]:
    """Shops set the sign, the decimal mark and the cents of a price in elements of their own."""
    joined: list[Element] = []
    for element, following in pairwise([*record, Element("")]):
        if joined and (text := _continued(joined[-1], element, following.text)):
            joined[-1] = joined[-1]._replace(text=text)
        else:
            joined.append(element)
    return joined


def _continued(before: Element, element: Element, following: str) -> str:
    """The two as one text, if they are parts of one amount."""
    start, text = before.text, element.text
    if _CURRENCY.fullmatch(start) and text[0].isdigit():
        return start + text
    if start[-1].isdigit() and (text == "€" or (_CURRENCY.fullmatch(text) and not following[:1].isdigit())):
        return start + text
    if start[-1] == "€" and start[-2:-1].isdigit() and _is_set_as_cents(element):  # 8€⁹⁹, as in France.
        whole = _WHOLE.search(start[-40:-1])
        return f"{start[:-1]},{text}€" if whole and re.fullmatch(r"\d\d", text) else ""
    if not (whole := _WHOLE.search(start[-40:])):
        return ""
    if text in {".", ","} and re.match(r"\d\d\b", following):
        return start + text
    if not (cents := _CENTS.fullmatch(text)):
        return ""
    if text[0] in ".,":
        return start.rstrip(".,") + text
    # A raised number after any other is a footnote, or a power.
    is_price = whole["sign"] or cents["sign"] or _CURRENCY.fullmatch(following)
    if not (is_price or _NAMES_A_PRICE.search(element.path + element.key)):
        return ""
    if start[-1] in ".,":
        return start + text
    mark = _decimal_mark(whole["digits"], whole["sign"] or cents["sign"] or following)
    return start + mark + text if _is_set_as_cents(element) else ""


def _is_set_as_cents(element: Element) -> bool:
    innermost = element.path.rpartition("/")[2]
    is_small = any(step.partition(".")[0] in {"sup", "small"} for step in element.path.split("/")[-2:])
    return is_small or bool(_NAMES_CENTS.search(innermost))


def _decimal_mark(digits: str, sign: str) -> str:
    """Never the mark that the amount has between its thousands."""
    if "." in digits or "," in digits:
        return "," if "." in digits else "."
    return "," if sign.strip() in {"R$", "€"} else "."


def _says_something(text: str) -> bool:
    """Bare punctuation does not; a tick or a row of stars does."""
    return has_content(text) or any("\u2600" <= character <= "\u27bf" for character in text)
