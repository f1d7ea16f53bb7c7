"""How far two rows agree: column by column, in levels, and in the words of their names."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from labelwright.linking.engine.candidates import Pairs
from labelwright.linking.engine.vectors import Column, Vectors, dots, incidence, numbers_of

#: Levels of agreement. Those between DIFFERENT and EQUAL are ever closer.
MISSING, DIFFERENT, EQUAL = 0, 1, 6
LEVELS = EQUAL + 1
_TEXT_STEPS = [0.15, 0.4, 0.65, 0.85]
_NUMBER_STEPS = [0.5, 0.8, 0.93, 0.99]
_SHORT = 3
_SHORTEST_CODE = 4
_UNLIKE = 0.3
_TYPO = 75


def levels(columns: Sequence[Column], vectors: Vectors, pairs: Pairs) -> np.ndarray:
    """(pairs, columns)."""
    return np.array([_levels(*each, pairs) for each in zip(columns, vectors.values, strict=True)], np.int8).T


def _levels(column: Column, vectors: np.ndarray, pairs: Pairs) -> np.ndarray:
    first, second = column.codes[pairs.first], column.codes[pairs.second]
    found = np.where((first == 0) | (second == 0), MISSING, EQUAL).astype(np.int8)
    differ = (found == EQUAL) & (first != second)
    first, second = first[differ], second[differ]
    if column.sizes is not None:
        one, other = column.sizes[first], column.sizes[second]
        nearness = np.nan_to_num(1 - np.abs(one - other) / np.maximum(np.abs(one), np.abs(other)))
        found[differ] = DIFFERENT + np.searchsorted(_NUMBER_STEPS, nearness)
        return found
    similarity = dots(vectors, first, second)
    if column.length <= _SHORT and len(first):  # One typo spoils most of a short word's triples.
        values = np.array(column.values, object)
        edits = process.cpdist(values[first], values[second], scorer=OSA.normalized_similarity)
        similarity = np.maximum(similarity, 1.5 * edits - 0.5)
    found[differ] = DIFFERENT + np.searchsorted(_TEXT_STEPS, similarity)
    return found


class Names:
    """A row's name is its cell in the column of words that says most."""

    def __init__(self, columns: Sequence[Column], vectors: Vectors) -> None:
        worded = [place for place, column in enumerate(columns) if column.sizes is None] or [0]
        place = max(worded, key=vectors.weights.__getitem__)
        self._name, self._vectors = columns[place], vectors.values[place]
        self._words = [value.split() for value in self._name.values]
        self._numbers = incidence(self._name.values, numbers_of, {})
        counts = dict(zip(vectors.words, vectors.word_counts.tolist(), strict=True))
        # Of several model numbers, the rarest is the item's own.
        self._codes = [
            min(filter(_is_code, reversed(words)), key=lambda word: counts.get(word, 0), default="")
            for words in self._words
        ]
        cells = [
            np.array([value.replace(" ", "") for value in columns[at].values], object)[columns[at].codes]
            for at in worded
        ]
        self._texts = [" ".join(row) for row in zip(*cells, strict=True)]

    def compare(self, pairs: Pairs) -> dict[str, np.ndarray]:
        """Something differs if each name has what the other lacks, as black and white do."""
        first, second = self._name.codes[pairs.first], self._name.codes[pairs.second]
        has_code, numbers = np.array([*map(bool, self._codes)]), np.diff(self._numbers.indptr)
        found = np.zeros(len(first), np.int8)
        words_differ = (first > 0) & (second > 0)
        similar = dots(self._vectors, first, second) > _UNLIKE
        for names, others in ((first, pairs.second), (second, pairs.first)):
            asked = has_code[names]
            rows = zip(names[asked].tolist(), others[asked].tolist(), strict=True)
            found[asked] += np.array([self._codes[name] in self._texts[row] for name, row in rows], bool)
            asked = similar & words_differ
            rows = zip(names[asked].tolist(), others[asked].tolist(), strict=True)
            words_differ[asked] = [_lacks(self._texts[row], self._words[name]) for name, row in rows]
        return {
            "code found": found,
            "codes differ": has_code[first] & has_code[second] & (found == 0),
            "numbers differ": dots(self._numbers, first, second)
            < np.minimum(numbers[first], numbers[second]),
            "words differ": words_differ,
        }


def _lacks(text: str, words: list[str]) -> bool:
    """A word that is there with a typo is not lacking."""
    return any(
        len(word) <= _SHORT or not word.isalpha() or not fuzz.partial_ratio(word, text, score_cutoff=_TYPO)
        for word in words
        if word not in text
    )


def _is_code(word: str) -> bool:
    is_long = len(word) >= _SHORTEST_CODE + word.isdecimal()
    return is_long and "." not in word and any(map(str.isdecimal, word))
