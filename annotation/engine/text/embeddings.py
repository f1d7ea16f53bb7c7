"""Vectors that any word has, seen or not: MiniLM's if it can be had, else vectors of its spelling."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from annotation.engine.text.words import Texts
from labelwright.learning import embeddings
from labelwright.learning.pretrained import ModelUnavailable
from labelwright.progress import Progress
from labelwright.translation import gettext as _
from labelwright.values.text import fold

_KEPT_DIMENSIONS = 128


@dataclass(frozen=True)
class Embeddings:
    pretrained: bool
    centre: np.ndarray  # The mean vector of the corpus's words.
    axes: np.ndarray  # The directions in which they differ most.
    notes: tuple[str, ...] = ()

    @classmethod
    def learn(cls, corpus: Texts, progress: Progress) -> "Embeddings":
        notes: tuple[str, ...] = ()
        try:
            vectors = embeddings.load(progress).words(corpus.words)
        except ModelUnavailable as error:
            vectors = _spelling_vectors(corpus.words)
            notes = (
                _("The model was trained without pretrained word vectors, and so is less accurate."),
                str(error),
            )
        centre = vectors.sum(axis=0) / (len(vectors) + 1)
        vectors -= centre
        axes = np.linalg.eigh(vectors.T @ vectors)[1][:, -_KEPT_DIMENSIONS:]
        return cls(not notes, centre, np.ascontiguousarray(axes), notes)

    def of(self, words: Sequence[str]) -> np.ndarray:
        """Unit rows, so that a dot product is a cosine."""
        vectors = embeddings.load().words(words) if self.pretrained else _spelling_vectors(words)
        vectors -= self.centre
        return _unit_rows(vectors)

    def shortened(self, vectors: np.ndarray) -> np.ndarray:
        return _unit_rows(vectors @ self.axes)


def _spelling_vectors(words: Sequence[str]) -> np.ndarray:
    """Each run of three or four letters adds 1 or -1 to a dimension that its hash picks."""
    hashes, ends = [], [0]
    for word in words:
        letters = f"<{fold(word)[:30]}>".encode(errors="replace")
        hashes += [zlib.crc32(letters[i : i + n]) for n in (3, 4) for i in range(len(letters) - n + 1)]
        ends.append(len(hashes))
    places, signs = np.divmod(np.array(hashes, np.int64) % (2 * embeddings.DIMENSIONS), 2)
    size = len(words), embeddings.DIMENSIONS
    return _unit_rows(sparse.csr_array(((2 * signs - 1).astype(np.float32), places, ends), size).toarray())


def _unit_rows(vectors: np.ndarray) -> np.ndarray:
    """In place."""
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1e-6)[:, None]
    return vectors
