"""A capped sample of the corpus, and all that is learnt from it without tags."""

import random
from collections.abc import Sequence
from functools import cached_property

from annotation.engine.text.embeddings import Embeddings
from annotation.engine.text.vectors import NeighbourVectors
from annotation.engine.text.words import Texts
from labelwright.progress import Progress

#: A `Corpus` never looks at more ads than this, so a caller need load no more, drawn at random.
SAMPLE_ADS = 3000
#: Nor does it learn from more of an ad than its first characters.
SAMPLE_LENGTH = 5000
_VECTOR_CHARACTERS = 1_500_000
_EM_CHARACTERS = 120_000


class Corpus:
    """Keep one between retrainings: what it works out on first use does not depend on the tags."""

    def __init__(self, texts: Sequence[str]) -> None:
        drawn = random.Random(0).sample(range(len(texts)), min(len(texts), SAMPLE_ADS))
        self.sample = list(dict.fromkeys(texts[place] for place in drawn))
        self._embeddings: Embeddings | None = None

    @cached_property
    def em_texts(self) -> Texts:
        return Texts(_opening(self.sample, _EM_CHARACTERS))

    @cached_property
    def vectors(self) -> NeighbourVectors:
        return NeighbourVectors.learn(Texts(_opening(self.sample, _VECTOR_CHARACTERS)))

    def embeddings(self, progress: Progress) -> Embeddings:
        """Kept even when the download failed, so that a machine with no network waits only once."""
        if self._embeddings is None:
            self._embeddings = Embeddings.learn(self.em_texts, progress)
        return self._embeddings


def _opening(texts: list[str], characters: int) -> list[str]:
    kept = []
    for text in texts:
        if characters <= 0:
            break
        kept.append(text[:SAMPLE_LENGTH])
        characters -= len(kept[-1])
    return kept
