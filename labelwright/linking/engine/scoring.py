"""The log odds that two rows are about one item.

A first estimate has the same weights for every table. From it, EM learns what each of this table's columns is
worth, and a second estimate weighs that in.
"""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from labelwright.linking.engine import comparisons
from labelwright.linking.engine.candidates import Pairs
from labelwright.linking.engine.column_weights import ColumnWeights, of_signs
from labelwright.linking.engine.vectors import Column, Vectors, dots

WEIGHTS_PATH = Path(__file__).with_name("weights.toml")
BY_SOURCE, SMALL_ITEMS, LARGE_ITEMS = "by_source", "small_items", "large_items"
ROUNDS = 3
_RANDOM_PAIRS = 5000
_DECIDED_WEIGHT = 5
_CLOSE = 0.7
_NEAR_CERTAIN, _MANY = 1, 6
_UNRIVALLED = -5

Evidence = dict[str, np.ndarray]
Weights = Mapping[str, Mapping[str, float]]


@cache
def fitted() -> dict[str, Weights]:
    """By setting, the weights of the "first" and the "second" estimate. See benchmarks/linking_weights.py."""
    return tomllib.loads(WEIGHTS_PATH.read_text("utf-8"))


class Scorer:
    def __init__(
        self,
        columns: Sequence[Column],
        vectors: Vectors,
        names: comparisons.Names,
        pairs: Pairs,
        sources: np.ndarray | None,
    ) -> None:
        self.pairs, self._rows, self._by_source = pairs, len(columns[0].codes), sources is not None
        self._cosine, self._names = dots(vectors.rows, *pairs), names.compare(pairs)
        drawn = np.random.default_rng(0).integers(self._rows, size=(2, _RANDOM_PAIRS))
        levels = (comparisons.levels(columns, vectors, each) for each in (pairs, Pairs.of(*drawn)))
        self._columns = ColumnWeights(columns, vectors.weights, pairs.first, *levels)
        self._own, others = np.concatenate(pairs), np.concatenate(pairs[::-1])
        # A row's rivals for another are the rows of that other's source.
        contests = self._own if sources is None else self._own.astype(np.int64) << 32 | sources[others]
        self._contests = np.unique(contests, return_inverse=True)[1]

    def odds(self, weights: Weights, decided: np.ndarray) -> np.ndarray:
        """`decided` is 1 or 0 for a pair that is known to be one item or two, and else NaN."""
        first = odds = weighed(self.first_evidence(), weights["first"])
        for _round in range(ROUNDS):
            odds = weighed(self.second_evidence(first, odds, decided), weights["second"])
        return odds

    def crowding(self, weights: Weights) -> float:
        """The share of the rows that have many close neighbours."""
        close = np.tile(weighed(self.first_evidence(), weights["first"]) > _NEAR_CERTAIN, 2)
        return float((np.bincount(self._own, close, self._rows) >= _MANY).mean())

    def first_evidence(self) -> Evidence:
        """Rows that agree closely need no lead over their rivals, and those with a clear lead need not."""
        agreement, both = self._columns.agreement(), np.tile(self._cosine, 2)
        less, more = _lesser_and_greater(both - self._rivals(both, 0))
        return self._names | {
            "agreement": agreement,
            "close agreement": np.maximum(agreement - _CLOSE, 0),
            "columns differ": self._columns.disagreement(),
            "greater lead": np.maximum(more, 0),
            "lead, if far apart": np.maximum(less + more, 0) * (1 - agreement),
            "beaten, if far apart": np.minimum(less, 0) * (1 - agreement),
        }

    def second_evidence(self, first: np.ndarray, odds: np.ndarray, decided: np.ndarray) -> Evidence:
        is_decided = np.isfinite(decided)
        same = np.where(is_decided, _DECIDED_WEIGHT * decided, expit(2 * (odds - 1)))
        other = np.where(is_decided, _DECIDED_WEIGHT * (1 - decided), expit(-odds))
        learnt = self._columns.evidence(same, other) | {"names": of_signs(self._names, same, other)}
        both = np.tile(first + learnt["against similar rows"] + learnt["names"] / 2, 2)
        rivals = self._rivals(both, _UNRIVALLED)
        learnt["lesser lead"], learnt["greater lead"] = _lesser_and_greater(both - rivals)
        if self._by_source:
            # A rival that has a better partner elsewhere is none.
            free = both - np.maximum(np.roll(rivals, len(first)), 0)
            learnt["lead over free rows"] = _lesser_and_greater(both - self._rivals(free, _UNRIVALLED))[0]
        else:  # The rival may be a third row of the same item.
            learnt |= {name: np.maximum(learnt[name], 0) for name in ("lesser lead", "greater lead")}
        # Columns are not independent, so great odds are less sure than they say.
        damped = {name: np.arcsinh(own / 3) for name, own in learnt.items()}
        linked = len(np.unique(self._own[np.tile(odds > 0, 2)])) / self._rows
        most = np.full(len(first), max(linked - 0.5, 0) * self._by_source)
        return damped | {"first": first, "surprise": learnt["surprise"], "most rows are linked": most}

    def _rivals(self, scores: np.ndarray, unrivalled: float) -> np.ndarray:
        """For each pair, as its first row sees it and then as its second does: the row's best other score."""
        contests = self._contests
        best, second = np.full((2, contests.max(initial=0) + 1), unrivalled, scores.dtype)
        np.maximum.at(best, contests, scores)
        is_best = scores >= best[contests]
        np.maximum.at(second, contests[~is_best], scores[~is_best])
        is_alone = is_best & (np.bincount(contests, is_best)[contests] == 1)
        return np.where(is_alone, second[contests], best[contests])


def _lesser_and_greater(leads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return leads.reshape(2, -1).min(axis=0), leads.reshape(2, -1).max(axis=0)


def weighed(evidence: Evidence, weights: Mapping[str, float]) -> np.ndarray:
    parts = (np.float32(weights.get(name, 0)) * own for name, own in evidence.items())
    return np.asarray(sum(parts) + weights["any"], np.float32)
