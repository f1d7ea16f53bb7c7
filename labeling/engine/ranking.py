"""One column's candidates, and the points that each source of evidence gives them.

A point doubles a name's odds. A ranking is plain data, so it can be stored and ranked again after a decision.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from labeling.engine.affinity import laa
from labeling.engine.dependencies import Dependency
from labeling.engine.results import Evidence


@dataclass(frozen=True)
class Entry:
    label: str
    origin: str
    reason: str = ""
    meaning: str = ""
    """The name in the vocabulary that it is, or is nearest to."""
    is_found: bool = False
    """Whether it is ours, and so takes the project's naming style."""
    is_offered: bool = True
    """If not, it only keeps the names of a short list from sharing all the evidence among themselves."""
    least_score: float = 0.0
    """For a name that this column is known to have had."""


@dataclass
class Ranking:
    index: int
    kind: str
    entries: list[Entry]
    weights: dict[str, float]
    features: dict[str, list[float]] = field(default_factory=dict)
    """By source, a number for each entry. Times the source's weight, it is the entry's points."""
    laa: list[float | None] = field(default_factory=list)
    curve: Sequence[float] = ()
    """The confidence's offset and slope; none where counts stand alone."""
    has_model: bool = False
    is_unique: bool = False
    subjects: dict[str, float] = field(default_factory=dict)
    """What the table's title says it is about."""
    dependencies: list[Dependency] = field(default_factory=list)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Ranking":
        entries = [Entry(**entry) for entry in data["entries"]]
        dependencies = [Dependency(*each) for each in data["dependencies"]]
        return replace(cls(**data), entries=entries, dependencies=dependencies)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    def add(self, source: str, feature: Sequence[float] | np.ndarray) -> None:
        self.features[source] = np.round(feature, 4).tolist()

    def add_evidence(self, evidence: Evidence) -> None:
        """A name that was not asked about counts as the worst of those that were."""
        if found := laa(evidence):
            worst = min(found.values())
            shares = np.array([found.get(entry.label, worst) for entry in self.entries])
            self.weights[evidence.key] = evidence.strength
            self.add(evidence.key, np.log2(np.maximum(shares, evidence.floor)))

    def points(self, without: Sequence[str] = ()) -> dict[str, np.ndarray]:
        return {
            source: self.weights[source] * np.array(feature)
            for source, feature in self.features.items()
            if self.weights.get(source) and source not in without
        }

    def totals(self, without: Sequence[str] = ()) -> np.ndarray:
        return sum(self.points(without).values(), np.zeros(len(self.entries)))

    def scores(self, without: Sequence[str] = ()) -> np.ndarray:
        """They sum to 1, with those of the entries that are not offered."""
        totals = self.totals(without)
        odds = np.exp2(totals - totals.max(initial=-np.inf))
        return odds / odds.sum()

    def order(self) -> list[int]:
        """The entries' places, best first."""
        return np.argsort(-self.totals(), kind="stable").tolist()
