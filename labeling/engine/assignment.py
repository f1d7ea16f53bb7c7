"""Chooses the names of a table together."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

REPEAT_PENALTY = 3.0
_FLOOR = 1e-12
_FORBIDDEN = 1e9

Scores = Sequence[Mapping[str, float]]
"""For each column, the score of each of its candidates."""


def greedy(scores: Scores, *, taken: Collection[str] = ()) -> list[str | None]:
    """The paper's way: the best remaining pair of column and label first, and each label once."""
    chosen: list[str | None] = [None] * len(scores)
    used = set(taken)
    pairs = [(-score, column, label) for column, own in enumerate(scores) for label, score in own.items()]
    for _, column, label in sorted(pairs):
        if chosen[column] is None and label not in used:
            chosen[column] = label
            used.add(label)
    return chosen


def matched(scores: Scores, *, taken: Collection[str] = ()) -> list[str | None]:
    """The choice with the greatest sum of log scores, where every repeat of a label costs the penalty.

    `taken` are labels that other columns already have.
    """
    from scipy.optimize import linear_sum_assignment

    offered = Counter(label for own in scores for label in own)
    # One seat for each label, and for each column a seat of its own that repeats its best label.
    labels = list(offered)
    seat_of = {label: seat for seat, label in enumerate(labels)}
    costs = np.full((len(scores), len(labels) + len(scores)), _FORBIDDEN)
    for column, own in enumerate(scores):
        for label, score in own.items():
            costs[column, seat_of[label]] = _cost(score) + REPEAT_PENALTY * (label in taken)
        costs[column, len(labels) + column] = _cost(max(own.values(), default=0)) + REPEAT_PENALTY
    _, seats = linear_sum_assignment(costs)
    return [
        labels[seat] if seat < len(labels) else max(own, key=own.__getitem__, default=None)
        for own, seat in zip(scores, seats, strict=True)
    ]


def _cost(score: float) -> float:
    return -math.log(max(score, _FLOOR))
