"""Compares the rows of a later file with those of its source: the same, changed, new or gone."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from labelwright.later_files import digests
from labelwright.later_files.types import Fields, Mode
from labelwright.later_files.versions import Held, holders


class Earlier(ABC):
    """Every version of every row that a source has had. Arrays are by number, and start with a 0."""

    ids: np.ndarray
    #: The files that are present, the oldest first.
    files: Sequence[Held]
    #: The later file's.
    series: int
    #: The one of `files` that is an earlier reading of the later file, and so goes.
    replaced: Held | None = None
    #: If the source keeps each file's cells beside a row: the only columns whose change makes a new version.
    fixed: Sequence[str] = ()

    def known(self, rows: Sequence[Any]) -> Sequence[int] | None:
        """For a source whose rows have no identity: the number of each of the file's next rows, or 0."""
        return None

    @abstractmethod
    def in_series(self) -> np.ndarray:
        """Whether some file of the later file's series, present or not, has held each."""

    @abstractmethod
    def digests(self, columns: Sequence[str] | None) -> np.ndarray:
        """As `digests.of_cells` gives them; with None, those of the rows' identities."""

    @abstractmethod
    def fields(self, numbers: Sequence[int]) -> Iterator[tuple[int, Fields]]:
        """In any order."""


@dataclass
class Outcome:
    """Arrays have an item for each row of the file, and 0 for none."""

    #: The stored version that it is. Without one, it gets a new number.
    numbers: np.ndarray
    #: The row that it is a version of.
    ids: np.ndarray
    #: The version that is there now.
    before: np.ndarray
    is_changed: np.ndarray
    #: The numbers of the rows that go.
    gone: np.ndarray
    #: The places of the rows whose key the file or the table has twice, and of those that have none.
    doubled: np.ndarray
    keyless: np.ndarray
    #: By place: the cells that a new version keeps, of the columns that the file lacks.
    kept: dict[int, Fields] = field(default_factory=dict)

    def counts(self) -> dict[str, int]:
        known, changed = int(np.count_nonzero(self.before)), int(self.is_changed.sum())
        return {
            "new": len(self.before) - known,
            "changed": changed,
            "gone": len(self.gone),
            "same": known - changed,
        }


class Comparing:
    """Give it all the file's rows, under the source's names for their columns; then ask the outcome."""

    def __init__(
        self, earlier: Earlier, columns: Collection[str], mode: Mode, key: Sequence[str], *, keeps: bool
    ) -> None:
        """With `keeps`, a row keeps its cells of the columns that the file lacks, unless it is replaced."""
        self._earlier, self._series, self._mode = earlier, earlier.series, mode
        self._columns, self._key = tuple(sorted(columns)), () if mode == Mode.ADD else tuple(key)
        self._own_files = [each for each in earlier.files if each.series == earlier.series]
        layouts = dict.fromkeys(each.columns for each in reversed(self._own_files))
        others = [each.columns for each in self._own_files if each is not earlier.replaced]
        lacking = frozenset().union(*others) - set(columns)
        self._lacking = lacking if keeps and mode != Mode.REPLACE else frozenset()
        #: With no key, a row of a file with other columns is known by those that both have.
        self._shared = {
            layout: tuple(sorted(layout & set(columns)))
            for layout in layouts
            if not (self._key or earlier.fixed) and layout != set(columns) and layout & set(columns)
        }
        #: A row has not changed just by having a cell in a new column.
        self._old_columns = tuple(name for name in self._columns if any(name in each for each in layouts))
        self._reads_again = bool(
            self._lacking or earlier.fixed or self._old_columns not in {self._columns, ()}
        )
        read_again = [self._columns, self._old_columns, tuple(earlier.fixed)] if self._reads_again else []
        wanted = filter(None, [self._key, *self._shared.values(), *read_again])
        self._digests = {each: bytearray() for each in wanted}
        self._identities, self._known = bytearray(), list[int]()

    def add(self, rows: Sequence[Fields], identities: Sequence[str] = (), known: Sequence[int] = ()) -> None:
        """Give the rows' identities, or else the number of each that the source has had and 0 for others."""
        self._identities += digests.of_texts(identities)
        self._known += known
        for columns, packed in self._digests.items():
            packed.extend(digests.of_cells(rows, columns))

    def outcome(self) -> Outcome:
        ids = self._earlier.ids
        there = holders(self._earlier.files, ids) >= 0
        exact = self._exact(there)
        found = np.where(there[exact], exact, 0)
        self._pair_by_cells(found, there)
        # A row that is gone or in the bin comes back, with its decisions.
        absent = ~_marked(ids[there], len(ids))[ids]
        returns = np.flatnonzero((found == 0) & absent[exact] & (exact > 0))
        returns = returns[np.unique(ids[exact[returns]], return_index=True)[1]]
        found[returns] = exact[returns]
        if self._key and absent[1:].any():
            self._pair(found, self._key, absent & _is_newest(ids) & self._earlier.in_series())
        before = np.where(there[found], found, 0)
        numbers = np.where(ids[exact] == ids[found], exact, 0)
        gone, (doubled, keyless) = self._gone(ids[found], there), self._bad_keys(found, there)
        outcome = Outcome(
            numbers, ids[found], before, (before > 0) & (numbers != before), gone, doubled, keyless
        )
        if self._reads_again:
            self._read_again(outcome, found)
        return outcome

    def _exact(self, there: np.ndarray) -> np.ndarray:
        """Those that are there come first."""
        if self._known:
            return np.array(self._known)
        order = np.concatenate([np.flatnonzero(there), np.flatnonzero(~there)])
        places = digests.pair(digests.as_array(self._identities), self._earlier.digests(None)[order])
        return np.where(places < 0, 0, order[places])

    def _pair_by_cells(self, found: np.ndarray, there: np.ndarray) -> None:
        if self._key:
            self._pair(found, self._key, there & self._earlier.in_series())
        for layout, columns in self._shared.items():
            numbers = np.concatenate([each.numbers for each in self._own_files if each.columns == layout])
            self._pair(found, columns, there & _marked(numbers, len(there)))

    def _pair(self, found: np.ndarray, columns: tuple[str, ...], candidates: np.ndarray) -> None:
        """Fills in the rows that have no version yet, from the candidates that no row has."""
        if not len(rows := np.flatnonzero(found == 0)):
            return
        ids = self._earlier.ids
        free = np.flatnonzero(candidates & ~_marked(ids[found], len(ids))[ids])
        wanted, held = digests.as_array(self._digests[columns])[rows], self._earlier.digests(columns)[free]
        places = digests.pair(wanted, held, all_or_none=columns == self._key)
        found[rows[places >= 0]] = free[places[places >= 0]]

    def _gone(self, taken: np.ndarray, there: np.ndarray) -> np.ndarray:
        replaced = self._earlier.replaced
        if self._mode != Mode.REPLACE and replaced is None:
            return np.zeros(0, int)
        ids, files = self._earlier.ids, [each for each in self._earlier.files if each is not replaced]
        own = Held(taken, self._series, self._mode == Mode.REPLACE)
        stays = _marked(ids[holders([*files, own], ids) >= 0], len(ids))
        return np.flatnonzero(there & ~stays[ids])

    def _bad_keys(self, found: np.ndarray, there: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not self._key:
            return np.zeros(0, int), np.zeros(0, int)
        keys = digests.as_array(self._digests[self._key])
        others = there & self._earlier.in_series() & ~_marked(found, len(there)) & (self._mode == Mode.UPDATE)
        left = self._earlier.digests(self._key)[others]
        values, counts = np.unique(
            np.concatenate([keys, left[digests.among(left, keys)]]), return_counts=True
        )
        return np.flatnonzero(digests.among(keys, values[counts > 1])), np.flatnonzero(keys == 0)

    def _read_again(self, outcome: Outcome, found: np.ndarray) -> None:
        """For what digests cannot tell: whether the cells that the file does have are the stored ones."""
        fixed = tuple(self._earlier.fixed)
        places = np.flatnonzero((found > 0) & ((outcome.numbers != found) | bool(fixed)))
        place_of = dict(zip(found[places].tolist(), places.tolist(), strict=True))
        for number, fields in self._earlier.fields(sorted(place_of)):
            place = place_of[number]
            is_same = self._has(place, fields, self._columns)
            has_lost_cells = (
                self._mode == Mode.REPLACE and not fixed and not fields.keys() <= set(self._columns)
            )
            is_same = is_same and not has_lost_cells
            is_changed = has_lost_cells or not self._has(place, fields, self._old_columns or self._columns)
            outcome.is_changed[place] = outcome.before[place] > 0 and is_changed
            if is_same or (fixed and self._has(place, fields, fixed)):
                outcome.numbers[place] = number
            elif kept := {name: fields[name] for name in sorted(self._lacking) if name in fields}:
                outcome.numbers[place], outcome.kept[place] = 0, kept

    def _has(self, place: int, fields: Fields, columns: tuple[str, ...]) -> bool:
        start = place * digests.BYTES
        return digests.of_cells([fields], columns) == self._digests[columns][start : start + digests.BYTES]


def _marked(numbers: np.ndarray, length: int) -> np.ndarray:
    marked = np.zeros(length, bool)
    marked[numbers] = True
    return marked


def _is_newest(ids: np.ndarray) -> np.ndarray:
    newest = np.zeros(len(ids), int)
    np.maximum.at(newest, ids, np.arange(len(ids)))
    return _marked(newest, len(ids))
