"""What the vocabulary says of a name, against the kind, the sizes and the words of a column's values."""

import math
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from labelwright.learning.names.kinds import Kind
from labelwright.learning.names.name import Name
from labelwright.learning.names.vocabulary import Range, Vocabulary
from labelwright.values import loose
from labelwright.values.text import fold

# The model cannot work out check digits or degrees, so these outweigh it.
_DECISIVE = {"isbn", "issn", "barcode", "card", "iban", "cpf", "cnpj", "vin", "latitude", "longitude"}
_PLAIN_NAMES = {
    "text": ("name", "title", "category"),
    "prose": ("description",),
    "count": ("number", "count"),
    "number": ("value",),
    "code": ("code", "id"),
}
_NUMERIC = ("count", "number", "money", "sequence", "year")
_IDENTIFIERS = {"id", "number", "code", "reference", "sku"}
_CLASSES = {
    "type",
    "status",
    "category",
    "method",
    "department",
    "level",
    "channel",
    "segment",
    "region",
    "class",
}
_VARIED = 0.9
_DECADES = 6
"""The powers of ten that numbers of any sort spread over."""


def fits(kinds: Iterable[str], kind: Kind) -> bool:
    return not kinds or not kind.possible.isdisjoint(kinds)


def names_of_kind(kind: Kind, vocabulary: Vocabulary) -> Sequence[str]:
    return vocabulary.of_kind.get(kind.name, ()) if kind.telling else _PLAIN_NAMES.get(kind.name, ("value",))


def examples_of(name: Name, vocabulary: Vocabulary) -> str:
    return vocabulary.examples.get(name.meaning) or vocabulary.examples.get(name.head, "")


def is_unique(cells: Sequence[str]) -> bool:
    return len(set(cells)) > _VARIED * len(cells)


def features(
    cells: Sequence[str], kind: Kind, names: Sequence[Name], vocabulary: Vocabulary, *, is_key: bool
) -> dict[str, list[float]]:
    """`is_key` says that this is the table's first column of words."""
    distinct = {fold(cell) for cell in cells}
    numbers = [n for cell in cells[:60] if kind.name in _NUMERIC and (n := loose.number(cell)) is not None]
    ranges = [vocabulary.ranges.get(name.meaning) or vocabulary.ranges.get(name.head) for name in names]
    sizes = {each: _size_fit(numbers, each) for each in set(ranges) if each and numbers}
    decimals = {each: _decimals_fit(cells, numbers, each) for each in sizes}
    are_few = len(cells) > 5 and len(distinct) <= len(cells) ** 0.7
    holds_names = is_key and kind.name == "text" and is_unique(cells)
    as_identifier = _identifier_fit(cells, numbers, kind)
    return {
        "kind": [(1 + 2 * (kind.name in _DECISIVE)) * kind.telling * (kind.name in n.kinds) for n in names],
        "other_kind": [-float(not fits(name.kinds, kind)) for name in names],
        "sizes": [sizes.get(each, 0.0) if each else 0.0 for each in ranges],
        "decimals": [decimals.get(each, 0.0) if each else 0.0 for each in ranges],
        "examples": [_shared(distinct, examples_of(name, vocabulary)) for name in names],
        "is_value": [-float(fold(name.label) in distinct) for name in names],
        "identifier": [as_identifier * (name.head in _IDENTIFIERS) for name in names],
        "variety": [(are_few - is_unique(cells)) * float(name.head in _CLASSES) for name in names],
        "first_words": [float(holds_names and name.head in ("name", "title")) for name in names],
    }


def _size(number: float | np.ndarray) -> np.ndarray:
    return np.log10(np.abs(number) + 0.3)


def _size_fit(numbers: Sequence[float], usual: Range) -> float:
    """The log-odds of these sizes under the name's range, against any sizes at all."""
    low, high, sizes = (
        _size(max(usual.least, 0)),
        _size(max(usual.most, -usual.least)),
        _size(np.array(numbers)),
    )
    outside = np.maximum(low - sizes, 0) + np.maximum(sizes - high, 0)
    odds = math.log2(_DECADES / min(high - low + 0.5, _DECADES)) - 6 * float(outside.mean())
    return max(odds - 2 * (usual.least > 0 > min(numbers)), -3)


def _decimals_fit(cells: Sequence[str], numbers: Sequence[float], usual: Range) -> float:
    if any(number % 1 for number in numbers) or any(cell.endswith((".00", ",00")) for cell in cells):
        return 0.0 if usual.has_decimals else -1.0
    return -0.5 * usual.has_decimals


def _identifier_fit(cells: Sequence[str], numbers: Sequence[float], kind: Kind) -> float:
    """Numbers that identify are of one length, and no rounder than chance would have them."""
    if kind.name in ("sequence", "uuid") or (kind.name in ("code", "") and any(map(str.isdigit, cells[0]))):
        return 1.0
    if kind.name != "count" or not numbers:
        return 0.0
    are_round = sum(number % 10 == 0 for number in numbers) > len(numbers) / 2
    return -1.0 if are_round else float(len({len(cell) for cell in cells}) == 1 and len(cells[0]) > 3)


@cache
def _example_set(examples: str) -> frozenset[str]:
    return frozenset(fold(examples).split(", ")) - {""}


def _shared(distinct: set[str], examples: str) -> float:
    usual = _example_set(examples)
    return math.sqrt(len(distinct & usual) / min(len(distinct), len(usual))) if usual else 0.0
