"""Weighs the evidence about each slot of a site."""

import numpy as np

from extraction.engine.lessons import Lessons
from extraction.engine.sites import Site
from labelwright.learning.embeddings import Embedder


class SlotScorer:
    def __init__(self, lessons: Lessons, embedder: Embedder | None) -> None:
        self._lessons, self._embedder = lessons, embedder

    def probabilities(self, site: Site, pooled: np.ndarray, decided: np.ndarray) -> np.ndarray:
        return pooled
