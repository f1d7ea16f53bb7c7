"""Turns a model's probabilities into how often it was right on ads held back."""

from dataclasses import dataclass

import numpy as np

_BANDS = 10
#: A model's probabilities, rising, and the share of tokens that bore each out.
Curve = tuple[list[float], list[float]]
_UNCHANGED: Curve = ([0, 1], [0, 1])


@dataclass(frozen=True)
class Calibration:
    """`dataclasses.asdict` gives JSON from which it can be made again."""

    #: For a token that the model tags: that its label is right, and that it has any label.
    right: Curve = _UNCHANGED
    any_label: Curve = _UNCHANGED
    #: For one that it leaves: that it has a label after all.
    missed: Curve = _UNCHANGED

    @classmethod
    def learn(
        cls, truth: np.ndarray, said: np.ndarray, sureness: np.ndarray, extra: np.ndarray
    ) -> "Calibration":
        """For each token: both labels, the probability of the model's, and that of EXTRA."""
        tags = said > 0
        right, any_label = (
            _curve(sureness[tags], (said == truth)[tags]),
            _curve(1 - extra[tags], truth[tags] > 0),
        )
        missed = _curve(1 - extra[~tags], truth[~tags] > 0)
        # Where the model doubts more than it did of any ad held back, so does the curve.
        return cls(
            ([0, *right[0]], [0, *right[1]]),
            ([0, *any_label[0]], [0, *any_label[1]]),
            ([*missed[0], 1], [*missed[1], 1]),
        )

    def apply(
        self, tags: np.ndarray, sureness: np.ndarray, extra: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Only a tagged token's `sureness` is of any use, and so only that is changed."""
        labelled, right = np.interp(1 - extra, *self.missed), sureness.copy()
        right[tags] = np.interp(sureness[tags], *self.right)
        labelled[tags] = np.maximum(np.interp(1 - extra[tags], *self.any_label), right[tags])
        return right, 1 - labelled


def _curve(probabilities: np.ndarray, outcomes: np.ndarray) -> Curve:
    if not len(outcomes):
        return _UNCHANGED
    edges = np.quantile(probabilities, np.linspace(0, 1, _BANDS + 1)[1:-1])
    _edges, bands, sizes = np.unique(
        edges.searchsorted(probabilities), return_inverse=True, return_counts=True
    )
    # Half a token each way, so that a small band is never certain.
    shares = (np.bincount(bands, outcomes) + 0.5) / (sizes + 1)
    return (np.bincount(bands, probabilities) / sizes).tolist(), _isotonic(shares.tolist(), sizes.tolist())


def _isotonic(values: list[float], weights: list[int]) -> list[float]:
    """Pools adjacent violators. Importing SciPy's would take longer than the rest of calibrating."""
    pools: list[tuple[float, int, int]] = []
    for value, weight in zip(values, weights, strict=True):
        total, mass, count = value * weight, weight, 1
        while pools and pools[-1][0] / pools[-1][1] > total / mass:
            before = pools.pop()
            total, mass, count = total + before[0], mass + before[1], count + before[2]
        pools.append((total, mass, count))
    return [total / mass for total, mass, count in pools for _ in range(count)]
