"""Cuts text into tokens that keep their offsets, counted in code points.

A token is a run of letters, a run of digits, one character of a script written without spaces, or
one other sign. Combining marks, emoji sequences and flags stay whole. White space is no token.
Words that lost the space between them, as in `garagemVendo`, are parted; `iPhone` and `McCoy` are not.
An HTML entity counts as the character that it stands for, and invisible marks are no part of a word.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from labelwright.values.text import ENTITY, INVISIBLE, unescaped

_UNKNOWN, _SPACE, _LETTER, _CAPITAL, _DIGIT, _SINGLE, _MARK, _FLAG_HALF = range(8)
_JOINER = 0x200D
_LINE_BREAKS = "\n\r\u2028\u2029"
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)
_TOKENS_IN_CACHE = 4000
# A mark, and so part of the token before it. It pads what an entity stands for to the length of the entity.
_PADDING = "\u2060"
_UNSPACED_SCRIPTS = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
# Filled as characters are met: classifying all of Unicode would add a second to every start.
_CLASSES = np.zeros(0x110000, np.uint8)


class Token(NamedTuple):
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class TokenizedTexts:
    """The tokens of many texts, end to end. Offsets are within each token's own text."""

    words: list[str]  # Each distinct token, as written.
    word_ids: np.ndarray  # (tokens,) places in `words`
    starts: np.ndarray  # (tokens,)
    ends: np.ndarray  # (tokens,)
    opens_line: np.ndarray  # (tokens,) true after a line break and for a text's first token
    lengths: np.ndarray  # (texts,) tokens in each

    def part(self, tokens: np.ndarray, lengths: np.ndarray) -> "TokenizedTexts":
        """These tokens as texts of these lengths, with only their own words."""
        kept, word_ids = np.unique(self.word_ids[tokens], return_inverse=True)
        starts, ends, opens_line = self.starts[tokens], self.ends[tokens], self.opens_line[tokens]
        return TokenizedTexts(
            [self.words[word] for word in kept.tolist()], word_ids, starts, ends, opens_line, lengths
        )


def tokenize(text: str) -> list[Token]:
    starts, ends = _boundaries(_code_points(_without_entities(text)))
    return [Token(text[a:b], a, b) for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]


def tokenize_all(texts: Sequence[str]) -> TokenizedTexts:
    """The same tokens as `tokenize` gives for each text, several times faster."""
    joined = _without_entities("\n".join(texts))
    points = _code_points(joined)
    starts, ends = _boundaries(points)
    origins = np.cumsum([0, *(len(text) + 1 for text in texts)])
    lengths = np.diff(np.searchsorted(starts, origins))
    opens_line = np.zeros(len(starts) + 1, bool)
    opens_line[0] = True
    for mark in filter(joined.__contains__, _LINE_BREAKS):
        opens_line[np.searchsorted(starts, np.flatnonzero(points == ord(mark)))] = True
    words, word_ids = _distinct_words(joined, _hashes(points, starts, ends), starts, ends)
    shift = np.repeat(origins[:-1], lengths)
    return TokenizedTexts(words, word_ids, starts - shift, ends - shift, opens_line[:-1], lengths)


def shape(word: str) -> str:
    """`Xx` for `Ford`, `9` for `2009`: each run of capitals, small letters or digits as one sign."""
    signs: list[str] = []
    for c in word:
        sign = "X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdecimal() else c
        if not signs or (signs[-1] != sign and not unicodedata.category(c).startswith("M")):
            signs.append(sign)
    return "".join(signs)


def _without_entities(text: str) -> str:
    if "&" not in text:
        return text
    return ENTITY.sub(lambda entity: unescaped(entity[0]).ljust(len(entity[0]), _PADDING), text)


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _hashes(points: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """A 64-bit polynomial hash of each token, from prefix sums as in Rabin-Karp."""
    blocks = [slice(first, first + _TOKENS_IN_CACHE) for first in range(0, len(starts), _TOKENS_IN_CACHE)]
    longest = max((ends[block][-1] - starts[block][0] for block in blocks), default=0)
    powers, sums = np.cumprod(np.full(longest, _HASH_BASE)), np.zeros(longest + 1, np.uint64)
    hashes = np.empty(len(starts), np.uint64)
    for block in blocks:
        origin, end = starts[block][0], ends[block][-1]
        np.cumsum(points[origin:end] * powers[: end - origin], out=sums[1 : end - origin + 1])
        firsts, lasts = starts[block] - origin, ends[block] - origin
        hashes[block] = (sums.take(lasts) - sums.take(firsts)) * powers.take(longest - 1 - firsts)
    return hashes


def _distinct_words(
    text: str, hashes: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """In the order in which they first come. A string for every token would take most of the time."""
    tokens, bits = np.arange(len(hashes)), min(len(hashes).bit_length() + 1, 20)
    slots, table = (hashes >> np.uint64(64 - bits)).astype(np.intp), np.full(1 << bits, len(hashes))
    np.minimum.at(table, slots, tokens)
    firsts = table.take(slots)
    # A token whose slot another word has taken is spelt out by itself.
    firsts = np.where(hashes.take(firsts) == hashes, firsts, tokens)
    spelt = np.flatnonzero(firsts == tokens)
    edges = zip(starts[spelt].tolist(), ends[spelt].tolist(), strict=True)
    places: dict[str, int] = defaultdict(count().__next__)
    word_ids = np.empty_like(tokens)
    word_ids[spelt] = [places[text[a:b].replace(_PADDING, "").replace("\xad", "")] for a, b in edges]
    return list(places), word_ids.take(firsts)


def _boundaries(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    classes = _classes(points)
    marks = np.flatnonzero(classes == _MARK)
    bases = _before_each_run(marks)
    classes[marks] = np.where(bases < 0, _SPACE, classes[bases])
    capitals = np.flatnonzero(classes == _CAPITAL)
    late = capitals[capitals > 1]
    run_together = late[(classes[late - 1] == _LETTER) & (classes[late - 2] == _LETTER)]
    classes[capitals] = _LETTER
    continues = np.zeros(len(points) + 1, bool)
    continues[1:-1] = (classes[1:] == classes[:-1]) & ((classes[1:] == _LETTER) | (classes[1:] == _DIGIT))
    continues[run_together] = False
    continues[marks] = True
    joined = np.flatnonzero(points[:-1] == _JOINER) + 1
    continues[joined[(classes[joined] == _SINGLE) & (classes[joined - 1] == _SINGLE)]] = True
    halves = np.flatnonzero(classes == _FLAG_HALF)
    continues[halves[(halves - _before_each_run(halves)) % 2 == 0]] = True
    inked = classes != _SPACE
    return np.flatnonzero(inked & ~continues[:-1]), np.flatnonzero(inked & ~continues[1:]) + 1


def _before_each_run(places: np.ndarray) -> np.ndarray:
    """For each of the sorted places, the place just before its run of neighbours."""
    opens = np.diff(places, prepend=-2) > 1
    return np.maximum.accumulate(np.where(opens, places - 1, -1))


def _classes(points: np.ndarray) -> np.ndarray:
    classes = _CLASSES[points]
    if classes.all():
        return classes
    for point in np.flatnonzero(np.bincount(points[classes == _UNKNOWN])).tolist():
        _CLASSES[point] = _classify(chr(point))
    return _CLASSES[points]


def _classify(character: str) -> int:
    category = unicodedata.category(character)
    if character in {_PADDING, "\xad"}:
        return _MARK
    if character.isspace() or INVISIBLE.match(character) or category == "Cc":
        return _SPACE
    if category[0] == "M" or category == "Cf" or "\U0001f3fb" <= character <= "\U0001f3ff":
        return _MARK
    if character.isdecimal():
        return _DIGIT
    if character.isalnum() and not unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
        return _CAPITAL if character.isupper() else _LETTER
    return _FLAG_HALF if "\U0001f1e6" <= character <= "\U0001f1ff" else _SINGLE
