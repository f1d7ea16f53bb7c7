"""Exact inference on first-order chains, for many sequences at once.

Sequences lie end to end: `scores` is (items, states), in logarithms, and `Chains` says where each
sequence ends. Work is done in the precision of `scores`; float32 is about twice as fast.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Transitions:
    """Log scores of opening with a state, of `step[before, after]`, and of closing with a state."""

    start: np.ndarray
    step: np.ndarray
    end: np.ndarray


class Chains:
    """Lays sequences out by time, longest first, so that one array operation advances them all."""

    def __init__(self, lengths: Sequence[int] | np.ndarray) -> None:
        self.lengths = np.asarray(lengths, np.intp)
        ends = np.cumsum(self.lengths)
        filled = self.lengths > 0
        self.firsts = (ends - self.lengths)[filled]
        self.lasts = ends[filled] - 1
        self.owners = np.repeat(np.arange(len(self.lengths)), self.lengths)
        self.times = np.arange(len(self.owners)) - (ends - self.lengths)[self.owners]

    @cached_property
    def places(self) -> np.ndarray:
        """Each item's row in the layout by time."""
        ranks = np.argsort(np.argsort(-self.lengths, kind="stable"))
        return self._origins[self.times] + ranks[self.owners]

    @cached_property
    def items(self) -> np.ndarray:
        """Each row's item."""
        items = np.empty_like(self.places)
        items[self.places] = np.arange(len(items))
        return items

    @cached_property
    def steps(self) -> list[tuple[slice, slice]]:
        """For each time after the first: the rows of the sequences still running, one step ago and now."""
        origins = self._origins.tolist()
        return [
            (slice(before, before + after - now), slice(now, after))
            for before, now, after in zip(origins, origins[1:], origins[2:], strict=False)
        ]

    @cached_property
    def _origins(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(np.bincount(self.times))])

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Adds up one value an item within each sequence."""
        return np.bincount(self.owners, values, len(self.lengths))


@dataclass(frozen=True)
class Posterior:
    marginals: np.ndarray  # (items, states)
    log_partitions: np.ndarray  # (sequences,) 0 for an empty one
    step_counts: np.ndarray | None  # (states, states) expected over all sequences, if asked for


def viterbi(scores: np.ndarray, chains: Chains, transitions: Transitions) -> np.ndarray:
    """The state of each item on its sequence's best path."""
    best = _with_edges(scores, chains, transitions)
    into = np.ascontiguousarray(transitions.step.T, best.dtype)
    for before, now in chains.steps:
        best[now] += _best_arrivals(best[before], into)
    # Finding each predecessor again on the way back is cheaper than keeping them all on the way out.
    path = best.argmax(axis=1)
    for before, now in reversed(chains.steps):
        path[before] = (best[before] + into[path[now]]).argmax(axis=1)
    return path[chains.places]


def forward_backward(
    scores: np.ndarray, chains: Chains, transitions: Transitions, *, count_steps: bool = False
) -> Posterior:
    """Works on rescaled probabilities, where a step is one matrix product.

    A score more than about 28 (float32) or 230 (float64) below the best of its item, or a step that
    far below the best step, is raised to that: impossible becomes negligible, and nothing underflows.
    """
    evidence = _with_edges(scores, chains, transitions)
    peaks = evidence.max(axis=1, keepdims=True)
    step_peak = transitions.step.max()
    evidence = _floored_exp(np.subtract(evidence, peaks, out=evidence))
    step = _floored_exp((transitions.step - step_peak).astype(evidence.dtype))
    forward, scales = _forward(evidence, chains, step)
    evidence /= scales
    backward = np.ones_like(forward)
    back_step = np.ascontiguousarray(step.T)
    for before, now in reversed(chains.steps):
        onward = evidence[now]
        onward *= backward[now]
        np.dot(onward, back_step, out=backward[before])
    counts = _step_counts(forward, evidence, chains) * step if count_steps else None
    forward *= backward
    logs = chains.sums((np.log(scales) + peaks)[chains.places, 0])
    logs = logs + step_peak * np.maximum(chains.lengths - 1, 0)
    return Posterior(forward.take(chains.places, axis=0), logs, counts)


def marginals(scores: np.ndarray, chains: Chains, transitions: Transitions) -> np.ndarray:
    """Those of `forward_backward` alone, faster, where each item has a score near 0 and none far above 60."""
    beliefs = _with_edges(scores, chains, transitions)
    np.exp(beliefs.clip(-28, 60, out=beliefs), out=beliefs)
    step = _floored_exp((transitions.step - transitions.step.max()).astype(beliefs.dtype))
    expected, back_step = np.empty_like(beliefs), np.ascontiguousarray(step.T)
    ones = np.ones((len(step), 1), beliefs.dtype)
    normalise(beliefs[: len(chains.firsts)], ones)
    for before, now in chains.steps:
        rows = beliefs[now]
        rows *= np.dot(beliefs[before], step, out=expected[now])
        normalise(rows, ones)
    for before, now in reversed(chains.steps):
        rows = beliefs[before]
        rows *= np.dot(beliefs[now] / expected[now], back_step)
    return beliefs.take(chains.places, axis=0)


def normalise(rows: np.ndarray, ones: np.ndarray) -> np.ndarray:
    """In place. A product with a column of ones is several times as fast as a sum along short rows."""
    rows *= np.reciprocal(np.dot(rows, ones))
    return rows


def path_scores(scores: np.ndarray, chains: Chains, transitions: Transitions, path: np.ndarray) -> np.ndarray:
    """The log score of each sequence along the given states."""
    arrivals = transitions.step[np.roll(path, 1), path]
    arrivals[chains.firsts] = transitions.start[path[chains.firsts]]
    arrivals[chains.lasts] += transitions.end[path[chains.lasts]]
    return chains.sums(arrivals + scores[np.arange(len(path)), path])


def _with_edges(scores: np.ndarray, chains: Chains, transitions: Transitions) -> np.ndarray:
    by_time = scores.take(chains.items, axis=0)
    by_time[chains.places[chains.firsts]] += transitions.start
    by_time[chains.places[chains.lasts]] += transitions.end
    return by_time


def _best_arrivals(best: np.ndarray, into: np.ndarray) -> np.ndarray:
    if len(best) < len(into):
        return (best[:, None, :] + into).max(axis=2)
    # With many sequences, a state at a time keeps the work in the processor's cache.
    by_state = np.ascontiguousarray(best.T)
    return np.array([(by_state + row[:, None]).max(axis=0) for row in into]).T


def _floored_exp(logs: np.ndarray) -> np.ndarray:
    np.maximum(logs, -28 if logs.dtype == np.float32 else -230, out=logs)
    return np.exp(logs, out=logs)


def _forward(evidence: np.ndarray, chains: Chains, step: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    forward = np.empty_like(evidence)
    scales = np.empty((len(evidence), 1), evidence.dtype)
    ones = np.ones((len(step), 1), evidence.dtype)
    first = slice(len(chains.firsts))
    scales[first] = evidence[first] @ ones
    forward[first] = evidence[first] / scales[first]
    for before, now in chains.steps:
        row = np.dot(forward[before], step, out=forward[now])
        row *= evidence[now]
        row /= np.dot(row, ones, out=scales[now])
    return forward, scales


def _step_counts(forward: np.ndarray, onward: np.ndarray, chains: Chains) -> np.ndarray:
    opening = len(chains.firsts)
    return forward.take(chains.places[chains.items[opening:] - 1], axis=0).T @ onward[opening:]
