import numpy as np
import pytest
from scipy import optimize, sparse

from labelwright.learning.chain import Chains, viterbi
from labelwright.learning.crf import ChainTerm, Features, ItemTerm, Weights, fit

STATES, WIDTH = 3, 6


@pytest.fixture
def terms():
    random = np.random.default_rng(0)
    features = Features(sparse.csr_array(random.integers(2, size=(9, 4)) * 1.0), random.normal(size=(9, 2)))
    return [
        ChainTerm(features, Chains([4, 0, 1, 4]), random.integers(STATES, size=9), weight=0.7),
        ItemTerm(features, random.integers(STATES, size=9), weight=random.random(9)),
    ]


def loss_and_gradient(vector, terms):
    gradient = Weights(np.zeros_like(vector), STATES)
    return sum(term(Weights(vector, STATES), gradient) for term in terms), gradient.vector


def test_loss_of_zero_weights_is_that_of_guessing(terms):
    loss, _ = loss_and_gradient(Weights.zeros(WIDTH, STATES, float).vector, terms)
    assert loss == pytest.approx(np.log(STATES) * (0.7 * 9 + terms[1].weight.sum()))


def test_gradient_agrees_with_finite_differences(terms):
    point = np.random.default_rng(1).normal(size=Weights.zeros(WIDTH, STATES).vector.size)
    numeric = optimize.approx_fprime(point, lambda vector: loss_and_gradient(vector, terms)[0])
    np.testing.assert_allclose(loss_and_gradient(point, terms)[1], numeric, atol=1e-5)


def test_reaches_the_minimum_that_scipy_finds(terms):
    start = Weights.zeros(WIDTH, STATES, float)
    ours = fit(terms, start, l2=0.5, tolerance=1e-10)
    theirs = optimize.minimize(lambda v: loss_and_gradient(v, terms)[0] + 0.25 * v @ v, start.vector)
    assert ours.converged
    np.testing.assert_allclose(ours.weights.vector, theirs.x, atol=1e-3)


def test_the_iteration_cap_is_not_convergence(terms):
    result = fit(terms, Weights.zeros(WIDTH, STATES, float), l2=0.5, max_iterations=2)
    assert (result.iterations, result.converged) == (2, False)


def test_learns_an_order_that_no_feature_shows():
    features = Features(np.ones((12, 1), np.float32))
    chains, labels = Chains([6, 6]), np.arange(12) % 3
    weights = fit([ChainTerm(features, chains, labels)], Weights.zeros(1, 3), l2=0.1).weights
    assert weights.vector.dtype == np.float32
    assert viterbi(features.scores(weights.state), chains, weights.transitions).tolist() == labels.tolist()
