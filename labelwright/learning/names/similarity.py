"""Compares meanings, so that the guess "studio" speaks for the name "distributor" too."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from filelock import FileLock

from labelwright import environment
from labelwright.learning.embeddings import MINILM, Embedder
from labelwright.learning.names import text
from labelwright.learning.names.name import Name
from labelwright.learning.names.value_evidence import examples_of
from labelwright.learning.names.vocabulary import Vocabulary

_PIECES = 40
_SAME_MEANING = 0.62
_UNRELATED = 0.3
"""The usual similarity of two lists of values that have nothing in common."""


class Similarity:
    def __init__(self, embedder: Embedder, vocabulary: Vocabulary) -> None:
        self._embedder, self._vocabulary = embedder, vocabulary
        texts = list(dict.fromkeys([*vocabulary.kinds, *vocabulary.examples.values()]))
        vectors = _stored_vectors(embedder, texts)
        self._vectors = dict(zip(texts, vectors, strict=True))
        self._known, self._known_vectors = list(vocabulary.kinds), vectors[: len(vocabulary.kinds)]

    def with_meanings(self, names: Sequence[Name]) -> list[Name]:
        """A name that the vocabulary lacks takes after the nearest that it has for such values."""
        found = []
        for name, vector in zip(names, self._embed([name.english for name in names]), strict=True):
            similarity = self._known_vectors @ vector
            near = [self._known[n] for n in np.argsort(-similarity)[:5] if similarity[n] > _SAME_MEANING]
            suited = [n for n in near if not name.kinds or name.kinds & self._vocabulary.kinds[n]]
            found.append(name if name.meaning or not suited else replace(name, meaning=suited[0]))
        return found

    def features(
        self, guessed: Mapping[str, float], values: Sequence[str], names: Sequence[Name]
    ) -> dict[str, np.ndarray]:
        guessed = guessed or {"value": 1.0}
        vectors = self._embed([name.english for name in names])
        weights = np.array(list(guessed.values())) + 1e-5
        return {
            "like_guesses": np.average(self._embed(list(guessed)) @ vectors.T, axis=0, weights=weights),
            "like_values": vectors @ self._listed(values),
            "like_examples": self.like_examples(values, names),
        }

    def like_examples(self, values: Sequence[str], names: Sequence[Name]) -> np.ndarray:
        examples = (examples_of(name, self._vocabulary) for name in names)
        return np.array(
            [(e and self._vectors[e] @ self._listed(values) - _UNRELATED) or 0.0 for e in examples]
        )

    def _listed(self, values: Sequence[str]) -> np.ndarray:
        return self._embed([text.clip(", ".join(values[:8]), 200)])[0]

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        if new := [item for item in dict.fromkeys(texts) if item not in self._vectors]:
            self._vectors.update(zip(new, self._embedder.sentences(new, most_pieces=_PIECES), strict=True))
        return np.array([self._vectors[item] for item in texts])


def _stored_vectors(embedder: Embedder, texts: Sequence[str]) -> np.ndarray:
    """Those of the whole vocabulary take seconds, so they are kept on disk."""
    digest = hashlib.sha256("\n".join([MINILM.revision, *texts]).encode()).hexdigest()
    path = environment.cache_folder() / f"vocabulary-{digest[:20]}.npy"
    with FileLock(path.with_suffix(".lock")):
        try:
            return np.load(path)
        except (FileNotFoundError, EOFError, ValueError):
            vectors = embedder.sentences(texts, most_pieces=_PIECES)
            np.save(path, vectors)
            return vectors
