"""Finds the words that a site puts before every value of a field, such as "Our Price:" or "by"."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from extraction.engine.crf.templates import name_words
from labelwright.values.dates import is_month
from labelwright.values.units import is_currency, unit_named

_SHARE = 0.8
_MOST_WORDS = 5
_COLONS = (":", "：")
# A word with no digit, and the colon or space after it.
_WORD = re.compile(r"\s*(?:[^\W\d_][^\s\d:：$£€¥₹]*)?(?:\s*[:：](?!//)\s*|\s+)")
_TO_A_COLON = re.compile(r"[^\d:：]{0,40}[:：](?!//)\s*(?=\S)")
_AMOUNT_IN_BRACKETS = re.compile(r"\(\s*(?:[A-Z]{0,2}[$£€¥₹] ?[\d.,]+|[\d.,]+[.,]\d\d)\s*\)")
_YEAR_OR_CODE = re.compile(r"\b(?:1[5-9]|20)\d\d\b|(?:\d[ -]?){8}")
_BOUNDS = {
    "under",
    "over",
    "below",
    "above",
    "than",
    "minus",
    "up",
    "from",
    "ate",
    "até",
    "menos",
    "acima",
    "partir",
}
_INTRODUCES = re.compile(r"\b(?:by|por|von|par|door)\s*$", re.IGNORECASE)


def shared_opening(texts: Sequence[str]) -> str:
    """The words that open nearly all the texts, before the part that varies.

    They may be the value's own ("Gift of"): only the column that it goes to can tell.
    """
    distinct = list(dict.fromkeys(texts))[:50]
    to_colons = Counter(found[0] for text in distinct if (found := _TO_A_COLON.match(text)))
    for opening, count in to_colons.most_common(1):
        if count >= _SHARE * len(distinct):
            return opening
    if len(distinct) < 2:
        return ""
    openings = Counter(opening for text in distinct for opening in _openings(text))
    return max((o for o, count in openings.items() if count >= _SHARE * len(distinct)), key=len, default="")


def _openings(text: str) -> list[str]:
    found: list[str] = []
    end = 0
    while len(found) < _MOST_WORDS and (word := _WORD.match(text, end)) and word.end() < len(text):
        end = word.end()
        found.append(text[:end])
    return found


def as_name(caption: str) -> str:
    return caption.strip().rstrip("".join(_COLONS)).strip()


def is_likely_caption(opening: str, text: str) -> bool:
    """A guess for when the text's column is not yet known."""
    rest = text.removeprefix(opening)
    return bool(rest and (ends_in_colon(opening) or _INTRODUCES.search(opening) or not rest[0].isalpha()))


def ends_in_colon(text: str) -> bool:
    return text.rstrip().endswith(_COLONS)


@dataclass(frozen=True)
class ColumnStyle:
    """How the values of a target column are written, which tells a caption from a value's first words."""

    name: frozenset[str]
    cells: frozenset[str]
    numeric: bool
    """Whether its values do not start with a letter."""

    @classmethod
    def of(cls, name: str, typed: bool, cells: Sequence[str]) -> "ColumnStyle":
        filled = frozenset(cell.strip().casefold() for cell in cells) - {""}
        numeric = typed or sum(cell[0].isalpha() for cell in filled) < (1 - _SHARE) * len(filled)
        return cls(frozenset(name_words(name)), filled, numeric)

    def caption_in(self, opening: str, samples: Sequence[str], *, is_named: bool) -> str:
        """The longest start of a slot's shared opening that is no part of this column's values.

        A field that `is_named` by its key needs no caption, so the "Re: " of its subjects is theirs.
        """
        for start in [opening, *reversed(_openings(opening))] if opening else []:
            rests = [text.removeprefix(start) for text in samples if text.startswith(start)]
            if rests and self._is_caption(start, rests, is_named):
                return start
        return ""

    def drops_brackets(self, samples: Sequence[str]) -> bool:
        """Whether the site puts every value in brackets, and the column puts none. (12.50) is negative."""
        if any(_AMOUNT_IN_BRACKETS.fullmatch(text) for text in samples):
            return False
        return bool(samples) and all(map(_in_brackets, samples)) and not any(map(_in_brackets, self.cells))

    def _is_caption(self, start: str, rests: list[str], is_named: bool) -> bool:
        folded, words = start.lstrip().casefold(), name_words(start)
        if any(cell.startswith(folded) for cell in self.cells):
            return False
        known = 2 * sum(rest.casefold() in self.cells for rest in rests) > len(rests)
        if known or not words or _INTRODUCES.search(as_name(start)):
            return True
        if ends_in_colon(start):
            # Where values have colons of their own, it may be a series: "Star Wars: …".
            own_colons = 20 * sum(":" in cell and "://" not in cell for cell in self.cells) > len(self.cells)
            return self.numeric or self.names(start) or (len(rests) > 1 and not own_colons and not is_named)
        if all(any(map(str.isdigit, rest[:4])) for rest in rests):
            # "Published 1999", but not "Apollo 11" or "Room 1", nor a month that all the dates share.
            stands_alone = all(_YEAR_OR_CODE.search(rest) for rest in rests)
            if self.names(start) and (stands_alone or not is_named):
                return True
            return self.numeric and not is_month(start.split()[-1]) and not _changes_a_number(start)
        if set(words) == self.name and not is_named:
            return True
        return start.islower() and all(rest[:1].isupper() for rest in rests)

    def names(self, caption: str) -> bool:
        """Whether it shares a word's stem with the column's name: "Published" and publication_date."""
        return any(word[:5] == own[:5] for word in name_words(caption) for own in self.name)


def _changes_a_number(opening: str) -> bool:
    """As "Under" does, or a currency's code."""
    words = opening.split()
    return not _BOUNDS.isdisjoint(map(str.lower, words)) or is_currency(unit_named(words[-1]))


def _in_brackets(text: str) -> bool:
    return text[:1] + text[-1:] in ("()", "[]") and text.count(text[0]) == 1


def cleaned(text: str, caption: str, brackets: bool, style: ColumnStyle) -> str:
    """The value in an element's text. `caption` is its slot's; one that names the column goes too."""
    if caption and text.startswith(caption):
        text = text[len(caption) :]
    elif ":" in text and (found := _TO_A_COLON.match(text)) and set(name_words(found[0])) == style.name:
        text = text[found.end() :]
    text = text.strip()
    return text[1:-1].strip() if brackets and _in_brackets(text) else text
