"""One column's candidates and evidence, and the result that they come to."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from labeling.engine import assignment
from labeling.engine.affinity import affinity, mix
from labeling.engine.kinds import Kind
from labeling.engine.names import Name
from labeling.engine.results import ColumnResult, Evidence, RankedLabel

CONFIDENT = 0.85
WEAK = 0.35
_CANDIDATES_KEPT = 20
_LABELS_EXPLAINED = 8
# Logistic curves over the share's log-odds and the model's own support: slope, slope, offset.
_CURVE_GIVEN = (1.1, 0.0, -0.5)
_CURVE_FOUND = (0.85, 0.4, 0.45)
UNCALIBRATED_CEILING = 0.7
_LEAST_SUPPORT = 0.002


@dataclass
class Ranking:
    index: int
    kind: Kind
    names: Sequence[Name]
    evidence: list[Evidence] = field(default_factory=list)
    support: dict[str, float | None] = field(default_factory=dict)
    """By label: see `BuiltinSource.support`."""
    head_start: float = 0.0
    """The share of the score that goes to the first name, which was approved for a column like this."""

    def scores(self) -> dict[str, float]:
        """Best first."""
        labels = [name.label for name in self.names]
        mixed: Iterable[float] = (
            mix(self.evidence, labels, [name.candidate.weight for name in self.names]) if labels else []
        )
        if self.head_start:
            mixed = [(1 - self.head_start) * s + self.head_start * (n == 0) for n, s in enumerate(mixed)]
        return dict(sorted(zip(labels, map(float, mixed), strict=True), key=lambda pair: -pair[1]))

    def leaders(self, count: int) -> list[Name]:
        by_label = {name.label: name for name in self.names}
        return [by_label[label] for label in list(self.scores())[:count]]

    def result(self, label: str | None, taken: Collection[str], *, given: bool) -> ColumnResult:
        """`taken` are the labels of the other columns; `given` says that the user's list was the only one."""
        scores = self.scores()
        origins = {name.label: name.candidate for name in self.names}
        order = sorted(scores, key=lambda other: other != label)[:_CANDIDATES_KEPT]
        ranked = [RankedLabel(n, round(scores[n], 6), origins[n].origin, origins[n].reason) for n in order]
        confidence = self._confidence(label, share(scores, label, taken), given) if label else 0.0
        return ColumnResult(
            self.index,
            label,
            round(confidence, 4),
            confident=confidence >= CONFIDENT and label not in taken,
            weak=confidence < WEAK,
            candidates=ranked,
            evidence=[_cut(item, order[:_LABELS_EXPLAINED]) for item in self.evidence],
            kind=self.kind.name,
        )

    def _confidence(self, label: str, share: float, given: bool) -> float:
        if self.head_start and label == self.names[0].label:
            return share
        if (support := self.support.get(label)) is not None:
            slope, support_slope, offset = _CURVE_GIVEN if given else _CURVE_FOUND
            lead = math.log((share + 0.01) / (1.01 - share))
            chance = 1 / (1 + math.exp(-slope * lead - support_slope * math.log(support + 1e-4) - offset))
            # The best of a list that lacks the right name has a large share too.
            return chance if support >= _LEAST_SUPPORT else min(chance, UNCALIBRATED_CEILING)
        # Without the model no curve was fitted, so nothing is called confident.
        informed = any(_tells_apart(item) for item in self.evidence) or self.kind.telling
        return UNCALIBRATED_CEILING * share if informed else 0.0


def share(scores: dict[str, float], label: str, taken: Collection[str]) -> float:
    """A label's part of the scores, once those that other columns hold have paid for being repeats."""
    penalty = math.exp(-assignment.REPEAT_PENALTY)
    left = {other: score * (penalty if other in taken else 1) for other, score in scores.items()}
    return left[label] / sum(left.values())


def _tells_apart(evidence: Evidence) -> bool:
    scores = affinity(evidence.weights)
    return scores is not None and bool(scores.max() > 1.5 * scores.mean())


def _cut(evidence: Evidence, labels: Sequence[str]) -> Evidence:
    """Estimates for hundreds of labels explain nothing; real counts are kept whole."""
    if not evidence.estimated:
        return evidence
    places = [evidence.labels.index(label) for label in labels if label in evidence.labels]
    weights = [[_rounded(row[place]) for place in places] for row in evidence.weights]
    return replace(evidence, labels=[evidence.labels[place] for place in places], weights=weights)


def _rounded(weight: float | None) -> float | None:
    return None if weight is None else float(f"{weight:.3g}")
