import numpy as np
from scipy.optimize import rosen, rosen_der

from labelwright.learning.lbfgs import minimise


def test_it_follows_a_curved_valley_in_few_steps_and_never_uphill():
    def valley(point):
        return rosen(point), rosen_der(point)

    start = np.array([-1.2, 1])
    np.testing.assert_allclose(minimise(valley, start, max_iterations=700, tolerance=0).point, 1, atol=1e-4)
    values = [minimise(valley, start, max_iterations=n).value for n in range(12)]
    assert values == sorted(values, reverse=True)


def test_it_learns_the_curvature():
    scales = np.geomspace(1, 1000, 20)
    calls = []

    def bowl(point):
        calls.append(point)
        return scales @ point**2 / 2, scales * point

    assert minimise(bowl, np.ones(20), max_iterations=100).value < 1e-4
    assert len(calls) < 125


def test_a_looser_tolerance_stops_sooner():
    def flat(point):
        return 1 + (point**4).sum(), 4 * point**3

    loose, tight = (minimise(flat, np.array([3.0, -2]), tolerance=each) for each in (1e-2, 1e-10))
    assert (loose.converged, tight.converged, loose.iterations < tight.iterations) == (True, True, True)


def test_a_search_that_finds_no_way_down_has_not_converged():
    found = minimise(lambda point: (point @ point, -point), np.ones(2))
    assert (found.converged, found.point.tolist()) == (False, [1, 1])
