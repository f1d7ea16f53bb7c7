"""A small summary of a column by which a later one like it is known. It holds hashes, not values."""

import math
import statistics
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from labeling.engine.sampling import Sample
from labelwright.learning.names import text
from labelwright.values import loose
from labelwright.values.text import fold

Fingerprint = dict[str, Any]

FORMAT = 1
_HASHES = 64
_SHAPES = 8


def fingerprint(sample: Sample, column: int) -> Fingerprint:
    """Ready for JSON, and about 2 kB at most."""
    cells = sample.cells(column)
    distinct = {fold(cell) for cell in cells}
    numbers = sorted(n for cell in cells if (n := loose.number(cell)) is not None)
    numeric = len(numbers) > 0.8 * len(cells)
    shapes = Counter(text.shape(cell)[:12] for cell in cells).most_common(_SHAPES)
    return {
        "format": FORMAT,
        "position": column,
        "width": sample.width,
        "values": _smallest_hashes(distinct),
        # Not single letters, such as the X that ends an ISBN.
        "words": _smallest_hashes(word for value in distinct for word in text.words(value) if len(word) > 1),
        "shapes": {shape: round(count / len(cells), 3) for shape, count in shapes},
        "length": round(statistics.fmean(map(len, cells)), 2) if cells else 0,
        "variety": round(len(distinct) / len(cells), 3) if cells else 0,
        "sizes": [_size(numbers[len(numbers) * tenth // 10]) for tenth in (1, 5, 9)] if numeric else [],
    }


def usable(print_: Fingerprint) -> bool:
    return print_.get("format") == FORMAT and bool(print_["values"])


def shared_content(one: Fingerprint, other: Fingerprint) -> float:
    """From 0 to 1: how far two columns hold the same values, or failing that the same words."""
    return max(_overlap(one["values"], other["values"]), 0.8 * _overlap(one["words"], other["words"]))


def contained(one: Fingerprint, other: Fingerprint) -> float:
    """From 0 to 1: how far the values of one column are among the other's. A few count for little."""
    ours, theirs = _comparable(one["values"], other["values"])
    return len(ours & theirs) / max(min(len(ours), len(theirs)), 5)


def shared_form(one: Fingerprint, other: Fingerprint) -> float:
    """From 0 to 1: how far two columns look alike, whatever their values."""
    if bool(one["sizes"]) != bool(other["sizes"]):
        return 0.0
    distance = abs(math.log((one["length"] + 1) / (other["length"] + 1)))
    distance += 0.3 * abs(one["variety"] - other["variety"])
    if one["sizes"]:
        distance += 0.3 * statistics.fmean(
            abs(a - b) for a, b in zip(one["sizes"], other["sizes"], strict=True)
        )
    return _shared_shapes(one["shapes"], other["shapes"]) * math.exp(-distance)


def _shared_shapes(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    common = sum(math.sqrt(share * other.get(shape, 0)) for shape, share in one.items())
    return common / math.sqrt(sum(one.values()) * sum(other.values()))


def _overlap(one: list[int], other: list[int]) -> float:
    ours, theirs = _comparable(one, other)
    return len(ours & theirs) / math.sqrt(max(len(ours) * len(theirs), 1))


def _comparable(one: list[int], other: list[int]) -> tuple[set[int], set[int]]:
    """A full sketch says nothing of hashes above its last, so only those below both ends count."""
    end = min((hashes[-1] for hashes in (one, other) if len(hashes) == _HASHES), default=math.inf)
    return {h for h in one if h <= end}, {h for h in other if h <= end}


def _smallest_hashes(items: Iterable[str]) -> list[int]:
    return sorted({zlib.crc32(item.encode("utf-8", "replace")) for item in items})[:_HASHES]


def _size(number: float) -> float:
    return round(math.asinh(number), 3)
