"""Gives a file's rows their numbers: a known row's own, or the next."""

from array import array
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from labelwright.imports import numbers
from labelwright.later_files import digests

_DIGESTS_A_BLOCK = 100_000


class Numbering:
    """For one file and one source."""

    def __init__(self, last_number: int) -> None:
        self.first_new, self.last_number = last_number + 1, last_number
        self.numbers, self.lines = array("i"), array("i")
        self._new_digests = bytearray()

    def take(self, packed: bytes, known: np.ndarray, lines: Iterable[int]) -> Sequence[int]:
        """The numbers of the file's next rows, given their digests, and 0 in `known` for each new one."""
        found, is_new = known.astype(np.int64), known == 0
        count = int(is_new.sum())
        found[is_new] = np.arange(1, count + 1) + self.last_number
        self.last_number += count
        self._new_digests += digests.as_array(packed)[is_new].tobytes()
        taken: list[int] = found.tolist()
        self.numbers.extend(taken)
        self.lines.extend(lines)
        return taken

    def new_digests(self) -> Iterator[tuple[int, bytes]]:
        return in_blocks(self.first_new, self._new_digests)


class SameRows:
    """Finds a file's rows by their digests. The nth of its equal rows is the nth such row of the source."""

    def __init__(self, known: bytes) -> None:
        """`known` has the digest of each row of the source, in the order of their numbers."""
        values = digests.as_array(known)
        self._order = np.argsort(values, kind="stable")
        self._sorted = values[self._order]
        # At the first of each run of equal digests, how many of them the file has had.
        self._seen = np.zeros(len(values), np.int32)

    def find(self, packed: bytes) -> np.ndarray:
        """The numbers of the file's next rows, or 0."""
        values = digests.as_array(packed)
        found = np.zeros(len(values), np.int64)
        firsts, ends = self._sorted.searchsorted(values), self._sorted.searchsorted(values, "right")
        for place in np.flatnonzero(firsts < ends).tolist():
            first = firsts[place]
            if (at := first + self._seen[first]) < ends[place]:
                self._seen[first] += 1
                found[place] = self._order[at] + 1
        return found


def in_blocks(first: int, packed: bytes | bytearray) -> Iterator[tuple[int, bytes]]:
    """Digests as they are stored, each block with the number of its first row."""
    size = _DIGESTS_A_BLOCK * digests.BYTES
    for at in range(0, len(packed), size):
        yield first + at // digests.BYTES, bytes(packed[at : at + size])


def as_array(packed: bytes | memoryview) -> np.ndarray:
    """As `numbers.unpack`, and quick enough to run under a lock."""
    return np.frombuffer(numbers.differences(packed), np.int32).cumsum(dtype=np.int32)


def bounds(there: np.ndarray) -> bytes:
    """Packed: the start and stop of each range of the numbers that are there."""
    return numbers.pack((np.flatnonzero(np.diff(there, append=False)) + 1).tolist())
