"""Lays out for "Why?" the steps from a column's values to each name's LAA, and on to its score."""

from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from django.utils.translation import gettext as _

from labeling.engine.affinity import affinity
from labeling.engine.choosing import CANDIDATES_EXPLAINED
from labeling.models import Suggestion
from labeling.selectors.kind_titles import KIND_TITLES
from labeling.selectors.source_titles import DEPENDENCIES, SOURCE_TITLES


@dataclass(frozen=True)
class Cell:
    weight: float | None
    # Its part of its row, from 0 to 4, for shading.
    heat: int
    is_approximate: bool = False


@dataclass(frozen=True)
class Matrix:
    """One source's weights. Each row has a cell for each of the `leaders`, and one for all other names."""

    evidence: dict[str, Any]
    rows: list[tuple[str, list[Cell]]]
    laa: list[Cell]
    unasked: float | None
    """The LAA that a name gets if this source was not asked about it."""


@dataclass(frozen=True)
class PointsRow:
    title: str
    note: str
    points: list[float]
    matrix: Matrix | None = None


@dataclass(frozen=True)
class Points:
    rows: list[PointsRow]
    totals: list[float]
    other_score: float


def kind_title(suggestion: Suggestion) -> str:
    return str(KIND_TITLES.get(suggestion.kind, ""))


def leaders(suggestion: Suggestion) -> list[dict[str, Any]]:
    """The first candidates, each with one sentence on where it came from."""
    return [
        each | {"reason": each["reason"] or _("From: %s.") % _(each["origin"])}
        for each in suggestion.candidates[:CANDIDATES_EXPLAINED]
    ]


def matrices(suggestion: Suggestion) -> list[Matrix]:
    """The first is behind the bars."""
    names = [each["unstyled"] for each in leaders(suggestion)]
    return [_matrix(evidence, names) for evidence in suggestion.evidence]


def _matrix(evidence: dict[str, Any], names: list[str]) -> Matrix:
    def cells(weights: list[Any], total: float, approximate: Collection[str] = ()) -> list[Cell]:
        by_name = dict(zip(evidence["labels"], weights, strict=False))
        shown = [by_name.get(name) for name in names]
        others = max(total - sum(filter(None, shown)), 0) if any(weights) else None
        marks = [*(name in approximate for name in names), any(name not in names for name in approximate)]
        return [
            Cell(weight, round(4 * (weight or 0) / (total or 1)), mark and weight is not None)
            for weight, mark in zip((*shown, others), marks, strict=True)
        ]

    weights = evidence["weights"]
    approximate = evidence.get("approximate") or [()] * len(weights)
    rows = [
        (value, cells(row, 1 if evidence["estimated"] else sum(filter(None, row)), marked))
        for value, row, marked in zip(evidence["values"], weights, approximate, strict=True)
    ]
    if evidence["estimated"]:
        means = list(map(fmean, zip(*weights, strict=True)))
    else:
        means = [] if (found := affinity(weights)) is None else found.tolist()
    is_whole = set(names) <= set(evidence["labels"])
    return Matrix(evidence, rows, cells(means, 1), None if is_whole else min(means, default=None))


def points(suggestion: Suggestion) -> Points | None:
    """None for a suggestion that has no ranking."""
    shown = [each["points"] for each in leaders(suggestion)]
    if not shown or not shown[0]:
        return None
    rows = [
        PointsRow(matrix.evidence["source"], "", [each[key] for each in shown], matrix)
        for matrix in matrices(suggestion)
        if (key := matrix.evidence["key"]) in shown[0]
    ]
    for keys, title in SOURCE_TITLES.items():
        sums = [round(sum(each.get(key, 0) for key in keys), 2) for each in shown]
        if any(sums):
            rows.append(PointsRow(str(title), _dependencies(suggestion) * ("dependencies" in keys), sums))
    totals = [sum(row.points[place] for row in rows) for place in range(len(shown))]
    return Points(rows, totals, max(1 - sum(each["score"] for each in leaders(suggestion)), 0))


def _dependencies(suggestion: Suggestion) -> str:
    sentences = []
    for kind, parts in (suggestion.ranking or {})["dependencies"]:
        first, second, *third = (" + ".join(str(column + 1) for column in part) for part in parts)
        words = DEPENDENCIES[kind if second else "running total"]
        sentences.append(words % {"first": first, "second": second, "third": "".join(third)})
    return " ".join(sentences)
