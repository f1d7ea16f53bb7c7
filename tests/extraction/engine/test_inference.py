"""Gradients against finite differences, and inference against brute force."""

from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from extraction.engine.crf import skips
from extraction.engine.crf.random_field import fit_random_field
from extraction.engine.crf.templates import default_templates
from extraction.engine.layouts.viterbi import UNPLACED, best_paths
from extraction.engine.mapping.matching import match
from labelwright.files.records import Element, Record
from labelwright.learning import crf
from labelwright.learning.chain import Chains


def with_paths(*records):
    return [Record("s", tuple(Element("x", path=path.strip()) for path in record)) for record in records]


def test_edges_join_near_elements_and_those_of_one_path_within_a_record():
    graph = skips.Graph.of(with_paths("ab a", "a"))
    assert set(zip(graph.earlier, graph.later, graph.kinds, strict=True)) == {
        *((at, at + 1, skips.NEXT) for at in range(3)),
        (0, 2, skips.TWO_APART),
        (1, 3, skips.TWO_APART),
        (0, 3, skips.THREE_APART),
        (0, 3, skips.SAME_PATH),
    }


@pytest.fixture
def pseudo_likelihood():
    random, graph = np.random.default_rng(0), skips.Graph.of(with_paths("abaca", "bb", "a"))
    scores, labels = random.normal(size=(8, 3)), random.integers(3, size=8)
    loss = skips.PseudoLikelihood(graph, scores, random.normal(size=(3, 3)), labels)
    return loss, random.normal(size=27), graph, scores, labels


def test_the_gradient_of_the_skip_weights(pseudo_likelihood):
    loss, point, *_ = pseudo_likelihood
    np.testing.assert_allclose(loss(point)[1], approx_fprime(point, lambda x: loss(x)[0]), atol=1e-4)


def test_pseudo_likelihood_is_that_of_each_label_given_the_others(pseudo_likelihood):
    loss, point, graph, scores, labels = pseudo_likelihood
    expected = point @ point / 2
    for at, label in enumerate(labels):
        changed = [np.where(np.arange(8) == at, state, labels) for state in range(3)]
        totals = [graph.total(scores, loss.pairs(point), each).sum() for each in changed]
        expected += np.logaddexp.reduce(totals) - totals[label]
    assert loss(point)[0] == pytest.approx(expected)


def test_the_gradient_of_records_and_cells_together(monkeypatch):
    fit, terms = crf.fit, []
    monkeypatch.setattr(
        crf, "fit", lambda given, *args, **options: terms.extend(given) or fit(given, *args, **options)
    )
    records = [Record("s", (Element("Emma"), Element("$5"), Element("Buy")))]
    field = fit_random_field(default_templates()[:3], [["Dune"], ["$7"]], records, np.array([1, 2, 0]))

    def objective(vector):
        gradient = crf.Weights(np.zeros_like(vector), 3)
        return sum(term(crf.Weights(vector, 3), gradient) for term in terms), gradient.vector

    point = np.random.default_rng(0).normal(size=len(field.weights.vector)) / 4
    assert len(terms) == 2
    np.testing.assert_allclose(
        objective(point)[1], approx_fprime(point, lambda x: objective(x)[0]), atol=1e-4
    )


def test_gibbs_sampling_finds_what_brute_force_finds_and_repeats_itself():
    random, count = np.random.default_rng(1), 40
    graph = skips.Graph.of(with_paths(*["abaca"] * count))
    scores, pairs = random.normal(size=(5 * count, 3)), random.normal(size=(skips.KINDS, 3, 3)) / 2
    every = [graph.total(scores, pairs, np.tile(labels, count)) for labels in product(range(3), repeat=5)]
    start = scores.argmax(axis=1)
    found = skips.anneal(graph, scores, pairs, start)
    totals = graph.total(scores, pairs, found)
    assert np.isclose(graph.total(scores, pairs, start), np.max(every, axis=0)).mean() < 0.3
    assert np.isclose(totals, np.max(every, axis=0)).mean() >= 0.9
    assert (totals >= graph.total(scores, pairs, start)).all()
    assert (skips.anneal(graph, scores, pairs, start) == found).all()


def path_score(places, enter, stay, stray):
    total, last = 0, None
    for at, place in enumerate(places):
        total += stray if place == UNPLACED else (stay if place == last else enter)[at, place]
        last = last if place == UNPLACED else place
    return total


def test_the_best_path_is_what_brute_force_finds():
    random, lengths = np.random.default_rng(2), [4, 0, 1, 3, 4, 2] * 4
    enter, stay = random.normal(size=(2, sum(lengths), 3))
    found = best_paths(enter, stay, Chains(lengths), -0.5)
    for rows in np.split(np.arange(sum(lengths)), np.cumsum(lengths)[:-1]):
        paths = [
            np.where(kept, slots, UNPLACED)
            for slots in combinations_with_replacement(range(3), len(rows))
            for kept in product((True, False), repeat=len(rows))
        ]
        best = max(paths, key=lambda path, rows=rows: path_score(path, enter[rows], stay[rows], -0.5))
        assert found[rows].tolist() == best.tolist()


def test_matching_is_exact_where_there_is_no_loop():
    odds, exact = np.array([[6.0, 0.0], [3.0, 2.0], [0.0, 0.5]]), np.zeros((3, 3))
    for states in product(range(3), repeat=3):
        if states.count(1) < 2 and states.count(2) < 2:
            exact[range(3), states] += np.prod([odds[at, s - 1] for at, s in enumerate(states) if s])
    found = match(odds, np.zeros_like(odds), 1 - np.eye(3))
    np.testing.assert_allclose(found, exact / exact.sum(axis=1, keepdims=True), atol=1e-4)


@pytest.mark.parametrize(("second", "cooccurrence"), [(1, 1 - np.eye(2)), (0, np.zeros((2, 2)))])
def test_slots_do_not_compete_for_a_repeating_column_or_when_they_never_meet(second, cooccurrence):
    found = match(np.array([[9.0], [4.0]]), np.full((2, 1), second), cooccurrence)
    assert found[:, 1] == pytest.approx([0.9, 0.8])
