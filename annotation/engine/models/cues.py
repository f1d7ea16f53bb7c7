"""Three cues whose weights all attributes share, so that a rare attribute gains from the common ones.

A word that means what an attribute is called is likely its metadata. A word just after, or just
before, something like an attribute's metadata is likely its data.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from annotation.engine.models.features import AFTER, BEFORE, OWN
from annotation.engine.text.embeddings import Embeddings
from annotation.engine.text.labelled import LabelledTexts
from annotation.engine.text.words import Texts

_NAME_VALUE, _METADATA_VALUE = 3, 2
_MOST_ANNOUNCERS = 50
_LABELS_AT_ONCE = 10


@dataclass(frozen=True)
class Cues:
    names: np.ndarray  # (labels, dimensions); zeros for a label that its attribute's name does not hint at
    announcers: np.ndarray  # (metadata words, dimensions)
    announced: np.ndarray  # (metadata words,) the data label that each announces

    COUNT = 3

    @classmethod
    def learn(cls, tagged: LabelledTexts, embeddings: Embeddings) -> tuple["Cues", np.ndarray]:
        """Also, for each announcer, the one ad that has it as metadata, or else -1."""
        named = [bool(name) and (meta or (name, True) not in tagged.labels) for name, meta in tagged.labels]
        names = (
            embeddings.of([name.replace("_", " ") for name, _ in tagged.labels]) * np.array(named)[:, None]
        )
        words, announced, only_ads = _announcers(tagged).T
        return cls(names, embeddings.of([tagged.words[word] for word in words]), announced), only_ads

    def in_training(
        self, texts: Texts, vectors: np.ndarray, ads: np.ndarray, only_ads: np.ndarray
    ) -> np.ndarray:
        """(COUNT, tokens, labels), given the ad of each token.

        A word that only the token's own ad has as metadata is left out, or the cue would seem infallible.
        """
        metadata = np.zeros((len(self.names), len(ads)), np.float32)
        for label, own, cosines in self._cosines(vectors):
            by_token = cosines.take(texts.word_ids, axis=1) * (only_ads[own, None] != ads)
            metadata[label] = _similarity(by_token.max(axis=0))
        values = np.zeros((self.COUNT, *metadata.T.shape), np.float32)
        values[0] = self._naming(vectors)[texts.word_ids]
        values[1, 1:], values[2, :-1] = metadata.T[:-1], metadata.T[1:]
        values[1, texts.chains.firsts] = values[2, texts.chains.lasts] = 0
        return values

    def add_to(self, table: np.ndarray, vectors: np.ndarray, weights: np.ndarray) -> None:
        """`table` is (words, views, labels), and `vectors` has a row for each of its words."""
        table[:, OWN] += weights[0] * self._naming(vectors)
        best = np.zeros((len(self.names), len(vectors)), np.float32)
        for label, _own, cosines in self._cosines(vectors):
            best[label] = _similarity(cosines.max(axis=0))
        table[:, BEFORE] += weights[1] * best.T
        table[:, AFTER] += weights[2] * best.T

    def _naming(self, vectors: np.ndarray) -> np.ndarray:
        return _NAME_VALUE * (vectors @ self.names.T).clip(0) ** 2

    def _cosines(self, vectors: np.ndarray) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Each announced label, its announcers, and their cosines as (announcers, words)."""
        labels = np.unique(self.announced).tolist()
        for first in range(0, len(labels), _LABELS_AT_ONCE):
            some = labels[first : first + _LABELS_AT_ONCE]
            announcers = np.flatnonzero(np.isin(self.announced, some))
            cosines = self.announcers[announcers] @ vectors.T
            for label in some:
                is_own = self.announced[announcers] == label
                yield label, announcers[is_own], cosines[is_own]


def _similarity(cosines: np.ndarray) -> np.ndarray:
    cosines = cosines.clip(0)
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
