"""Lays out the evidence behind a column's bars for "why?"."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from labeling.engine.affinity import affinity
from labeling.engine.sources import VALUE_KIND
from labeling.models import Suggestion
from labeling.selectors.kind_titles import KIND_TITLES

_LEADERS_SHOWN = 4
_NAMES_SHOWN = 8


@dataclass(frozen=True)
class Cell:
    weight: float | None
    # Its part of its row, from 0 to 4, for shading.
    heat: int


@dataclass(frozen=True)
class Matrix:
    """One source's weights, with a cell in each row for each of `names_shown`."""

    evidence: dict[str, Any]
    rows: list[tuple[str, list[Cell]]]
    affinities: list[Cell]


def kind_title(suggestion: Suggestion) -> str:
    return str(KIND_TITLES.get(suggestion.kind, ""))


def leaders(suggestion: Suggestion) -> list[dict[str, Any]]:
    """The first candidates, each with one sentence on where it came from."""
    return [each | {"reason": _reason(each)} for each in suggestion.candidates[:_LEADERS_SHOWN]]


def _reason(candidate: dict[str, Any]) -> str:
    if candidate["origin"] == VALUE_KIND:
        return _("It is a usual name for this kind of value.")
    return candidate["reason"] or _("From: %s.") % _(candidate["origin"])


def names_shown(suggestion: Suggestion) -> list[str]:
    return [candidate["label"] for candidate in suggestion.candidates[:_NAMES_SHOWN]]


def matrices(suggestion: Suggestion) -> list[Matrix]:
    """Real counts come first."""
    ordered = sorted(suggestion.evidence, key=lambda evidence: evidence["estimated"])
    return [_matrix(evidence, suggestion) for evidence in ordered]


def _matrix(evidence: dict[str, Any], suggestion: Suggestion) -> Matrix:
    def cells(weights: Iterable[float | None]) -> list[Cell]:
        by_name = dict(zip(evidence["labels"], weights, strict=False))
        total = sum(filter(None, by_name.values())) or 1
        shown = map(by_name.get, names_shown(suggestion))
        return [Cell(weight, round(4 * (weight or 0) / total)) for weight in shown]

    values = [kind_title(suggestion)] if evidence["values"] == [suggestion.kind] else evidence["values"]
    rows = [(value, cells(weights)) for value, weights in zip(values, evidence["weights"], strict=True)]
    shares = affinity(evidence["weights"])
    return Matrix(evidence, rows, cells([] if shares is None else shares))
