"""The weight of each built-in source. docs/naming-method.md tells how these were chosen."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Strengths:
    question: float = 0.0
    hearst: float = 0.0
    row: float = 0.0
    guess_similarity: float = 0.0
    value_similarity: float = 0.0
    kind: float = 0.0
    subject: float = 0.0
    place: float = 0.0
    baseline: float = 0.0
    """How much of a name's commonness is taken off its log-probability."""


IN_TABLE = Strengths(
    question=1.2,
    hearst=0.2,
    row=0.4,
    guess_similarity=0.2,
    value_similarity=0.1,
    kind=0.9,
    subject=0.4,
    place=1.5,
    baseline=0.9,
)
IN_TABLE_FOUND = replace(IN_TABLE, guess_similarity=0.5, row=0.35, subject=1.8, baseline=0.8)
"""Among found names, many are topical words that no table would have as a column."""
ALONE = Strengths(
    question=0.5, hearst=0.6, guess_similarity=0.8, value_similarity=0.4, kind=0.9, baseline=0.6
)
WITHOUT_MODEL = Strengths(kind=1.5, subject=1.0, place=1.5)

USUAL_NAME = 6.0
"""The preference for a found name that the vocabulary knows."""
_COINED_PHRASE = 0.4


def preference(found: str, *, known: bool) -> float:
    return USUAL_NAME if known else _COINED_PHRASE if " " in found else 1.0
