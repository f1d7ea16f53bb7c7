"""The skip edges of a skip-chain CRF: where they are, their weights, and Gibbs sampling over them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import log_softmax

from labelwright.files.records import Record
from labelwright.learning.chain import Chains, Transitions
from labelwright.learning.lbfgs import minimise

KINDS = 4
NEXT, TWO_APART, THREE_APART, SAME_PATH = range(KINDS)

_SWEEPS = 50
_L2 = 1.0
_SAME_PATH_REACH = 3  # Joining all the elements of one path would grow with the square of a record.


@dataclass(frozen=True)
class Graph:
    """Edges from an earlier to a later element of a record. Those of the chain are the kind NEXT."""

    chains: Chains
    earlier: np.ndarray
    later: np.ndarray
    kinds: np.ndarray

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Graph":
        chains = Chains([len(record.elements) for record in records])
        edges = []
        for kind, distance in ((NEXT, 1), (TWO_APART, 2), (THREE_APART, 3)):
            later = np.flatnonzero(chains.times >= distance)
            edges.append([later - distance, later, np.full_like(later, kind)])
        numbers = {"": 0}
        paths = np.array([numbers.setdefault(e.path, len(numbers)) for r in records for e in r.elements], int)
        rows = np.flatnonzero(paths)
        groups = chains.owners[rows] * len(numbers) + paths[rows]
        rows, groups = rows[np.argsort(groups, kind="stable")], np.sort(groups)
        for distance in range(1, _SAME_PATH_REACH + 1):
            pairs = np.flatnonzero(groups[distance:] == groups[:-distance])
            edges.append([rows[pairs], rows[pairs + distance], np.full_like(pairs, SAME_PATH)])
        return cls(chains, *np.concatenate(edges, axis=1))

    def total(self, scores: np.ndarray, pairs: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The score of each record. `pairs` is (KINDS, states, states)."""
        edges = pairs[self.kinds, labels[self.earlier], labels[self.later]]
        own = scores[np.arange(len(labels)), labels]
        return self.chains.sums(own + np.bincount(self.later, edges, len(labels)))

    def arrivals(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each edge from both ends: the element, its neighbour, and their table in `_both_ways`."""
        return (
            np.concatenate([self.later, self.earlier]),
            np.concatenate([self.earlier, self.later]),
            np.concatenate([self.kinds, self.kinds + KINDS]),
        )


def with_ends(scores: np.ndarray, chains: Chains, transitions: Transitions) -> np.ndarray:
    """The scores with those of opening and closing a record added in, so that only pairs remain."""
    scores = scores.copy()
    scores[chains.firsts] += transitions.start
    scores[chains.lasts] += transitions.end
    return scores


def _both_ways(pairs: np.ndarray) -> np.ndarray:
    """Row table × states + a neighbour's label holds what that neighbour adds to each label."""
    return np.concatenate([pairs, pairs.transpose(0, 2, 1)]).reshape(-1, pairs.shape[1])


class PseudoLikelihood:
    """The loss of each label given all its neighbours' true ones, as a function of the skip weights."""

    def __init__(self, graph: Graph, scores: np.ndarray, step: np.ndarray, labels: np.ndarray) -> None:
        self._scores, self._step, self._truth = scores, step, (np.arange(len(labels)), labels)
        elements, neighbours, tables = graph.arrivals()
        cells = elements, tables * len(step) + labels[neighbours]
        self._seen = sparse.csr_array((np.ones(len(elements)), cells), (len(labels), 2 * KINDS * len(step)))

    def pairs(self, skips: np.ndarray) -> np.ndarray:
        return np.concatenate([self._step[None], skips.reshape(KINDS - 1, *self._step.shape)])

    def __call__(self, skips: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(self._scores + self._seen @ _both_ways(self.pairs(skips)), axis=1)
        excess = np.exp(logs)
        excess[self._truth] -= 1
        forward, backward = (self._seen.T @ excess).reshape(2, KINDS, *self._step.shape)
        gradient = (forward + backward.transpose(0, 2, 1))[1:].ravel()
        return float(_L2 * (skips @ skips) / 2 - logs[self._truth].sum()), gradient + _L2 * skips


def fit_pairs(graph: Graph, scores: np.ndarray, step: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(KINDS, states, states): the chain's weights as they are, and skip weights fitted on top of them."""
    loss = PseudoLikelihood(graph, scores, step, labels)
    return loss.pairs(minimise(loss, np.zeros((KINDS - 1) * step.size)).point).astype(scores.dtype)


def anneal(graph: Graph, scores: np.ndarray, pairs: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Gibbs sampling from the labels `start`, cooling to 0. Each record keeps the best labels that it saw."""
    random, table, states = np.random.default_rng(0), _both_ways(pairs), pairs.shape[1]
    elements, neighbours, tables = graph.arrivals()
    sums = sparse.csr_array(
        (np.ones(len(elements), scores.dtype), (elements, np.arange(len(elements)))),
        (len(scores), len(elements)),
    )
    # Elements at one place in different records are independent, so they are drawn together.
    turns = []
    for time in range(int(graph.chains.lengths.max(initial=0))):
        rows = graph.chains.firsts[graph.chains.lasts - graph.chains.firsts >= time] + time
        part = sums[rows]
        turns.append((rows, part, neighbours[part.indices], tables[part.indices] * states))
    labels, best, best_totals = start.copy(), start.copy(), graph.total(scores, pairs, start)
    for temperature in np.linspace(1, 0, _SWEEPS):
        for rows, part, others, offsets in turns:
            seen = sparse.csr_array(
                (part.data, offsets + labels[others], part.indptr), (len(rows), len(table))
            )
            noise = random.standard_exponential((len(rows), states), np.float32)
            labels[rows] = (scores[rows] + seen @ table - temperature * np.log(noise + 1e-30)).argmax(axis=1)
        totals = graph.total(scores, pairs, labels)
        np.copyto(best, labels, where=(totals > best_totals)[graph.chains.owners])
        np.maximum(best_totals, totals, out=best_totals)
    return best
