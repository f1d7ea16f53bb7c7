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


IN_TABLE = Strengths(0.35, 0.15, 0.3, 0.3, 0.25, 0.8, 0.5)
ALONE = Strengths(0.4, 0.6, 0.0, 0.6, 0.4, 0.8, 0.0)
WITHOUT_MODEL = Strengths(0.0, 0.0, 0.0, 0.0, 0.0, 1.5, 1.0)

USUAL_NAME = 2.0
"""The preference for a found name that the vocabulary knows."""
