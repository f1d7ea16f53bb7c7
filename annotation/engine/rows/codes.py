"""Codes such as `A6`, `CX-5` and `555-0134`. They are several tokens, so a model may tag only a part."""

import re
from collections.abc import Sequence

from labelwright.files.ads.types import Span
from labelwright.values import units
from labelwright.values.quantities import read_quantity

# Latin, Greek and Cyrillic. Where a script has no spaces, a letter beside a number tells nothing.
_LETTER = "[A-Za-zÀ-ÖØ-öø-ɏΑ-ӿ]"
# More letters are likelier a word that lost its space, as in `garage2 beds`.
_FEW = f"(?<!{_LETTER}){_LETTER}{{1,3}}(?!{_LETTER})"
_CODE = re.compile(rf"(?:{_FEW}-?)?[0-9]+(?:{_FEW}[0-9]+)*(?:{_FEW})?")
_WORD = re.compile(f"{_LETTER}+")
# Letters that follow a number are that one's, as in `2bd1ba`.
_LETTERS_BEFORE = re.compile(rf"(?<![^\W_])({_LETTER}{{1,3}}|{_LETTER}-)\Z")
# After a short number they say what it counts, as in `3br`.
_LETTERS_AFTER = re.compile(rf"[0-9]{{3,}}{_LETTER}{{1,2}}(?![^\W_])")
_AREA_CODE = r"\(?\d{2,3}\)?[ ./-]{0,2}"
# With no area code, `1200-1500` is a range.
_PHONE = re.compile(rf"(?<![\w$,])(?:{_AREA_CODE}\d{{3,5}}|\d{{3}})[ .-]\d{{4}}(?!\d)")
_EDGE_OF_A_CODE = re.compile(r"(?<=[^\W_]|-)[^\W_]|(?<=[^\W_])-|(?<=\d)[ ./)]+\d|(?<=[\d)][ ./])\d")
_REACH = 16


def may_be_cut(text: str, start: int, end: int) -> bool:
    """A quick look at both edges, which rules out most spans."""
    return bool(_EDGE_OF_A_CODE.match(text, start) or _EDGE_OF_A_CODE.match(text, end))


def whole_text(text: str, start: int, end: int) -> tuple[int, int]:
    """With the rest of a code in which it starts or ends."""
    first, last = start, end
    for code in _CODE.finditer(text, max(start - _REACH, 0), end + _REACH):
        # In `2008Kia`, the three letters are likelier a word.
        if code.start() < start < code.end() and not _is_word(text[start : start + 3]):
            first = code.start()
        if code.start() < end < code.end():
            last = code.end()
    if last == end and text[start:end].isdecimal() and (word := _WORD.match(text, end)):
        last = word.end()  # `4Runner`
    return first, last


def around_number(text: str, start: int, end: int, *, may_be_phone: bool) -> str:
    """The code that a number is only part of, or "". `text[start:end]` takes in its currency and unit."""
    if not text[start].isdecimal():
        return ""
    if before := _LETTERS_BEFORE.search(text, max(start - 3, 0), start):
        is_understood = before[0] in "xX" or units.is_currency(units.unit_named(before[0]))
        return "" if is_understood else text[before.start() : end]
    if not text[start:end].isdecimal():
        return ""
    if after := _LETTERS_AFTER.match(text, start):
        return "" if read_quantity(after[0]) else after[0]
    if may_be_phone and 2 <= end - start <= 5:
        for phone in _PHONE.finditer(text, max(start - _REACH, 0), end + _REACH):
            if phone.start() <= start and end <= phone.end():
                return phone[0]
    return ""


def touches_metadata(start: int, end: int, spans: Sequence[Span]) -> bool:
    return any(span.meta and (span.start == end or span.end == start) for span in spans)


def _is_word(three: str) -> bool:
    return len(three) == 3 and three.isalpha()
