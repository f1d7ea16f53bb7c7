"""What a column's name says of its values, by the vocabulary that naming a column uses."""

import re
from collections.abc import Sequence

import numpy as np

from extraction.engine.mapping.names import known_words, read_name
from extraction.engine.mapping.sites import Field
from labelwright.learning.embeddings import Embedder
from labelwright.learning.names import kinds, value_evidence
from labelwright.learning.names.name import Candidate, Name
from labelwright.learning.names.similarity import Similarity

_OF_THE_VOCABULARY = (
    "kind",
    "other_kind",
    "sizes",
    "examples",
    "identifier",
    "first_words",
)


class UsualValues:
    def __init__(self, names: Sequence[str], embedder: Embedder | None) -> None:
        words = known_words()
        self._names = [*map(_as_name, names)]
        self._similarity = Similarity(embedder, words) if embedder else None
        if self._similarity:
            self._names = self._similarity.with_meanings(self._names)

    def evidence(self, fields: Sequence[Field], wanted: np.ndarray) -> dict[str, np.ndarray]:
        """Each is (fields, names). `wanted` has the fields that are worth the time, in reading order."""
        found = {
            name: np.zeros((len(fields), len(self._names))) for name in (*_OF_THE_VOCABULARY, "like_examples")
        }
        recognised = {row: kinds.recognise(fields[row].texts) for row in wanted.tolist()}
        first = next((row for row, kind in recognised.items() if kind.name in ("text", "prose")), None)
        for row, kind in recognised.items():
            texts = fields[row].texts
            own = value_evidence.features(texts, kind, self._names, known_words(), is_key=row == first)
            if self._similarity:
                own["like_examples"] = self._similarity.like_examples(texts, self._names).tolist()
            for name in found.keys() & own.keys():
                found[name][row] = own[name]
        return {f"vocabulary: {name.replace('_', ' ')}": each for name, each in found.items()}


def _as_name(column: str) -> Name:
    """An unknown name takes the kinds of its last word: a trade price is a price."""
    name, known = read_name(column), known_words().kinds
    spoken = name.spoken or column
    last = re.split(" (?:of|per|in) ", name.meaning or spoken)[0].split()[-1]
    head = last if last in known else last.removesuffix("s")
    usual = known.get(name.meaning) or known.get(head, set())
    return Name(
        Candidate(column), spoken, [[word] for word in spoken.split()], head, frozenset(usual), name.meaning
    )
