"""What each column of one table says of a pair: Fellegi and Sunter's m and u, as one step of EM."""

from collections.abc import Mapping, Sequence

import numpy as np

from labelwright.linking.engine.comparisons import DIFFERENT, EQUAL, LEVELS, MISSING
from labelwright.linking.engine.vectors import Column

#: Until there are pairs to learn from: how the cells of one item's rows agree, by level.
_USUAL_MATCH = np.array([0, 0.06, 0.06, 0.08, 0.1, 0.1, 0.6])
_USUAL_PAIRS = 5
_LEFT_ASIDE = 0.7
_USUAL_SURPRISE = 3


class ColumnWeights:
    def __init__(
        self,
        columns: Sequence[Column],
        weights: Sequence[float],
        rows: np.ndarray,
        levels: np.ndarray,
        by_chance: np.ndarray,
    ) -> None:
        """`rows` has one row of each pair. `by_chance` has the levels of pairs drawn at random."""
        self._columns, self._rows, self._levels, self._weights = columns, rows, levels, weights
        self._by_chance = [_shares(np.bincount(own, minlength=LEVELS) + 0.5) for own in by_chance.T]
        self._points, self._most = np.zeros((2, len(rows)), np.float32)
        for place in range(len(columns)):
            points, most = self._part(place)
            self._points += points
            self._most += most

    def agreement(self, without: int | None = None) -> np.ndarray:
        """From 0 to 1, over the columns that both rows have."""
        points, most = (0, 0) if without is None else self._part(without)
        return (self._points - points) / (self._most - most + 0.1)

    def disagreement(self) -> np.ndarray:
        """About how many telling columns hold quite different values."""
        unlike = (self._levels == DIFFERENT) | (self._levels == DIFFERENT + 1)
        return np.minimum(unlike @ np.array([column.entropy for column in self._columns], np.float32), 2)

    def evidence(self, same: np.ndarray, other: np.ndarray) -> dict[str, np.ndarray]:
        """In log odds. `same` and `other` say how much each pair counts as one item, and as two."""
        near, random, surprise = np.zeros((3, len(same)), np.float32)
        for place, (column, chance) in enumerate(zip(self._columns, self._by_chance, strict=True)):
            levels = self._levels[:, place]
            m = _shares(np.bincount(levels, self._surest(same, place), LEVELS) + _USUAL_PAIRS * _USUAL_MATCH)
            u = _shares(np.bincount(levels, other, LEVELS) + _USUAL_PAIRS * chance)
            near += np.log(m / u)[levels]
            # To share a rare value says more than to share a common one.
            rarity = (column.counts / len(column.codes))[column.codes[self._rows]]
            random += np.log(m[levels] / np.where(levels == EQUAL, rarity, chance[levels]))
            as_bad = np.log(np.cumsum(m[DIFFERENT:]))
            surprise += np.concatenate([[0], as_bad - m[DIFFERENT:] @ as_bad])[levels]
        return {
            "against similar rows": near,
            "against any rows": random - np.log(len(self._columns[0].codes)),
            "surprise": np.minimum(surprise + _USUAL_SURPRISE, 0),
        }

    def _surest(self, same: np.ndarray, place: int) -> np.ndarray:
        """Those that agree best in the other columns, or relatives would teach that first names differ."""
        steps = np.round(100 * self.agreement(place)).astype(np.int8).clip(0)
        counted = np.cumsum(np.bincount(steps, same, 1))
        return same * (steps >= np.searchsorted(counted, _LEFT_ASIDE * counted[-1]))

    def _part(self, place: int) -> tuple[np.ndarray, np.ndarray]:
        levels = self._levels[:, place]
        most = (levels != MISSING) * np.float32(self._weights[place])
        return most * (levels - DIFFERENT) / np.float32(EQUAL - DIFFERENT), most


def of_signs(signs: Mapping[str, np.ndarray], same: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The log odds of signs, such as that the numbers differ, that say nothing until there are pairs."""
    odds = np.zeros(len(same), np.float32)
    for sign in signs.values():
        levels = sign.astype(np.int8)
        u = np.bincount(levels, other, 1) + 1
        m = np.bincount(levels, same, 1) + _USUAL_PAIRS * u / u.sum()
        odds += np.log(m / m.sum() / (u / u.sum()))[levels]
    return odds


def _shares(counts: np.ndarray) -> np.ndarray:
    """Among the pairs in which both rows have a value. A missing one says nothing."""
    shares = counts / counts[DIFFERENT:].sum()
    shares[MISSING] = 1
    return shares
