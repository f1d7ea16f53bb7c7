"""Label-Attribute Affinity (Sevalho, 2007)."""

from collections.abc import Sequence

import numpy as np

from labeling.engine.results import Evidence

_SETTLED_ERRORS = 2.0
_FEWEST_TO_SETTLE = 3


def shares(weights: Sequence[Sequence[float | None]]) -> np.ndarray:
    """Each value's weights as shares of its total, (values, labels), with NaN for a failed query.

    A value with no evidence is left out.
    """
    if not len(weights):
        return np.empty((0, 0))
    matrix = np.array(weights, dtype=float)
    totals = np.nansum(matrix, axis=1, keepdims=True)
    seen = totals[:, 0] > 0
    return matrix[seen] / totals[seen]


def affinity(weights: Sequence[Sequence[float | None]]) -> np.ndarray | None:
    """Each label's mean share over the values, or None if no value has any evidence.

    A label is averaged over the values for which its query was answered. If there are none, it gets an
    even share: nothing is known against it.
    """
    rows = shares(weights)
    if not rows.size:
        return None
    answered = (~np.isnan(rows)).sum(axis=0)
    means = np.where(answered, np.nansum(rows, axis=0) / np.maximum(answered, 1), 1 / rows.shape[1])
    return means / means.sum()


def laa(evidence: Evidence) -> dict[str, float]:
    """By label; empty if no value has any evidence."""
    found = affinity(evidence.weights)
    return {} if found is None else dict(zip(evidence.labels, found.tolist(), strict=True))


def settled(weights: Sequence[Sequence[float | None]]) -> bool:
    """Whether the leader is so far ahead of the runner-up that more values would hardly change that."""
    rows = np.nan_to_num(shares(weights))
    if len(rows) < _FEWEST_TO_SETTLE:
        return False
    if rows.shape[1] < 2:
        return True
    second, first = np.argsort(rows.mean(axis=0))[-2:]
    lead = rows[:, first] - rows[:, second]
    return bool(lead.mean() > _SETTLED_ERRORS * lead.std(ddof=1) / np.sqrt(len(lead)))


def softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
