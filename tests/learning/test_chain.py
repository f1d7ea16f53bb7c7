from itertools import pairwise, product

import numpy as np
import pytest

from labelwright.learning import chain
from labelwright.learning.chain import (
    Chains,
    Transitions,
    forward_backward,
    path_scores,
    viterbi,
)

STATES = 3


def problem(seed, lengths):
    random = np.random.default_rng(seed)
    shapes = STATES, (STATES, STATES), STATES
    transitions = Transitions(*(2 * random.normal(size=shape) for shape in shapes))
    transitions.step[0, 1] = -np.inf
    return 2 * random.normal(size=(sum(lengths), STATES)), transitions


def every_path(scores, transitions):
    return {
        path: transitions.start[path[0]]
        + sum(scores[t, state] for t, state in enumerate(path))
        + sum(transitions.step[pair] for pair in pairwise(path))
        + transitions.end[path[-1]]
        for path in product(range(STATES), repeat=len(scores))
    }


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("lengths", [[1], [4], [2, 0, 5, 1, 5, 3, 0]])
def test_agrees_with_brute_force(seed, lengths):
    scores, transitions = problem(seed, lengths)
    chains = Chains(lengths)
    best = viterbi(scores, chains, transitions)
    posterior = forward_backward(scores, chains, transitions, count_steps=True)
    marginals, steps = np.zeros_like(scores), np.zeros((STATES, STATES))
    for sequence in np.flatnonzero(lengths):
        rows = np.flatnonzero(chains.owners == sequence)
        paths = every_path(scores[rows], transitions)
        total = np.logaddexp.reduce(list(paths.values()))
        assert tuple(best[rows]) == max(paths, key=paths.get)
        assert path_scores(scores, chains, transitions, best)[sequence] == pytest.approx(max(paths.values()))
        assert posterior.log_partitions[sequence] == pytest.approx(total)
        for path, score in paths.items():
            marginals[rows, path] += np.exp(score - total)
            for pair in pairwise(path):
                steps[pair] += np.exp(score - total)
    np.testing.assert_allclose(posterior.marginals, marginals, atol=1e-12)
    np.testing.assert_allclose(posterior.step_counts, steps, atol=1e-12)


@pytest.mark.parametrize("lengths", [[1], [2, 0, 5, 1, 5, 3, 0]])
def test_marginals_alone_agree_with_forward_backward(lengths):
    scores, transitions = problem(0, lengths)
    expected = forward_backward(scores, Chains(lengths), transitions).marginals
    np.testing.assert_allclose(chain.marginals(scores, Chains(lengths), transitions), expected)


def test_float32_survives_long_sequences_and_extreme_scores():
    scores, transitions = problem(0, [3000])
    posterior = forward_backward((100 * scores).astype(np.float32), Chains([3000]), transitions)
    assert posterior.marginals.dtype == np.float32
    np.testing.assert_allclose(posterior.marginals.sum(axis=1), 1, atol=1e-3)


@pytest.mark.parametrize("lengths", [[], [0, 0]])
def test_nothing_to_decode(lengths):
    scores, transitions = problem(0, lengths)
    assert len(viterbi(scores, Chains(lengths), transitions)) == 0
    assert forward_backward(scores, Chains(lengths), transitions).log_partitions.tolist() == lengths
