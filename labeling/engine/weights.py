"""The say that each built-in source has. docs/naming-method.md tells how these were chosen."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Strengths:
    question: float
    hearst: float
    row: float
    guess_likeness: float
    value_likeness: float
    kind: float
    subject: float
    baseline: float = 0.0
    """How much of a name's commonness is taken off its log-probability."""


IN_TABLE = Strengths(1.1, 0.1, 0.45, 0.25, 0.1, 0.7, 0.3, 0.7)
ALONE = Strengths(0.4, 0.6, 0.0, 0.6, 0.4, 0.8, 0.0, 0.6)
WITHOUT_MODEL = Strengths(0.0, 0.0, 0.0, 0.0, 0.0, 1.5, 1.0)

USUAL_NAME = 3.0
"""The preference for a found name that the vocabulary knows."""
