"""A linear-chain conditional random field: its likelihood, its gradient, and fitting.

What is fitted is a sum of terms that share one set of weights. `ChainTerm` is labelled sequences;
`ItemTerm` is labelled items with no neighbours; any callable of the same form can join them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from labelwright.learning.chain import Chains, Transitions, forward_backward, path_scores
from labelwright.learning.lbfgs import minimise
from labelwright.progress import Progress, silent


class Features:
    """Matrices with a row for each item, side by side; each is a numpy array or a SciPy sparse one."""

    def __init__(self, *blocks: Any) -> None:
        self._blocks = blocks
        self._cuts = np.cumsum([block.shape[1] for block in blocks])
        self.width = int(self._cuts[-1])

    def scores(self, state_weights: np.ndarray) -> np.ndarray:
        """(width, states) to (items, states)."""
        parts = np.split(state_weights, self._cuts[:-1])
        total = self._blocks[0] @ parts[0]
        for block, part in zip(self._blocks[1:], parts[1:], strict=True):
            total += block @ part
        return total

    def gradient(self, score_gradient: np.ndarray) -> np.ndarray:
        """(items, states) to (width, states)."""
        return np.concatenate([block.T @ score_gradient for block in self._blocks])


class Weights:
    """Named views of one flat vector, which serves for a gradient too."""

    def __init__(self, vector: np.ndarray, states: int) -> None:
        self.vector = vector
        rows = vector.reshape(-1, states)
        self.state = rows[: -states - 2]  # (width, states)
        self.transitions = Transitions(start=rows[-2], step=rows[-states - 2 : -2], end=rows[-1])

    @classmethod
    def zeros(cls, width: int, states: int, dtype: type = np.float32) -> "Weights":
        return cls(np.zeros((width + states + 2) * states, dtype), states)


class Term(Protocol):
    def __call__(self, weights: Weights, gradient: Weights) -> float:
        """Returns a loss, and adds its gradient into `gradient`."""


def chain_loss(
    scores: np.ndarray, chains: Chains, transitions: Transitions, labels: np.ndarray
) -> tuple[float, np.ndarray, Transitions]:
    """The labels' negative log likelihood, and its gradients by `scores` and by `transitions`."""
    posterior = forward_backward(scores, chains, transitions, count_steps=True)
    loss = (posterior.log_partitions - path_scores(scores, chains, transitions, labels)).sum()
    excess, steps = posterior.marginals, posterior.step_counts
    assert steps is not None
    excess[np.arange(len(labels)), labels] -= 1
    later = np.flatnonzero(chains.times)
    steps -= np.bincount(labels[later - 1] * len(steps) + labels[later], None, steps.size).reshape(
        steps.shape
    )
    edges = excess[chains.firsts].sum(axis=0), excess[chains.lasts].sum(axis=0)
    return float(loss), excess, Transitions(start=edges[0], step=steps, end=edges[1])


def partial_chain_loss(
    scores: np.ndarray, chains: Chains, transitions: Transitions, allowed: np.ndarray
) -> tuple[float, np.ndarray, Transitions]:
    """As `chain_loss`, summed over all paths. `allowed` is (items, states): the log weight of each label."""
    free, bound = (
        forward_backward(each, chains, transitions, count_steps=True) for each in (scores, scores + allowed)
    )
    assert free.step_counts is not None
    assert bound.step_counts is not None
    excess, steps = free.marginals - bound.marginals, free.step_counts - bound.step_counts
    edges = excess[chains.firsts].sum(axis=0), excess[chains.lasts].sum(axis=0)
    loss = (free.log_partitions - bound.log_partitions).sum()
    return float(loss), excess, Transitions(start=edges[0], step=steps, end=edges[1])


@dataclass(frozen=True)
class ChainTerm:
    features: Features
    chains: Chains
    labels: np.ndarray  # (items,) state numbers
    weight: float = 1.0

    def __call__(self, weights: Weights, gradient: Weights) -> float:
        scores = self.features.scores(weights.state)
        loss, by_score, by_transition = chain_loss(scores, self.chains, weights.transitions, self.labels)
        by_score *= self.weight
        gradient.state += self.features.gradient(by_score)
        gradient.transitions.start[:] += self.weight * by_transition.start
        gradient.transitions.step[:] += self.weight * by_transition.step
        gradient.transitions.end[:] += self.weight * by_transition.end
        return self.weight * loss


@dataclass(frozen=True)
class ItemTerm:
    """Logistic regression on the state weights alone."""

    features: Features
    labels: np.ndarray  # (items,) state numbers
    weight: float | np.ndarray = 1.0  # One for all, or one an item.

    def __call__(self, weights: Weights, gradient: Weights) -> float:
        scores = self.features.scores(weights.state)
        scores -= scores.max(axis=1, keepdims=True)
        excess = np.exp(scores)
        totals = excess.sum(axis=1)
        chosen = np.arange(len(self.labels)), self.labels
        excess /= totals[:, None]
        excess[chosen] -= 1
        excess *= np.reshape(self.weight, (-1, 1))
        gradient.state += self.features.gradient(excess)
        return float((self.weight * (np.log(totals) - scores[chosen])).sum(dtype=np.float64))


@dataclass(frozen=True)
class Fit:
    weights: Weights
    iterations: int
    converged: bool  # Never true merely because the iterations ran out.


def fit(
    terms: Sequence[Term],
    start: Weights,
    *,
    l2: float | np.ndarray,
    max_iterations: int = 100,
    tolerance: float = 1e-4,
    progress: Progress = silent,
) -> Fit:
    """Minimises the terms plus l2 / 2 × weight², where `l2` is a number or as long as `start.vector`."""
    states = start.state.shape[1]

    def objective(vector: np.ndarray) -> tuple[float, np.ndarray]:
        weights, gradient = Weights(vector, states), Weights((l2 * vector).astype(vector.dtype), states)
        penalty = float(gradient.vector @ vector) / 2
        return penalty + sum(term(weights, gradient) for term in terms), gradient.vector

    found = minimise(
        objective, start.vector, max_iterations=max_iterations, tolerance=tolerance, progress=progress
    )
    return Fit(Weights(found.point, states), found.iterations, found.converged)
