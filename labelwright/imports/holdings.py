"""Which rows are there, and where each came from."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from labelwright.imports import matching
from labelwright.imports.models import File, Holding, Source, State


def recount(source: Source) -> None:
    """After a file has come or gone. It writes one database row, however many rows the file holds."""
    held = source.holdings.filter(file__state=State.PRESENT).values_list("packed_numbers", flat=True)
    source.bounds, source.size = matching.union(held.iterator(20))
    source.save(update_fields=["bounds", "size"])


def count_known(holding: Holding) -> int:
    """How many of its rows other present files hold, besides the one that its file replaces."""
    others = holding.source.holdings.filter(file__state=State.PRESENT).exclude(file=holding.file.replaces_id)
    packed, _size = matching.union(others.values_list("packed_numbers", flat=True).iterator(20))
    places = matching.as_array(packed).searchsorted(matching.as_array(holding.packed_numbers), "right")
    return int((places % 2).sum())


class Places:
    """For each row that is there, the oldest present file that holds it, and its line in that file."""

    def __init__(self, source: Source) -> None:
        present = source.holdings.filter(file__state=State.PRESENT).select_related("file")
        holdings = list(present.defer("file__problems").order_by("-file_id"))
        self._files = [holding.file for holding in holdings]
        packed = tuple((bytes(each.packed_numbers), bytes(each.packed_lines)) for each in holdings)
        self._file_at, self._line_at = _files_and_lines(packed, source.last_number)

    def get(self, number: int) -> tuple[File, int] | None:
        if number >= len(self._file_at) or (place := self._file_at[number]) < 0:
            return None
        return self._files[place], int(self._line_at[number])

    def numbers_from(self, file: File) -> Sequence[int]:
        """In order, the rows of which this is the oldest present file."""
        found: list[int] = []
        if file in self._files:
            found = np.flatnonzero(self._file_at == self._files.index(file)).tolist()
        return found


@lru_cache(maxsize=2)
def _files_and_lines(
    packed: Sequence[tuple[bytes, bytes]], last_number: int
) -> tuple[np.ndarray, np.ndarray]:
    """By row number. Remembered, so that one changed row does not pay for a million."""
    file_at, line_at = np.full(last_number + 1, -1, np.int32), np.zeros(last_number + 1, np.int32)
    for place, (numbers, lines) in enumerate(packed):
        held = matching.as_array(numbers)
        # A file may have come since the source was loaded.
        known = held <= last_number
        file_at[held[known]], line_at[held[known]] = place, matching.as_array(lines)[known]
    return file_at, line_at
