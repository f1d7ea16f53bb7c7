"""The rows of the files that a recipe is applied to, kept as the app's database would keep them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from labelwright.later_files import digests
from labelwright.later_files.comparing import Earlier
from labelwright.later_files.later_file import LaterFile
from labelwright.later_files.row_kinds import RowKind
from labelwright.later_files.types import Fields, Mode
from labelwright.later_files.versions import Held, holders


class MemoryRows(Earlier):
    """One source's."""

    #: Of the file that is being compared with them.
    kind: RowKind[Any]

    def __init__(self) -> None:
        self.ids, self.series = np.zeros(1, int), 0
        self.files: list[Held] = []
        #: By number.
        self.rows: list[Any] = [None]
        self._identities = bytearray(digests.BYTES)

    def begin(self, kind: RowKind[Any], series: int) -> None:
        """Before a file is compared with them."""
        self.kind, self.series = kind, series

    def add(self, later: LaterFile, rows: Sequence[Any]) -> np.ndarray:
        """The file's rows, arranged. Returns their numbers."""
        numbers, ids = later.outcome.numbers.copy(), later.outcome.ids
        new = np.flatnonzero(numbers == 0)
        numbers[new] = np.arange(len(new)) + len(self.rows)
        self.ids = np.append(self.ids, np.where(ids[new] > 0, ids[new], numbers[new]))
        self.rows += (rows[place] for place in new.tolist())
        self._identities += digests.of_texts(self.kind.identity(rows[place]) for place in new.tolist())
        self.files.append(
            Held(numbers, self.series, later.mode == Mode.REPLACE, frozenset(later.stored_columns()))
        )
        return numbers

    def holders(self) -> np.ndarray:
        """By number: the place among `files` of the one that it is from, or -1 if it is not there."""
        return holders(self.files, self.ids)

    def in_series(self) -> np.ndarray:
        found = np.zeros(len(self.ids), bool)
        for each in self.files:
            found[each.numbers] |= each.series == self.series
        return found

    def digests(self, columns: Sequence[str] | None) -> np.ndarray:
        if columns is None:
            return digests.as_array(bytes(self._identities))
        return digests.as_array(digests.of_cells([{}, *self.kind.fields(self.rows[1:])], columns))

    def fields(self, numbers: Sequence[int]) -> Iterator[tuple[int, Fields]]:
        return zip(numbers, self.kind.fields([self.rows[number] for number in numbers]), strict=True)
