"""Gives a file's rows their numbers: a known row's own, or the next."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b

import numpy as np

from labelwright.imports import numbers

_DIGEST_BYTES = 8
_DIGESTS_A_BLOCK = 100_000


def digests(identities: Iterable[str]) -> bytes:
    """Among a million rows, two that differ share one with a chance of one in 37 million."""
    return b"".join(
        [
            blake2b(each.encode("utf-8", "surrogatepass"), digest_size=_DIGEST_BYTES).digest()
            for each in identities
        ]
    )


class Numbering:
    """For one file and one source. The nth of a file's equal rows is the nth such row of the source."""

    def __init__(self, known: bytes) -> None:
        """`known` has the digest of each row of the source, in the order of their numbers."""
        values = np.frombuffer(known, "<u8")
        self._order = np.argsort(values, kind="stable")
        self._sorted = values[self._order]
        # At the first of each run of equal digests, how many of them the file has had.
        self._seen = np.zeros(len(values), np.int32)
        self._new_digests = bytearray()
        self.first_new = len(values) + 1
        self.last_number = len(values)
        self.numbers, self.lines = array("i"), array("i")

    def take(self, identities: Iterable[str], lines: Iterable[int]) -> Sequence[int]:
        """The numbers of the file's next rows."""
        packed = digests(identities)
        values = np.frombuffer(packed, "<u8")
        found = np.zeros(len(values), np.int64)
        firsts, ends = self._sorted.searchsorted(values), self._sorted.searchsorted(values, "right")
        for place in np.flatnonzero(firsts < ends).tolist():
            first = firsts[place]
            if (at := first + self._seen[first]) < ends[place]:
                self._seen[first] += 1
                found[place] = self._order[at] + 1
        is_new = found == 0
        count = int(is_new.sum())
        found[is_new] = np.arange(1, count + 1) + self.last_number
        self.last_number += count
        self._new_digests += values[is_new].tobytes()
        taken: list[int] = found.tolist()
        self.numbers.extend(taken)
        self.lines.extend(lines)
        return taken

    def new_digests(self) -> Iterator[tuple[int, bytes]]:
        """In blocks, each with the number of its first row."""
        size = _DIGESTS_A_BLOCK * _DIGEST_BYTES
        for at in range(0, len(self._new_digests), size):
            yield self.first_new + at // _DIGEST_BYTES, bytes(self._new_digests[at : at + size])


def as_array(packed: bytes | memoryview) -> np.ndarray:
    """As `numbers.unpack`, and quick enough to run under a lock."""
    return np.frombuffer(numbers.differences(packed), np.int32).cumsum()


def union(held: Iterable[bytes | memoryview]) -> tuple[bytes, int]:
    """The packed bounds, and the count, of the numbers that are in any of these."""
    present = np.zeros(2, bool)
    for each in map(as_array, held):
        present = np.pad(present, (0, max(0, each.max(initial=0) + 2 - len(present))))
        present[each] = True
    bounds = np.flatnonzero(present[1:] != present[:-1]) + 1
    return numbers.pack(bounds.tolist()), int(present.sum())
