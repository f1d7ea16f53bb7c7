"""Limited-memory BFGS in the precision of its input.

SciPy's works only in float64, and with a CRF's million weights its own bookkeeping costs more than
the likelihood does.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from labelwright.progress import Progress, silent
from labelwright.translation import gettext as _

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]

_MEMORY = 6
_PATIENCE = 4
_HALVINGS = 25


@dataclass(frozen=True)
class Minimum:
    point: np.ndarray
    value: float
    iterations: int
    converged: bool  # False when the iteration cap or a failed line search ended the search.


def minimise(
    objective: Objective,
    start: np.ndarray,
    *,
    max_iterations: int = 100,
    tolerance: float = 1e-4,
    progress: Progress = silent,
) -> Minimum:
    """Converged means that the last few steps together gained under `tolerance` of the value."""
    point = start
    value, gradient = objective(point)
    values = [value]
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=_MEMORY)
    for iteration in range(max_iterations):
        progress(_("Training"), iteration, max_iterations)
        direction = _direction(gradient, history)
        slope = float(direction @ gradient)
        stalled = len(values) > _PATIENCE and values[-1 - _PATIENCE] - value <= tolerance * abs(value)
        if stalled or -slope <= np.finfo(point.dtype).eps * abs(value):
            return Minimum(point, value, iteration, converged=True)
        for _halving in range(_HALVINGS):
            next_point = point + direction
            next_value, next_gradient = objective(next_point)
            if next_value <= value + 1e-4 * slope:
                break
            direction *= 0.5
            slope *= 0.5
        else:
            return Minimum(point, value, iteration, converged=False)
        change = next_gradient - gradient
        if (curvature := float(direction @ change)) > 0:
            history.append((direction, change, curvature))
        point, value, gradient = next_point, next_value, next_gradient
        values.append(value)
    return Minimum(point, value, max_iterations, converged=False)


def _direction(gradient: np.ndarray, history: deque[tuple[np.ndarray, np.ndarray, float]]) -> np.ndarray:
    if not history:
        return -gradient / max(float(np.linalg.norm(gradient)), 1.0)
    direction, scratch, shares = -gradient, np.empty_like(gradient), []
    for move, change, curvature in reversed(history):
        shares.append(float(move @ direction) / curvature)
        direction -= np.multiply(change, shares[-1], out=scratch)
    change, curvature = history[-1][1:]
    direction *= curvature / float(change @ change)
    for (move, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction += np.multiply(move, share - float(change @ direction) / curvature, out=scratch)
    return direction
