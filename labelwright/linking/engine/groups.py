"""Joins rows into items by average linkage, so that a chain of similar rows does not become one item."""

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

LINKED = 0.5

#: By kind, what the rows of one item cannot differ in, such as a barcode.
Marks = dict[Hashable, Hashable]


class Pair(NamedTuple):
    row: int
    other: int
    chance: float


@dataclass(slots=True)
class _Between:
    """The scored pairs that have one row in each of two groups."""

    total: float
    count: int
    best: Pair

    def add(self, other: "_Between") -> None:
        self.total, self.count = self.total + other.total, self.count + other.count
        self.best = max(self.best, other.best, key=lambda pair: pair.chance)


class Groups:
    def __init__(
        self, marks: Sequence[Marks], unseen: Sequence[float], different: Iterable[tuple[int, int]]
    ) -> None:
        """`unseen` has each row's chance with a row that it was not compared with."""
        self._parents, self._sizes = list(range(len(marks))), [1] * len(marks)
        self._marks, self._unseen = list(marks), list(unseen)
        self._between: dict[int, dict[int, _Between]] = defaultdict(dict)
        self._apart: dict[int, set[int]] = defaultdict(set)
        for row, other in different:
            self._apart[row].add(other)
            self._apart[other].add(row)

    def of(self, row: int) -> int:
        while (parent := self._parents[row]) != row:
            self._parents[row] = self._parents[parent]
            row = parent
        return row

    def all(self) -> np.ndarray:
        """For each row, a row that stands for its item."""
        return np.array([*map(self.of, range(len(self._parents)))], np.int64)

    def join(self, row: int, other: int) -> bool:
        """Unless a person has set two of their rows apart."""
        kept, gone = self.of(row), self.of(other)
        if kept == gone or self._are_apart(kept, gone):
            return False
        self._parents[gone] = kept
        self._sizes[kept] += self._sizes[gone]
        self._unseen[kept] += self._unseen[gone]
        self._marks[kept] = self._marks[gone] | self._marks[kept]
        if gone in self._apart:
            self._apart[kept] |= self._apart.pop(gone)
        return True

    def link(self, pairs: Iterable[Pair]) -> list[Pair]:
        """Joins the two likeliest groups, again and again. Returns each join's best pair, and its chance."""
        for pair in pairs:
            self._add(self.of(pair.row), self.of(pair.other), _Between(pair.chance, 1, pair))
        heap = [(-chance, one, two) for one, two, chance in self._chances() if chance > LINKED]
        heapq.heapify(heap)
        joins = []
        while heap:
            score, one, two = heapq.heappop(heap)
            if two not in self._between.get(one, ()) or (chance := self._chance(one, two)) <= LINKED:
                continue
            if chance < -score:  # One of them has grown since.
                heapq.heappush(heap, (-chance, one, two))
            elif self._may_join(one, two):
                joins.append(self._between[one][two].best._replace(chance=chance))
                kept, gone = sorted((one, two), key=lambda group: -len(self._between[group]))
                self.join(kept, gone)
                for third, between in self._between.pop(gone).items():
                    del self._between[third][gone]
                    self._add(kept, third, between)
                    if third != kept:
                        heapq.heappush(heap, (-self._chance(kept, third), kept, third))
        return joins

    def unlinked(self) -> list[Pair]:
        """After `link`: the best pair and the chance of each two groups that might yet be one."""
        open_ones = ((one, two, chance) for one, two, chance in self._chances() if self._may_join(one, two))
        return [self._between[one][two].best._replace(chance=chance) for one, two, chance in open_ones]

    def _add(self, one: int, two: int, between: _Between) -> None:
        if two in self._between[one]:
            self._between[one][two].add(between)
        elif one != two:
            self._between[one][two] = self._between[two][one] = between

    def _chances(self) -> Iterator[tuple[int, int, float]]:
        return (
            (one, two, self._chance(one, two))
            for one, own in self._between.items()
            for two in own
            if one < two
        )

    def _chance(self, one: int, two: int) -> float:
        between, pairs = self._between[one][two], self._sizes[one] * self._sizes[two]
        unseen = min(self._unseen[group] / self._sizes[group] for group in (one, two))
        return (between.total + min(unseen, between.total / between.count) * (pairs - between.count)) / pairs

    def _may_join(self, one: int, two: int) -> bool:
        marks = self._marks[one]
        agree = all(marks.get(kind, mark) == mark for kind, mark in self._marks[two].items())
        return agree and not self._are_apart(one, two)

    def _are_apart(self, one: int, two: int) -> bool:
        return any(self.of(row) == two for row in self._apart.get(one, ()))
