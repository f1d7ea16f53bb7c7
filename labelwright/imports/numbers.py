"""Row numbers, stored compactly, and the condition that picks them in a query."""

import zlib
from array import array
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from operator import sub

from django.db.models import BinaryField, F, Func, Q, Value
from django.db.models.lookups import Exact, Range

_MOST_RANGES_IN_A_QUERY = 12


def pack(numbers: Iterable[int]) -> bytes:
    """As differences, so that a million consecutive numbers take 4 kB."""
    values = array("i", numbers)
    return zlib.compress(array("i", map(sub, values, chain([0], values))).tobytes())


def differences(packed: bytes | memoryview) -> "array[int]":
    return array("i", zlib.decompress(packed) if packed else b"")


def unpack(packed: bytes | memoryview) -> "array[int]":
    return array("i", accumulate(differences(packed)))


@lru_cache(maxsize=4)
def remembered(packed: bytes) -> Sequence[int]:
    """As `unpack`, which takes longer over a million numbers than a page may."""
    return unpack(packed)


def ranges(packed_bounds: bytes | memoryview) -> list[range]:
    bounds = unpack(packed_bounds)
    return list(map(range, bounds[::2], bounds[1::2]))


@lru_cache(maxsize=16)
def _mask(packed_bounds: bytes) -> bytes:
    """A byte for each number from 1, which is 1 if the number is in a range."""
    mask = bytearray()
    for each in ranges(packed_bounds):
        mask += bytes(each.start - 1 - len(mask)) + b"\1" * len(each)
    return bytes(mask)


def condition(field: str, packed_bounds: bytes) -> Q:
    if len(differences(packed_bounds)) > 2 * _MOST_RANGES_IN_A_QUERY:
        byte = Func(Value(_mask(packed_bounds)), F(field), 1, function="SUBSTR", output_field=BinaryField())
        return Q(Exact(byte, b"\1"))
    found = Q(pk__in=[])
    for each in ranges(packed_bounds):
        # Without the sum, SQLite takes a range to be selective, and walks all of it for any query.
        found |= Q(Range(F(field) + 0, (each.start, each.stop - 1)))
    return found
