"""The engine's entry: which rows of a table are about one item."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

from labelwright.linking.engine import keys, scoring
from labelwright.linking.engine.candidates import Index, Pairs
from labelwright.linking.engine.comparisons import Names
from labelwright.linking.engine.groups import LINKED, Groups, Marks, Pair
from labelwright.linking.engine.vectors import Column, Vectors
from labelwright.progress import Progress, silent
from labelwright.translation import gettext as _

#: A pair whose chance lies between these is doubtful.
UNLIKELY, SURE = 0.15, 0.85
NEIGHBOURS = 10
_MOST_NEIGHBOURS = 30
_NEGLIGIBLE = 0.02
#: A pair stands clear if it is this many times as likely as any rival.
_CLEAR = 2
#: Items are large if this share of the linked rows is in items of this size.
_LARGE_SHARE, _LARGE = 0.25, 4
#: Sources repeat their items if this share of the sure pairs, and this many, lie within one.
_REPEAT_SHARE, _REPEATS = 0.4, 20
_CROWDED = 0.06
_WIDENINGS = 2


@dataclass(frozen=True)
class Table:
    #: Column by column.
    cells: Sequence[Sequence[str]]
    #: Of each row, if a source seldom lists an item twice.
    sources: Sequence[str] | None = None
    #: The places of the columns that together are the key. Columns of barcodes are keys unasked.
    key: Collection[int] = ()
    #: What people said of pairs of rows: whether they are one item.
    decided: Mapping[tuple[int, int], bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Linked:
    #: For each row, the first row of its item.
    items: list[int]
    #: The pairs by which they were joined, but for people's.
    joins: list[Pair]
    #: Those that were linked, if their rows are in one item, and those that nearly were.
    doubtful: list[Pair]


def link(
    table: Table, progress: Progress = silent, weights: Mapping[str, scoring.Weights] | None = None
) -> Linked:
    if not table.cells or not table.cells[0]:
        return Linked([], [], [])
    linker = Linker(table, weights or scoring.fitted(), progress)
    result = linker.as_one_source()
    left_over = []
    if linker.sources.any() and not linker.sources_repeat(result):
        result = linker.run(scoring.BY_SOURCE, linker.scorer(by_source=True))
        left_over = best_remaining(result.unlinked, result.groups.tolist(), linker.sources.tolist())
    _groups, firsts, places = np.unique(result.groups, return_index=True, return_inverse=True)
    unsure = [each for each in result.joins + result.unlinked if UNLIKELY < each.chance < SURE]
    return Linked(firsts[places].tolist(), result.by_key + result.joins, unsure + left_over + result.odd)


def best_remaining(unlinked: Sequence[Pair], groups: Sequence[int], sources: Sequence[int]) -> list[Pair]:
    """The unlikely pairs of items that are by far each other's best partner in the sources that they lack.

    Two sellers may word an item so differently that it scores low, though nothing else comes near it.
    """
    held = defaultdict(set)
    for group, source in zip(groups, sources, strict=True):
        held[group].add(source)

    def gaps(pair: Pair) -> list[tuple[int, int]]:
        """Each item, with each source that the other would give it."""
        one, two = groups[pair.row], groups[pair.other]
        return [(own, source) for own, other in ((one, two), (two, one)) for source in held[other]]

    chances = defaultdict(list)
    for pair in unlinked:
        for gap in gaps(pair):
            chances[gap].append(pair.chance)
    return [
        pair
        for pair in unlinked
        if _NEGLIGIBLE < pair.chance <= UNLIKELY
        and all(sum(_CLEAR * each > pair.chance for each in chances[gap]) == 1 for gap in gaps(pair))
    ]


@dataclass(frozen=True)
class _Result:
    pairs: Pairs
    groups: np.ndarray
    by_key: list[Pair]
    joins: list[Pair]
    unlinked: list[Pair]
    #: Rows that share a key and little else, and equal rows of a source that lists no other item twice.
    odd: list[Pair]

    @property
    def has_large_items(self) -> bool:
        sizes = np.bincount(self.groups)
        return bool(sizes[sizes >= _LARGE].sum() > _LARGE_SHARE * sizes[sizes > 1].sum())


class Linker:
    def __init__(self, table: Table, weights: Mapping[str, scoring.Weights], progress: Progress) -> None:
        self._weights, self._progress = weights, progress
        progress(_("Reading the columns"))
        barcodes = [place for place, cells in enumerate(table.cells) if keys.holds_barcodes(cells)]
        cells = [
            [keys.barcode(cell) or cell for cell in own] if place in barcodes else own
            for place, own in enumerate(table.cells)
        ]
        self._columns = [Column.of(own) for own in cells]
        self.sources = np.unique(
            np.array(table.sources or [""] * len(cells[0]), object), return_inverse=True
        )[1]
        self._decided = {(min(pair), max(pair)): same for pair, same in table.decided.items()}
        self._barcodes = [[*map(keys.barcode, cells[place])] for place in barcodes]
        parts = zip(*(map(keys.plain, cells[place]) for place in table.key), strict=True)
        own_keys = [" ".join(key) if all(key) else "" for key in parts]
        self._by_key = [pair for own in (*self._barcodes, own_keys) for pair in _sharing(own)]
        self._equal = list(_sharing(_contents(self._columns, self.sources)))
        self._vectors = Vectors(self._columns, progress)
        self._index, self._names = Index(self._columns, self._vectors), Names(self._columns, self._vectors)

    def as_one_source(self) -> _Result:
        """Where items have many rows, no pair stands out from its rivals, so other weights are needed."""
        scorer = self.scorer(by_source=False)
        if scorer.crowding(self._weights[scoring.LARGE_ITEMS]) < _CROWDED:
            result = self.run(scoring.SMALL_ITEMS, scorer)
            if not result.has_large_items:
                return result
        result = self.run(scoring.LARGE_ITEMS, scorer)
        # An item of 50 rows falls into parts whose rows are each other's nearest.
        for _widening in range(_WIDENINGS if np.bincount(result.groups).max() > NEIGHBOURS else 0):
            result = self.run(scoring.LARGE_ITEMS, self.scorer(by_source=False, before=result))
        return result

    def run(self, setting: str, scorer: scoring.Scorer) -> _Result:
        pairs = scorer.pairs
        self._progress(_("Weighing the columns"))
        decided = np.full(len(pairs.first), np.nan, np.float32)
        decided[pairs.places(list(self._decided))] = list(self._decided.values())
        chances = expit(scorer.odds(self._weights[setting], decided))
        self._progress(_("Grouping the rows"))
        different = [pair for pair, same in self._decided.items() if not same]
        unseen = self._unseen(pairs, chances) * (setting == scoring.LARGE_ITEMS)
        groups = Groups(self._marks(setting), unseen.tolist(), different)
        for pair in (pair for pair, same in self._decided.items() if same):
            groups.join(*pair)
        by_key = zip(self._by_key, chances[pairs.places(self._by_key)].tolist(), strict=True)
        joined = [Pair(*pair, chance) for pair, chance in by_key if groups.join(*pair)]
        odd = [pair for pair in joined if pair.chance < _NEGLIGIBLE]
        sure = [pair._replace(chance=1) for pair in joined]
        if setting != scoring.BY_SOURCE:
            sure += [Pair(*pair, 1) for pair in self._equal if groups.join(*pair)]
        # A pair that is left out counts as an unseen one, which in a small item is as good as 0.
        kept = (chances > _NEGLIGIBLE) | (unseen[pairs.first] * unseen[pairs.second] > 0)
        joins = groups.link(map(Pair, *(each[kept].tolist() for each in (*pairs, chances))))
        twice = (pair for pair in self._equal if groups.of(pair[0]) != groups.of(pair[1]))
        odd += [Pair(*pair, LINKED) for pair in twice if pair not in self._decided]
        return _Result(pairs, groups.all(), sure, joins, groups.unlinked(), odd)

    def scorer(self, *, by_source: bool, before: _Result | None = None) -> scoring.Scorer:
        """With `before`, rows are also compared with the nearest that are outside their items."""
        sources = self.sources if by_source else None
        if sources is not None:
            count = min(max(NEIGHBOURS, 2 * sources.max()), _MOST_NEIGHBOURS)
            found = [self._index.nearest(sources, count, self._progress)]
        elif before:
            found = [before.pairs, self._index.nearest(before.groups, NEIGHBOURS // 2, self._progress)]
        else:
            found = [self._index.nearest(np.arange(len(self.sources)), NEIGHBOURS, self._progress)]
        known = np.array([*self._decided, *self._by_key], np.int32).reshape(-1, 2).T
        self._progress(_("Comparing rows"))
        pairs = Pairs.of(*np.hstack([*found, known]))
        return scoring.Scorer(self._columns, self._vectors, self._names, pairs, sources)

    def sources_repeat(self, result: _Result) -> bool:
        within = Counter(
            self.sources[row] == self.sources[other] for row, other, chance in result.joins if chance > SURE
        )
        return within[True] >= max(_REPEAT_SHARE * within.total(), _REPEATS)

    def _marks(self, setting: str) -> list[Marks]:
        """An item has one barcode. By source, it has one row of each."""
        marks: list[Marks] = [{} for _row in self.sources]
        for place, codes in enumerate(self._barcodes):
            for own, code in zip(marks, codes, strict=True):
                own.update({("barcode", place): code} if code else {})
        for row, source in enumerate(self.sources.tolist() if setting == scoring.BY_SOURCE else ()):
            marks[row][source] = row
        return marks

    def _unseen(self, pairs: Pairs, chances: np.ndarray) -> np.ndarray:
        """In an item of dozens of rows all of a row's neighbours are likely, and so are those beyond them."""
        own, rows = np.concatenate(pairs), len(self.sources)
        likely = np.bincount(own, np.tile(chances, 2), rows)
        return np.clip(2 * likely / NEIGHBOURS - 1, 0, 1)


def _contents(columns: Sequence[Column], sources: np.ndarray) -> list[bytes]:
    """The same for equal rows of one source. Empty for a row with so few cells that this proves nothing."""
    codes = np.array([column.codes for column in columns]).T
    filled = (codes > 0).sum(axis=1)
    telling = (2 * filled > filled.mean()).tolist()
    return [
        row.tobytes() * is_telling for row, is_telling in zip(np.c_[codes, sources], telling, strict=True)
    ]


def _sharing(marks: Sequence[str | bytes]) -> Iterator[tuple[int, int]]:
    """Each row that has the mark of an earlier one, after the first of those."""
    firsts: dict[str | bytes, int] = {}
    for row, mark in enumerate(marks):
        if mark and firsts.setdefault(mark, row) != row:
            yield firsts[mark], row
