"""How like the known fields of each column a site's fields are, by their values and by their names.

Every result has a row for each field and a column for each state, with NaN where nothing is known.
"""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from extraction.engine.crf.features import Vocabulary
from extraction.engine.kinds import KINDS, TELLING, kinds
from extraction.engine.mapping.names import read_name
from extraction.engine.mapping.sites import Field
from extraction.engine.sampling import spread
from labelwright.learning.embeddings import DIMENSIONS, Embedder
from labelwright.values.loose import first_number

_TOKEN = re.compile(r"\d+(?:\.\d+)?|[^\W\d]+|[^\w\s]")
_VALUES_A_COLUMN = 400
_PIECES_OF_A_NAME = 12
_NAMES_OF_CLUTTER = 300
_QUANTILES = np.linspace(0.1, 0.9, 5)


class Embeddings:
    """Vectors for texts: the embedder's, or where there is none, counts of their letter triples."""

    def __init__(self, embedder: Embedder | None) -> None:
        self.embedder = embedder
        self._phrases: dict[str, np.ndarray] = {}

    def of_values(self, texts: Sequence[str]) -> np.ndarray:
        if self.embedder:
            return self.embedder.words(texts)
        vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
        for row, text in enumerate(texts):
            vectors[row, [zlib.crc32(triple.encode()) % DIMENSIONS for triple in _triples(text[:60])]] = 1
        return _unit(vectors)

    def of_phrases(self, texts: Sequence[str]) -> np.ndarray:
        """Running the whole model is slow, so it is kept for names, which are few and recur."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._phrases]:
            embedder = self.embedder
            vectors = (
                embedder.sentences(new, most_pieces=_PIECES_OF_A_NAME) if embedder else self.of_values(new)
            )
            self._phrases.update(zip(new, vectors, strict=True))
        return np.array([self._phrases[text] for text in texts]).reshape(-1, DIMENSIONS)


class KnownValues:
    def __init__(self, fields: Sequence[Field], states: int, embeddings: Embeddings) -> None:
        known = [field for field in fields if field.texts]
        self._states, self._count, self._embeddings = (
            np.array([f.state for f in known], np.intp),
            states,
            embeddings,
        )
        self.exist = np.isin(np.arange(states), self._states)
        self._centres = self._centres_of(known)
        self._kinds, self._sizes, self._sameness = _kind_roots(known), _sizes(known), _sameness(known)
        self._vocabulary = Vocabulary()
        tokens = self._vocabulary.count(_texts(known), _tokens)
        self._vocabulary.closed = True
        self._rarest = np.log(50)
        self._rarity = np.log((tokens.shape[0] + 1) / (tokens.sum(axis=0) + tokens.shape[0] / 50)).clip(0.1)
        owners = np.repeat(self._states, [len(field.texts) for field in known])
        weighted = _unit(tokens * self._rarity).tocsr()
        self._tokens = {
            state: weighted[spread(np.flatnonzero(owners == state).tolist(), _VALUES_A_COLUMN)].T.tocsr()
            for state in set(self._states.tolist())
        }

    def meaning(self, fields: Sequence[Field]) -> np.ndarray:
        """The cosine between mean vectors of the values."""
        return self._best(self._centres_of(fields) @ self._centres.T)

    def wording(self, fields: Sequence[Field]) -> np.ndarray:
        """The mean cosine of a value with the nearest known one, by their words and numbers."""
        texts = _texts(fields)
        found = self._vocabulary.count(texts, _tokens)
        unknown = np.array([len(set(_tokens(text))) for text in texts]) - found.sum(axis=1)
        lengths = np.sqrt(found @ self._rarity**2 + unknown * self._rarest**2) + 1e-9
        weighted, means = (found * self._rarity).tocsr(), _means(fields)
        nearest = np.full((len(fields), self._count), np.nan)
        for state, known in self._tokens.items():
            nearest[:, state] = means @ ((weighted @ known).max(axis=1).toarray().ravel() / lengths)
        return nearest

    def kind(self, fields: Sequence[Field]) -> tuple[np.ndarray, np.ndarray]:
        """How far the values are of the same kinds, and of the same telling kinds."""
        roots = _kind_roots(fields)
        return self._best(roots @ self._kinds.T), self._best((roots * TELLING) @ self._kinds.T)

    def size(self, fields: Sequence[Field]) -> np.ndarray:
        """For fields of numbers: 1 if they are of the same magnitudes, falling to 0."""
        gaps = np.array([np.abs(own - self._sizes).mean(axis=1) for own in _sizes(fields)])
        return self._best(np.exp(-2 * gaps))

    def variety(self, fields: Sequence[Field]) -> np.ndarray:
        """0 if values recur as often as the column's do, down to -1 for a constant against all different."""
        return self._best(-np.abs(_sameness(fields)[:, None] - self._sameness))

    def alike(self, fields: Sequence[Field]) -> np.ndarray:
        """(fields, fields): from 0 to 1, whether two fields of words hold the same sort of thing."""
        centres, are_words = (
            self._centres_of(fields),
            kinds([f.texts for f in fields])[:, KINDS.index("words")],
        )
        return (centres @ centres.T).clip(0) * np.outer(are_words, are_words)

    def _centres_of(self, fields: Sequence[Field]) -> np.ndarray:
        return _unit(_means(fields) @ self._embeddings.of_values(_texts(fields)))

    def _best(self, similarity: np.ndarray) -> np.ndarray:
        return _best_by_state(similarity, self._states, self._count)


class KnownNames:
    def __init__(self, fields: Sequence[Field], states: int, embeddings: Embeddings) -> None:
        known = [(name, field.state) for field in fields if (name := _plain(field.name))]
        names, self._states = [name for name, _ in known], np.array([state for _, state in known], np.intp)
        self._count, self._embeddings, self._vocabulary = states, embeddings, Vocabulary()
        self._triples = _unit(self._vocabulary.count(names, _triples)).T.tocsr()
        self._vocabulary.closed = True
        of_columns = np.flatnonzero(self._states)
        self._centres = np.zeros((states, DIMENSIONS), np.float32)
        np.add.at(
            self._centres, self._states[of_columns], embeddings.of_phrases([names[at] for at in of_columns])
        )
        self._centres = _unit(self._centres)
        clutter = [name for name, state in known if not state]
        self._clutter = embeddings.of_phrases(spread(list(dict.fromkeys(clutter)), _NAMES_OF_CLUTTER))

    def meaning(self, fields: Sequence[Field]) -> np.ndarray:
        """The cosine with the mean of the names that a column has had, and for none with the nearest."""
        vectors = self._embeddings.of_phrases([_plain(field.name) for field in fields])
        return np.c_[(vectors @ self._clutter.T).max(axis=1, initial=0), vectors @ self._centres[1:].T]

    def spelling(self, fields: Sequence[Field]) -> np.ndarray:
        """The cosine with the nearest known name, by letter triples."""
        names = [_plain(field.name) for field in fields]
        lengths = np.sqrt([len(set(_triples(name))) or 1 for name in names])
        shared = (self._vocabulary.count(names, _triples) @ self._triples).toarray()
        return _best_by_state(shared / lengths[:, None], self._states, self._count)

    def describe(self, fields: Sequence[Field]) -> np.ndarray:
        """The cosine between a column's names and a few of a field's values: "author" and "Jane Austen"."""
        few = [Field("", spread(field.texts, 3)) for field in fields]
        return _unit(_means(few) @ self._embeddings.of_phrases(_texts(few))) @ self._centres.T


def _plain(name: str) -> str:
    return read_name(name).spoken if name else ""


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text[:200].lower())[:20]


def _triples(text: str) -> list[str]:
    return [f"^{word}$"[at : at + 3] for word in text.lower().split() for at in range(len(word))]


def _texts(fields: Sequence[Field]) -> list[str]:
    return [text for field in fields for text in field.texts]


def _means(fields: Sequence[Field]) -> sparse.csr_array:
    """Multiplying by it takes the mean of each field's rows."""
    counts = np.array([len(field.texts) for field in fields], np.intp)
    shares = np.repeat(1 / np.maximum(counts, 1), counts).astype(np.float32)
    return sparse.csr_array(
        (shares, np.arange(len(shares)), np.cumsum([0, *counts])), (len(fields), len(shares))
    )


def _unit(rows: Any) -> Any:
    return rows * (1 / np.maximum(np.sqrt((rows * rows).sum(axis=1)), 1e-9))[:, None]


def _best_by_state(similarity: np.ndarray, states: np.ndarray, count: int) -> np.ndarray:
    best = np.full((len(similarity), count), np.nan)
    for state in set(states.tolist()):
        best[:, state] = np.fmax.reduce(similarity[:, states == state], axis=1)
    return best


def _kind_roots(fields: Sequence[Field]) -> np.ndarray:
    shares = kinds([field.texts for field in fields])
    year = shares[:, KINDS.index("year")] / 4  # Some sites give no more of a date.
    shares[:, KINDS.index("date")] += year
    shares[:, KINDS.index("year")] -= year
    return np.sqrt(shares)


def _sizes(fields: Sequence[Field]) -> np.ndarray:
    sizes = np.full((len(fields), len(_QUANTILES)), np.nan)
    for row, field in enumerate(fields):
        numbers = sorted(number for number in map(first_number, field.texts) if number is not None)
        if 2 * len(numbers) > len(field.texts):
            sizes[row] = np.log1p(numbers)[(_QUANTILES * len(numbers)).astype(int)]
    return sizes


def _sameness(fields: Sequence[Field]) -> np.ndarray:
    """The chance that two values of a field are equal."""
    pairs = [(sum(n * (n - 1) for n in Counter(f.texts).values()), len(f.texts)) for f in fields]
    return np.array([(equal + 0.1) / (count * (count - 1) + 1) for equal, count in pairs])
