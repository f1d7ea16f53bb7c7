"""Viterbi and forward-backward over the nested HMM's states, which are (inner state, attribute).

A step either stays within its attribute, or leaves by END and enters the next. Taking the two apart costs
attributes² a token, where one matrix over all the states would cost many times that.
"""

from typing import NamedTuple

import numpy as np

from labelwright.learning.chain import Chains


class Steps(NamedTuple):
    entering: np.ndarray  # (inner states, attributes)
    inner: np.ndarray  # (before, after, attributes)
    leaving: np.ndarray  # (inner states, attributes)
    start: np.ndarray  # (attributes,)
    outer: np.ndarray  # (before, after)
    end: np.ndarray  # (attributes,)


class Search:
    def __init__(self, steps: Steps, emissions: np.ndarray, word_ids: np.ndarray, chains: Chains) -> None:
        """`emissions` is (words, inner states + 1, attributes), with END's last."""
        self._steps, self._emissions, self._chains = steps, emissions, chains
        self._words = word_ids[chains.items]
        self._first = slice(len(chains.firsts))

    def best_path(self) -> tuple[np.ndarray, np.ndarray]:
        """For each token, its state and whether END comes next."""
        steps, chains, best = self._steps, self._chains, self._opened()
        for before, now in chains.steps:
            emitted = self._emissions[self._words[now]]
            left = (best[before] * steps.leaving).max(axis=1) * emitted[:, -1]
            arrived = _best_arrivals(left, steps.outer)[:, None] * steps.entering
            for state, onward in enumerate(steps.inner):
                np.maximum(arrived, best[before, state, None] * onward, out=arrived)
            best[now] = _scaled(arrived * emitted[:, :-1])
        path, closes = np.zeros(len(best), np.intp), np.ones(len(best), bool)
        lasts = chains.places[chains.lasts]
        path[lasts] = _flat(best[lasts] * steps.leaving * steps.end).argmax(axis=1)
        for before, now in reversed(chains.steps):
            (states, attributes), rows = np.divmod(path[now], len(steps.outer)), np.arange(len(path[now]))
            into = self._emissions[self._words[now], -1] * steps.outer.T[attributes]
            leaving = _flat(best[before] * steps.leaving * into[:, None])
            staying = best[before][rows, :, attributes] * steps.inner[:, states, attributes].T
            closes[before] = leaving.max(axis=1) * steps.entering[states, attributes] > staying.max(axis=1)
            stayed = staying.argmax(axis=1) * len(steps.outer) + attributes
            path[before] = np.where(closes[before], leaving.argmax(axis=1), stayed)
        return path[chains.places], closes[chains.places]

    def marginals(self) -> np.ndarray:
        """(tokens, states)."""
        steps, chains, forward = self._steps, self._chains, self._opened()
        for before, now in chains.steps:
            emitted = self._emissions[self._words[now]]
            left = np.einsum("nsa,sa->na", forward[before], steps.leaving) * emitted[:, -1]
            arrived = np.einsum("nsa,sta->nta", forward[before], steps.inner)
            arrived += (left @ steps.outer)[:, None] * steps.entering
            forward[now] = _scaled(arrived * emitted[:, :-1])
        backward = np.tile(steps.leaving * steps.end, (self._first.stop, 1, 1))
        for _before, now in reversed(chains.steps):
            emitted, running = self._emissions[self._words[now]], backward[: now.stop - now.start]
            forward[now] = _scaled(forward[now] * running)
            onward = running * emitted[:, :-1]
            left = np.einsum("nta,ta->na", onward, steps.entering) @ steps.outer.T * emitted[:, -1]
            running[:] = _scaled(
                np.einsum("nta,sta->nsa", onward, steps.inner) + left[:, None] * steps.leaving
            )
        forward[self._first] = _scaled(forward[self._first] * backward)
        return _flat(forward)[chains.places]

    def _opened(self) -> np.ndarray:
        """Room for every token, with the first of each ad filled in."""
        steps = self._steps
        scores = np.empty((len(self._words), *steps.entering.shape))
        emitted = self._emissions[self._words[self._first], :-1]
        scores[self._first] = _scaled(steps.start * steps.entering * emitted)
        return scores


def _best_arrivals(left: np.ndarray, outer: np.ndarray) -> np.ndarray:
    """Only an attribute whose best step beats the likeliest attribute's worst can be on a best path."""
    rows, likeliest = np.arange(len(left)), left.argmax(axis=1)
    least = left[rows, likeliest] * outer.min(axis=1)[likeliest]
    rows, attributes = np.nonzero(left * outer.max(axis=1) >= least[:, None])
    arrivals = outer[attributes] * left[rows, attributes, None]
    return np.maximum.reduceat(arrivals, np.flatnonzero(np.diff(rows, prepend=-1)))


def _scaled(scores: np.ndarray) -> np.ndarray:
    scores /= _flat(scores).sum(axis=1)[:, None, None]
    return scores


def _flat(scores: np.ndarray) -> np.ndarray:
    return scores.reshape(len(scores), -1)
