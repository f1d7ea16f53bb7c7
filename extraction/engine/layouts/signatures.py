"""A few cheap traits of each element, as numbers. Every element of a run passes here, so it is all arrays.

Stored layouts hold these numbers: a change to them is a new layout format.
"""

import re
import zlib
from collections.abc import Sequence

import numpy as np

from labelwright.files.records import Element

TRAITS = 12
PATH, DIGITS = 0, TRAITS - 1
TRAIT_SHIFT = 20
"""A code is its trait's number, shifted by this many bits, plus a hash."""

_LONGEST = 100
_KNOWN = 0x2100  # Alphabets, punctuation and currency signs lie below; the rest counts as lower case.
_END, _SPACE, _DIGIT, _UPPER, _LOWER, _MONEY = range(6)
_MARKS = ".,:/-(%"
_INDEX = re.compile(r"\[\d+\]")


def _kind(character: str) -> int:
    if character.isalpha():
        return _UPPER if character.isupper() else _LOWER
    if character.isdigit():
        return _DIGIT
    if character.isspace():
        return _SPACE
    if character in "$£€¥₹":
        return _MONEY
    return _END if character == "\0" else _MONEY + 2 + _MARKS.find(character)


def _scatter(numbers: np.ndarray) -> np.ndarray:
    mixed = (numbers.astype(np.uint32) + 1) * np.uint32(0x9E3779B1)
    mixed ^= mixed >> 15
    return mixed * np.uint32(0x85EBCA6B)


_KINDS = np.array([*(_kind(chr(point)) for point in range(_KNOWN)), _LOWER], np.uint8)
_FOLDED = np.array([ord(chr(point).lower()[0]) for point in range(_KNOWN)], np.uint32)
_FOLDED[_KINDS[:-1] == _DIGIT] = ord("9")
_STEPS = _scatter(np.arange(256)) * (np.arange(256) // 16 != np.arange(256) % 16)


def signatures(elements: Sequence[Element]) -> np.ndarray:
    """(elements, TRAITS) codes. Elements that hold the same field of a site share many."""
    if not elements:
        return np.zeros((0, TRAITS), np.int32)
    paths = [element.path for element in elements]
    hashes = {p: zlib.crc32(_INDEX.sub("", p).encode(errors="replace")) for p in set(paths)}
    traits = [
        np.fromiter(map(hashes.__getitem__, paths), np.uint32, len(paths)),
        *_text_traits([element.text[:_LONGEST] for element in elements]),
    ]
    return _coded(np.stack(traits, axis=1))


def _coded(traits: np.ndarray) -> np.ndarray:
    codes = _scatter(traits) >> (32 - TRAIT_SHIFT)
    return codes.astype(np.int32) + (np.arange(TRAITS, dtype=np.int32) << TRAIT_SHIFT)


NO_DIGITS = _coded(np.zeros(TRAITS))[DIGITS]


def _text_traits(texts: list[str]) -> list[np.ndarray]:
    """The texts lie end to end, and a stretch's hash is the difference of two running sums."""
    lengths = np.fromiter(map(len, texts), np.intp, len(texts))
    ends = np.cumsum(lengths + 1) - 1
    starts = ends - lengths
    points = np.frombuffer(("\0".join(texts) + "\0").encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _KINDS.take(points, mode="clip")
    letters = _running(_scatter(np.where(points < _KNOWN, _FOLDED.take(points, mode="clip"), points)))
    shapes = _running(_STEPS.take(np.roll(kinds, 1) * 16 + kinds))
    digits = _running(kinds == _DIGIT)
    gaps = np.concatenate([[-1], np.flatnonzero(kinds <= _SPACE)])
    first_gap, last_gap = np.searchsorted(gaps, starts), np.searchsorted(gaps, ends)
    first_end, last_start = gaps[first_gap], gaps[last_gap - 1] + 1
    return [
        letters[ends] - letters[starts],
        letters[first_end] - letters[starts],
        letters[ends] - letters[last_start],
        letters[np.minimum(starts + 2, ends)] - letters[starts],
        letters[ends] - letters[np.maximum(ends - 3, starts)],
        shapes[ends] - shapes[starts],
        shapes[first_end] - shapes[starts],
        np.bitwise_or.reduceat(np.uint16(1) << kinds, starts),
        np.minimum(last_gap - first_gap, 6).astype(np.uint32),
        np.frexp(lengths * lengths)[1].astype(np.uint32),
        np.minimum(digits[ends] - digits[starts], 14),
    ]


def _running(values: np.ndarray) -> np.ndarray:
    sums = np.zeros(len(values) + 1, np.uint32)
    np.cumsum(values, dtype=np.uint32, out=sums[1:])
    return sums
