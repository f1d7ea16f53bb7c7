"""Evidence that is an estimate, not a count."""

from collections.abc import Mapping, Sequence

import numpy as np

from labeling.engine.affinity import softmax
from labeling.engine.names import Name
from labeling.engine.results import Evidence


def estimate(
    source: str,
    names: Sequence[Name],
    rows: Mapping[str, Sequence[float] | np.ndarray],
    *,
    strength: float,
    note: str,
    phrases: Sequence[str] = (),
) -> Evidence:
    """`rows` holds, under each caption, a logarithmic score for every name."""
    shares = softmax(np.array(list(rows.values()), dtype=float)).tolist()
    labels = [name.label for name in names]
    return Evidence(source, list(rows), labels, shares, True, phrases, note=note, strength=strength)
