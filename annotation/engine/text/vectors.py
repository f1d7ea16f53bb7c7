"""Word vectors from the corpus itself: words with like neighbours get like vectors."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from annotation.engine.text.words import NUMBER, Texts, look_up, numbered

DIMENSIONS = 50
_NEIGHBOURS = 400
_MIN_COUNT = 2


@dataclass(frozen=True)
class NeighbourVectors:
    """An SVD of the positive mutual information between a word and the words on its left and right."""

    words: dict[str, int]
    table: np.ndarray  # (words + 1, DIMENSIONS) unit rows; the last is zeros, for unknown words

    @classmethod
    def learn(cls, texts: Texts) -> "NeighbourVectors":
        words = numbered(texts.traits["folded"])
        word_ids = look_up(words, texts.traits["folded"])[texts.word_ids]
        common = np.flatnonzero(np.bincount(word_ids) >= _MIN_COUNT)
        table = np.zeros((len(common) + 1, DIMENSIONS), np.float16)
        if len(common):
            information = _positive_information(_neighbour_counts(texts, word_ids))[common]
            _, axes = np.linalg.eigh((information.T @ information).toarray())
            vectors = information @ axes[:, : -DIMENSIONS - 1 : -1]
            lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
            table[:-1, : vectors.shape[1]] = vectors / lengths
        spellings = list(words)
        return cls(numbered(spellings[word] for word in common), table)

    def of(self, texts: Texts) -> np.ndarray:
        return self.table[look_up(self.words, texts.traits["folded"])].astype(np.float32)


def _neighbour_counts(texts: Texts, word_ids: np.ndarray) -> sparse.coo_array:
    """A neighbour that is rare, or a number, counts as its shape. An ad's edge is a neighbour too."""
    folded, shapes, kinds = (texts.traits[name] for name in ("folded", "shape", "kind"))
    frequent = {folded[word] for word in np.argsort(-texts.word_counts, kind="stable")[:_NEIGHBOURS]}
    names = [
        w if w in frequent and k != NUMBER else f" {s[:4]}"
        for w, s, k in zip(folded, shapes, kinds, strict=True)
    ]
    numbers = numbered(names)
    neighbours = look_up(numbers, names)[texts.word_ids]
    left, right = np.roll(neighbours, 1), np.roll(neighbours, -1)
    left[texts.chains.firsts] = right[texts.chains.lasts] = len(numbers)
    places = np.tile(word_ids, 2), np.concatenate([left, right + len(numbers) + 1])
    return sparse.csr_array((np.ones(len(places[0])), places)).tocoo()


def _positive_information(counts: sparse.coo_array) -> sparse.csr_array:
    smoothed = counts.sum(axis=0) ** 0.75
    expected = counts.sum(axis=1)[counts.row] * smoothed[counts.col] / smoothed.sum()
    return sparse.csr_array((np.log(counts.data / expected).clip(0), (counts.row, counts.col)), counts.shape)
