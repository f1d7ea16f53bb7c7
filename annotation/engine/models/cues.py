"""Three cues whose weights all attributes share, so that a rare attribute gains from the common ones.

A word that means what an attribute is called is likely its metadata. A word just after, or just
before, something like an attribute's metadata is likely its data.
"""

from dataclasses import dataclass

import numpy as np

from annotation.engine.models.features import AFTER, BEFORE, OWN
from annotation.engine.text.embeddings import Embeddings
from annotation.engine.text.labelled import LabelledTexts

_NAME_VALUE, _METADATA_VALUE = 3, 2
_MOST_ANNOUNCERS = 50


@dataclass(frozen=True)
class Cues:
    names: np.ndarray  # (labels, dimensions); zeros for a label that its attribute's name does not hint at
    announcers: np.ndarray  # (metadata words, dimensions)
    announced: np.ndarray  # (metadata words,) the data label that each announces

    COUNT = 3

    @classmethod
    def learn(
        cls, tagged: LabelledTexts, vectors: np.ndarray, embeddings: Embeddings
    ) -> tuple["Cues", np.ndarray]:
        """Also the cues of the tagged tokens, (COUNT, tokens, labels).

        There a word that only its own ad has as metadata is left out, or the cue would seem infallible.
        """
        named = [bool(name) and (meta or (name, True) not in tagged.labels) for name, meta in tagged.labels]
        names = (
            embeddings.of([name.replace("_", " ") for name, _ in tagged.labels]) * np.array(named)[:, None]
        )
        words, announced, only_ads = _announcers(tagged).T
        cues = cls(names, vectors[words], announced)
        similarity = cues._similarity(vectors)
        metadata = np.zeros((len(tagged.word_ids), len(names)), np.float32)
        for label in np.unique(announced):
            own = np.flatnonzero(announced == label)
            elsewhere = tagged.chains.owners[:, None] != only_ads[own]
            metadata[:, label] = (similarity[:, own][tagged.word_ids] * elsewhere).max(axis=1)
        before, after = np.roll(metadata, 1, axis=0), np.roll(metadata, -1, axis=0)
        before[tagged.chains.firsts] = after[tagged.chains.lasts] = 0
        return cues, np.stack([cues._naming(vectors)[tagged.word_ids], before, after])

    def add_to(self, table: np.ndarray, vectors: np.ndarray, weights: np.ndarray) -> None:
        """`table` is (words, views, labels), and `vectors` has a row for each of its words."""
        table[:, OWN] += weights[0] * self._naming(vectors)
        similarity = self._similarity(vectors)
        for label in np.unique(self.announced):
            best = similarity[:, self.announced == label].max(axis=1)
            table[:, BEFORE, label] += weights[1] * best
            table[:, AFTER, label] += weights[2] * best

    def _naming(self, vectors: np.ndarray) -> np.ndarray:
        return _NAME_VALUE * (vectors @ self.names.T).clip(0) ** 2

    def _similarity(self, vectors: np.ndarray) -> np.ndarray:
        cosines = (vectors @ self.announcers.T).clip(0)
        return _METADATA_VALUE * cosines * cosines * cosines


def _announcers(tagged: LabelledTexts) -> np.ndarray:
    """Rows of (word, the data label it announces, the one ad in which it does so or else -1)."""
    rows = []
    for label, (name, meta) in enumerate(tagged.labels):
        if meta and (name, False) in tagged.labels:
            tokens = np.flatnonzero(tagged.label_ids == label)
            words, counts = np.unique(tagged.word_ids[tokens], return_counts=True)
            for word in words[np.argsort(-counts, kind="stable")[:_MOST_ANNOUNCERS]]:
                ads = tagged.chains.owners[tokens[tagged.word_ids[tokens] == word]]
                rows.append((word, tagged.labels.index((name, False)), ads[0] if ads[0] == ads[-1] else -1))
    return np.array(rows, np.intp).reshape(-1, 3)
