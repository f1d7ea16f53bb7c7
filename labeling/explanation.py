"""Lays out the evidence behind a column's bars for "why?"."""

from dataclasses import dataclass
from typing import Any

from labeling.engine.affinity import affinity
from labeling.models import Suggestion

_LABELS_SHOWN = 8


@dataclass(frozen=True)
class Cell:
    weight: float | None
    # Its part of its row, from 0 to 4, for shading.
    heat: int


@dataclass(frozen=True)
class Matrix:
    evidence: dict[str, Any]
    labels: list[str]
    rows: list[tuple[str, list[Cell]]]
    affinities: list[float]


def matrices(suggestion: Suggestion) -> list[Matrix]:
    ranked = [candidate["label"] for candidate in suggestion.candidates]
    return [_matrix(evidence, ranked) for evidence in suggestion.evidence]


def _matrix(evidence: dict[str, Any], ranked: list[str]) -> Matrix:
    """Its labels come in the order of the bars."""
    labels = evidence["labels"]
    rank = {label: place for place, label in enumerate(ranked)}
    shown = sorted(range(len(labels)), key=lambda index: rank.get(labels[index], len(rank)))[:_LABELS_SHOWN]
    rows = []
    for value, weights in zip(evidence["values"], evidence["weights"], strict=True):
        total = sum(filter(None, weights)) or 1
        rows.append((value, [Cell(weights[i], round(4 * (weights[i] or 0) / total)) for i in shown]))
    shares = affinity(evidence["weights"])
    return Matrix(
        evidence, [labels[i] for i in shown], rows, [] if shares is None else [shares[i] for i in shown]
    )
