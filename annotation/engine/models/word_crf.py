"""A chain CRF over words, their vectors and their surroundings."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from annotation.engine.models.batches import Batch, windows
from annotation.engine.models.cues import Cues
from annotation.engine.models.decoding import Stored
from annotation.engine.models.features import Keys, TokenFeatures, WordFeatures, clause_openings
from annotation.engine.text.embeddings import Embeddings
from annotation.engine.text.vectors import NeighbourVectors
from annotation.engine.text.words import Texts, numbered
from labelwright.learning.chain import marginals
from labelwright.learning.crf import Weights


@dataclass(frozen=True)
class WordCrf:
    keys: Keys
    embeddings: Embeddings
    neighbours: NeighbourVectors
    cues: Cues
    #: The cues' weights, then those of `Weights`: the layout's, the words' and the transitions'.
    parameters: np.ndarray

    def marginals(self, texts: Texts) -> Callable[[Batch], np.ndarray]:
        """A function from a batch to its (tokens, labels) probabilities."""
        weights = Weights(self.parameters[Cues.COUNT :], len(self.cues.names))
        layout, by_word = np.split(weights.state, [TokenFeatures.width])
        vectors, clauses = self.embeddings.of(texts.words), clause_openings(texts)
        words = WordFeatures(texts, self.keys, self.embeddings.shortened(vectors), self.neighbours.of(texts))
        table = words.table(by_word[words.rows])
        self.cues.add_to(table, vectors, self.parameters[: Cues.COUNT])
        # Only the differences between labels count, and `marginals` needs a score near 0.
        table -= table[:, :, :1].copy()
        layout = layout - layout[:, :1]

        def of_batch(batch: Batch) -> np.ndarray:
            scores = TokenFeatures(texts, batch, clauses).scores(table, layout)
            items, chains, kept = windows(batch.chains)
            return marginals(scores[items], chains, weights.transitions)[kept]

        return of_batch

    def stored(self) -> Stored:
        details = {
            "keys": {trait: list(keys) for trait, keys in self.keys.items()},
            "pretrained": self.embeddings.pretrained,
            "neighbours": list(self.neighbours.words),
        }
        arrays = {
            "centre": self.embeddings.centre,
            "axes": self.embeddings.axes,
            "neighbours": self.neighbours.table,
        }
        return details, arrays | vars(self.cues) | {"parameters": self.parameters}

    @classmethod
    def restore(cls, details: dict, arrays: dict[str, np.ndarray]) -> "WordCrf":
        return cls(
            {trait: numbered(keys) for trait, keys in details["keys"].items()},
            Embeddings(details["pretrained"], arrays["centre"], arrays["axes"]),
            NeighbourVectors(numbered(details["neighbours"]), arrays["neighbours"]),
            Cues(arrays["names"], arrays["announcers"], arrays["announced"]),
            arrays["parameters"],
        )
