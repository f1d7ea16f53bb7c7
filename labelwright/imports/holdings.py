"""Which rows are there, and where each came from."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from labelwright.imports import matching
from labelwright.imports.models import File, Holding, Source
from labelwright.later_files import digests, versions

_Packed = tuple[tuple[bytes, bytes], ...]


def recount(source: Source) -> None:
    """After a file has come or gone. It writes one database row, however many rows the file holds."""
    is_there = Places(source).holders >= 0
    source.bounds, source.size = matching.bounds(is_there), int(is_there.sum())
    source.save(update_fields=["bounds", "size"])


def there(source: Source) -> np.ndarray:
    """By number, whether the row is there."""
    edges, bounds = np.zeros(source.last_number + 2, np.int8), matching.as_array(source.bounds)
    edges[bounds[::2]], edges[bounds[1::2]] = 1, -1
    return edges.cumsum(dtype=np.int8)[:-1].astype(bool)


def count_known(holding: Holding) -> int:
    """How many of its rows other present files hold, besides the one that its file replaces."""
    others = holding.source.present_holdings().exclude(file=holding.file.replaces_id)
    own = matching.as_array(holding.packed_numbers)
    held = np.zeros(max(holding.source.last_number, own.max(initial=0)) + 1, bool)
    for packed in others.values_list("packed_numbers", flat=True).iterator(20):
        held[matching.as_array(packed)] = True
    return int(held[own].sum())


def ids_of(source: Source) -> np.ndarray:
    """By number, the id of its row."""
    changed = (
        source.holdings.filter(is_later=True).order_by("pk").values_list("packed_versions", "packed_ids")
    )
    return _ids(tuple((bytes(own), bytes(ids)) for own, ids in changed), source.last_number)


@lru_cache(maxsize=2)
def _ids(changed: _Packed, last_number: int) -> np.ndarray:
    ids = np.arange(last_number + 1, dtype=np.int32)
    for own, first in ((matching.as_array(a), matching.as_array(b)) for a, b in changed):
        ids[own[own <= last_number]] = first[own <= last_number]
    return ids


def digests_of(source: Source, numbers: np.ndarray) -> np.ndarray:
    """Of these rows' identities. Only the blocks that hold them are read."""
    stored = source.digests.filter(columns="", start__lte=numbers.max(initial=0))
    starts = np.array(sorted(stored.values_list("start", flat=True)), int)
    blocks = starts[starts.searchsorted(numbers, "right") - 1]
    found = np.zeros(len(numbers), np.uint64)
    for start, content in stored.filter(start__in=set(blocks.tolist())).values_list("start", "content"):
        found[blocks == start] = digests.as_array(bytes(content))[numbers[blocks == start] - start]
    return found


def in_spans(source: Source, length: int) -> list[tuple[int, int, list[object]]]:
    """For each span of so many numbers that has rows: its start, their count, and whatever decides them."""
    present = list(source.present_holdings().only("source", "file", "series", "mode", "packed_numbers"))
    files, counted = defaultdict(list), counting(present)
    for holding in present:
        for start in _spans(bytes(holding.packed_numbers), length):
            files[start].append([holding.file_id, holding in counted])
    is_there = there(source)
    spans = ((start, is_there[start : start + length]) for start in range(0, len(is_there), length))
    return [
        (start, int(own.sum()), [zlib.crc32(np.flatnonzero(own).tobytes()), files[start]])
        for start, own in spans
        if own.any()
    ]


@lru_cache(maxsize=200)
def _spans(packed: bytes, length: int) -> list[int]:
    starts: list[int] = (np.flatnonzero(np.bincount(matching.as_array(packed) // length)) * length).tolist()
    return starts


def counting(holdings: Sequence[Holding]) -> list[Holding]:
    """Of those that are present, the ones that no later file has replaced."""
    return [
        holdings[place] for place in versions.counting([(each.series, each.replaces) for each in holdings])
    ]


class Places:
    """For each row that is there, the oldest present file that holds it, and its line in that file."""

    def __init__(self, source: Source) -> None:
        present = source.present_holdings().select_related("file").defer("file__problems", "file__comparison")
        self.holdings, self.ids = counting(list(present)), ids_of(source)
        packed = tuple((bytes(each.packed_numbers), bytes(each.packed_lines)) for each in self.holdings)
        #: By number, the place among `holdings`, or -1.
        self.holders, self._lines = _holders_and_lines(packed, self.ids.tobytes())

    def get(self, number: int) -> tuple[File, int] | None:
        if number >= len(self.holders) or (place := self.holders[number]) < 0:
            return None
        return self.holdings[place].file, int(self._lines[number])


@lru_cache(maxsize=2)
def _holders_and_lines(packed: _Packed, packed_ids: bytes) -> tuple[np.ndarray, np.ndarray]:
    """By row number. Remembered, so that one changed row does not pay for a million."""
    ids = np.frombuffer(packed_ids, np.int32)
    held, line_at = [], np.zeros(len(ids), np.int32)
    for own, lines in reversed(packed):
        all_held = matching.as_array(own)
        # A file may have come since the source was loaded.
        known = all_held < len(ids)
        held.append(versions.Held(all_held[known]))
        line_at[all_held[known]] = matching.as_array(lines)[known]
    return versions.holders(held[::-1], ids), line_at
