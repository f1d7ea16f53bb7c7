"""Rows as sparse TF-IDF vectors of their words and letter triples. Each distinct cell is read once."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

import numpy as np
from scipy import sparse

from labelwright.progress import Progress
from labelwright.translation import gettext as _
from labelwright.values import loose
from labelwright.values.text import PLACEHOLDERS, clean, fold

_CHUNK = re.compile(r"[^\W_]+(?:[-/.,'’][^\W_]+)*")
_JOINER = re.compile(r"[-/]|(?<!\d)[.,]|[.,](?!\d)")
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_LONGEST_CELL, _MOST_WORDS = 400, 40
_MOSTLY = 0.9
_VALUES_TO_JUDGE_BY = 200
_FEATURES_AT_ONCE = 2_000_000
_TERMS_AT_ONCE = 32


def words_of(cell: str) -> list[str]:
    """A model number is one word however it is punctuated: KX-TG1034 is kxtg1034."""
    found: list[str] = []
    for chunk in _CHUNK.findall(fold(cell[:_LONGEST_CELL]).replace("'", "").replace("’", "")):
        found += [_JOINER.sub("", chunk).replace(",", ".")] if _DIGIT.search(chunk) else _JOINER.split(chunk)
    return found[:_MOST_WORDS]


def numbers_of(text: str) -> list[str]:
    return [number.rstrip("0").rstrip(".") if "." in number else number for number in _NUMBER.findall(text)]


@dataclass(frozen=True)
class Column:
    #: For each row, the place of its value. Place 0 is the empty one.
    codes: np.ndarray
    #: Each distinct value, as its words with spaces between them.
    values: list[str]
    #: The size of each, if the column holds numbers.
    sizes: np.ndarray | None

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Column":
        distinct = {cell: clean(cell) for cell in cells}
        distinct = {cell: "" if text.lower() in PLACEHOLDERS else text for cell, text in distinct.items()}
        some = [text for text in list(distinct.values())[:_VALUES_TO_JUDGE_BY] if text]
        is_numeric = bool(some) and sum(_size(text) is not None for text in some) >= _MOSTLY * len(some)
        places, sizes, of_cell = {"": 0}, [np.nan], {}
        for cell, text in distinct.items():
            size = _size(text) if is_numeric else None
            value = " ".join(words_of(text)) if size is None else f"{size:.15g}"
            if value not in places:
                places[value] = len(places)
                sizes.append(np.nan if size is None else size)
            of_cell[cell] = places[value]
        codes = np.fromiter(map(of_cell.__getitem__, cells), np.int32, len(cells))
        return cls(codes, list(places), np.array(sizes) if is_numeric else None)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.values))

    @cached_property
    def entropy(self) -> float:
        """Of its filled cells, as a share of what it would be if all differed."""
        counts = self.counts[1:]
        shares = counts[counts > 0] / max(counts.sum(), 1)
        return float(-(shares * np.log(shares)).sum() / np.log(max(counts.sum(), 2)))

    @cached_property
    def length(self) -> float:
        """The mean number of words in a filled cell."""
        lengths = np.array([value.count(" ") + 1 for value in self.values[1:]])
        return float(lengths @ self.counts[1:] / max(self.counts[1:].sum(), 1))


def _size(text: str) -> float | None:
    """Many digits with no decimals are a code, such as a phone number."""
    if len(text) > 5 and text.isdecimal():
        return None
    return loose.number(text) if len(text) < 20 and not text[-1:].isalpha() else None


class Vectors:
    """All columns share one vocabulary, since sites put a model number or a first name in different ones."""

    def __init__(self, columns: Sequence[Column], progress: Progress) -> None:
        words: dict[str, int] = {}
        of_values = []
        for place, column in enumerate(columns):
            progress(_("Reading the columns"), place, len(columns))
            own = column.values if column.sizes is None else [v and f"={place}={v}" for v in column.values]
            of_values.append(incidence(own, str.split, words))
        for matrix in of_values:
            matrix.resize((matrix.shape[0], len(words)))
        self.words = list(words)
        pieces = incidence(self.words, _pieces, {})
        by_row = (matrix[column.codes] for matrix, column in zip(of_values, columns, strict=True))
        #: In how many rows each word is.
        self.word_counts = np.bincount(_sum(by_row).indices, minlength=len(words))
        counts = np.minimum(pieces.T @ self.word_counts, len(columns[0].codes))
        rarity = np.log((len(columns[0].codes) + 10) / (counts + 1)).astype(np.float32)
        #: For each column, (values, pieces) with rows of length 1.
        self.values = [unit(_scaled(_binary(matrix @ pieces), rarity)) for matrix in of_values]
        #: A long description says less than a name, and a column of few values less than one of many.
        self.weights = [
            column.entropy
            * (0.5 if column.sizes is not None else min(1, column.length / 3) ** 0.5)
            / max(1, column.length / 10)
            for column in columns
        ]
        parts = (
            v[c.codes] * np.float32(w) for v, c, w in zip(self.values, columns, self.weights, strict=True)
        )
        self.rows = unit(_sum(parts))


def _pieces(word: str) -> list[str]:
    if word.startswith("="):
        return [word]
    marked = f"^{word[:30]}$"
    return [marked, *(marked[at : at + 3] for at in range(len(marked) - 2))]


def incidence(texts: Sequence[Any], features: Callable[[Any], Iterable[Any]], known: dict[Any, int]) -> Any:
    """(texts, features): 1 where a text has a feature. New features are added to `known`."""
    found: list[int] = []
    ends = [0]
    for text in texts:
        found += {known.setdefault(feature, len(known)) for feature in features(text)}
        ends.append(len(found))
    parts = np.ones(len(found), np.float32), np.array(found, np.int32), np.array(ends, np.int32)
    return sparse.csr_array(parts, (len(texts), len(known)))


def _binary(matrix: Any) -> Any:
    matrix.data[:] = 1
    return matrix


def _scaled(matrix: Any, by_feature: np.ndarray) -> Any:
    matrix.data *= by_feature[matrix.indices]
    return matrix


def unit(matrix: Any) -> Any:
    matrix.sort_indices()
    lengths = np.sqrt(matrix.power(2).sum(axis=1)).astype(np.float32)
    matrix.data /= np.repeat(np.maximum(lengths, 1e-9), np.diff(matrix.indptr))
    return matrix


def _sum(matrices: Iterable[Any]) -> Any:
    """In groups: each addition copies the sum so far, which would grow with the square of the columns."""
    terms, sums = iter(matrices), []
    for first in terms:
        sums.append(sum(islice(terms, _TERMS_AT_ONCE - 1), first))
    return sums[0] if len(sums) == 1 else _sum(sums)


def batches(sizes: np.ndarray) -> list[slice]:
    """Of consecutive items with so many features each. A row of a wide table has thousands."""
    ends = np.cumsum(sizes + 1, dtype=np.int64)
    starts = np.flatnonzero(np.diff(ends // _FEATURES_AT_ONCE, prepend=-1)).tolist()
    return [slice(*bounds) for bounds in pairwise([*starts, len(sizes)])]


def dots(matrix: Any, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The dot product of each pair of rows."""
    found = np.zeros(len(first), np.float32)
    sizes = (
        matrix.indptr[first + 1] - matrix.indptr[first] + matrix.indptr[second + 1] - matrix.indptr[second]
    )
    for some in batches(sizes):
        found[some] = matrix[first[some]].multiply(matrix[second[some]]).sum(axis=1)
    return found
