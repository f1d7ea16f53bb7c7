"""Weighs the evidence that a slot fills a column. The weights are the same for every domain."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from extraction.engine.mapping.evidence import Evidence, EvidenceGatherer
from extraction.engine.mapping.matching import match
from extraction.engine.mapping.questions import Answers
from extraction.engine.mapping.sites import Site
from labelwright.files.schemas import Column

WEIGHTS_PATH = Path(__file__).with_name("weights.toml")
#: An address in three parts is found one part after the other.
PASSES = 2
MOST_ODDS = 17.0
_DECLARED_SECOND = 0.3
_SURE = 25.0


@cache
def fitted() -> dict[str, Any]:
    """All from benchmarks/mapping_weights.py.

    "odds" are log odds for a column against none. "second" is added, if it is below 0, where another slot
    fills the column too. Probabilities are raised to the power "sharpness".
    """
    return tomllib.loads(WEIGHTS_PATH.read_text("utf-8"))


class SlotScorer:
    def __init__(self, columns: Sequence[Column], gatherer: EvidenceGatherer) -> None:
        self._columns, self.gatherer = columns, gatherer

    def probabilities(
        self, site: Site, pooled: np.ndarray, decided: np.ndarray, answers: Answers
    ) -> np.ndarray:
        """(slots, states), from the random field's pooled marginals and what people have `decided`."""
        evidence = self.gatherer.of_slots(site, pooled, answers)
        chances, neighbours = self._matched(site, evidence, decided), self.gatherer.neighbours(site)
        for _pass in range(PASSES):
            chances = self._matched(site, evidence | neighbours.evidence(chances), decided)
        return calibrated(chances, fitted()["sharpness"])

    def _matched(self, site: Site, evidence: Evidence, decided: np.ndarray) -> np.ndarray:
        odds = np.clip(weighed(evidence, fitted()["odds"]), -MOST_ODDS, MOST_ODDS)
        is_decided = decided.any(axis=1)
        odds[is_decided] = np.where(
            decided.argmax(axis=1)[is_decided, None] - 1 == range(odds.shape[1]), _SURE, -_SURE
        )
        second = np.exp(np.minimum(weighed(evidence, fitted()["second"]), 0))
        for at, column in enumerate(self._columns):
            if column.repeats is not None:
                second[:, at] = np.maximum(second[:, at], _DECLARED_SECOND) if column.repeats else 0
        second[is_decided] = 0
        return match(np.exp(odds), second, site.cooccurrence)


def calibrated(chances: np.ndarray, sharpness: float) -> np.ndarray:
    """In a new domain the model is less often right than it says."""
    return chances**sharpness / (chances**sharpness).sum(axis=1, keepdims=True)


def weighed(evidence: Evidence, weights: Mapping[str, float]) -> np.ndarray:
    total = np.zeros(evidence["any"].shape)
    for name in (name for name in evidence if name in weights):
        total += weights[name] * evidence[name]
    return total
