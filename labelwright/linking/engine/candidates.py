"""Each row's few nearest rows. Every row has the same budget, so the work grows as the rows do."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from labelwright.linking.engine.vectors import Column, Vectors, batches, dots, incidence, unit
from labelwright.progress import Progress
from labelwright.translation import gettext as _

#: How many rows one row may meet through its rarest features.
_BUDGET = 1200
_SHORTLIST = 2
_ROWS_AT_ONCE = 1000
_WORDS_TO_PAIR = 16


class Pairs(NamedTuple):
    """No pair comes twice, and its first row is the earlier one."""

    first: np.ndarray
    second: np.ndarray

    @classmethod
    def of(cls, one: np.ndarray, other: np.ndarray) -> "Pairs":
        packed = np.unique(np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other))
        first, second = (packed >> 32).astype(np.int32), (packed & 0xFFFFFFFF).astype(np.int32)
        return cls(first[first != second], second[first != second])

    def places(self, pairs: Sequence[tuple[int, int]]) -> np.ndarray:
        """Of pairs that are among these."""
        wanted = np.array([first << 32 | second for first, second in pairs], np.int64)
        return np.searchsorted(self.first.astype(np.int64) << 32 | self.second, wanted)


class Index:
    def __init__(self, columns: Sequence[Column], vectors: Vectors) -> None:
        self._rows = vectors.rows
        features = unit(sparse.hstack([vectors.rows, 0.7 * _word_pairs(columns, vectors)], format="csr"))
        self._by_feature = features.T.tocsr()
        self._rarest = _within_budget(features, np.diff(self._by_feature.indptr))

    def nearest(self, sources: np.ndarray, count: int, progress: Progress) -> Pairs:
        """Among the rows of other sources."""
        found = []
        for start in range(0, len(sources), _ROWS_AT_ONCE):
            progress(_("Finding similar rows"), start, len(sources))
            met = (self._rarest[start : start + _ROWS_AT_ONCE] @ self._by_feature).tocoo()
            rows, others = met.row + start, met.col
            apart = sources[rows] != sources[others]
            rows, others = _best(rows[apart], others[apart], met.data[apart], _SHORTLIST * count)
            found.append(_best(rows, others, dots(self._rows, rows, others), count))
        return Pairs.of(*map(np.concatenate, zip(*found, strict=True)))


def _word_pairs(columns: Sequence[Column], vectors: Vectors) -> Any:
    """In a long table no single word or triple is rare, but a first name beside a last name is."""
    telling = sorted(np.argsort(vectors.weights)[::-1][:8].tolist())
    most = max(_WORDS_TO_PAIR // len(telling), 4)
    starts = [[value.split()[:most] for value in columns[place].values] for place in telling]

    def pairs(codes: list[int]) -> Any:
        return map(
            hash, pairwise(word for own, code in zip(starts, codes, strict=True) for word in own[code])
        )

    found = incidence(np.array([columns[place].codes for place in telling]).T.tolist(), pairs, {})
    counts = np.bincount(found.indices, minlength=found.shape[1])
    found.data *= np.log((found.shape[0] + 10) / (counts + 1)).astype(np.float32)[found.indices]
    return unit(found)


def _within_budget(features: Any, counts: np.ndarray) -> Any:
    """Of each row, its rarest features that some other row has too."""
    kept = []
    for rows in batches(np.diff(features.indptr)):
        some = features[rows].tocoo()
        costs = counts[some.col].astype(np.int64) - 1
        order = np.argsort(some.row.astype(np.int64) << 32 | costs, kind="stable")
        spent = np.cumsum(costs[order])
        before = np.concatenate([[0], spent])[np.searchsorted(some.row[order], some.row[order])]
        chosen = order[(spent - before <= _BUDGET) & (costs[order] > 0)]
        kept.append(sparse.csr_array((some.data[chosen], (some.row[chosen], some.col[chosen])), some.shape))
    return sparse.vstack(kept, format="csr")


def _best(
    rows: np.ndarray, others: np.ndarray, scores: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The `count` highest of each row's scores. `rows` is sorted."""
    if not len(rows):
        return rows, others
    own = rows - rows[0]
    starts = np.concatenate([[0], np.cumsum(np.bincount(own))])
    table = np.zeros((own[-1] + 1, max(np.diff(starts).max(), count + 1)), np.float32)
    table[own, np.arange(len(own)) - starts[own]] = -1 - scores
    places = np.argpartition(table, count, axis=1)[:, :count]
    chosen = (starts[:-1, None] + places)[np.take_along_axis(table, places, axis=1) < 0]
    return rows[chosen], others[chosen]
