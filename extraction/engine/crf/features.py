"""Sparse matrices of the features of records' elements and of the target's cells."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from scipy import sparse

from extraction.engine.crf.templates import Template, feature_names
from labelwright.files.records import Record
from labelwright.learning.chain import Chains


class Vocabulary:
    """Numbers features as they are met, until it is closed."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.closed = False

    def count(self, values: Sequence[str], features: Callable[[str], Iterable[str]]) -> sparse.csr_array:
        """(values, features so far): 1 where a value has a feature. Each distinct value is read once."""
        distinct = {value: row for row, value in enumerate(dict.fromkeys(values))}
        numbers = self.numbers
        found: list[int] = []
        ends = [0]
        for value in distinct:
            names = dict.fromkeys(features(value))
            if self.closed:
                found += [numbers[name] for name in names if name in numbers]
            else:
                found += [numbers.setdefault(name, len(numbers)) for name in names]
            ends.append(len(found))
        parts = np.ones(len(found), np.float32), np.array(found, np.int32), np.array(ends, np.int32)
        matrix = sparse.csr_array(parts, (len(distinct), len(numbers)))
        return matrix[np.fromiter(map(distinct.__getitem__, values), np.intp, len(values))]

    def widen(self, matrix: sparse.csr_array) -> sparse.csr_array:
        matrix.resize((matrix.shape[0], len(self.numbers)))
        return matrix

    def keep_commonest(self, most: int, *matrices: sparse.csr_array) -> list[sparse.csr_array]:
        """Closes it with at most so many features, and returns the matrices without the others."""
        widened, self.closed = [*map(self.widen, matrices)], True
        if len(self.numbers) <= most:
            return widened
        counts = np.sum([matrix.sum(axis=0) for matrix in widened], axis=0)
        # Equally rare ones all go, or those of the first columns would be favoured.
        kept, names = np.flatnonzero(counts > np.sort(counts)[-most - 1]), list(self.numbers)
        self.numbers = {names[old]: number for number, old in enumerate(kept.tolist())}
        return [matrix[:, kept] for matrix in widened]


class Featuriser:
    def __init__(self, templates: Sequence[Template]) -> None:
        self.vocabulary = Vocabulary()
        self._groups: dict[tuple[int, str], list[Template]] = defaultdict(list)
        for template in templates:
            self._groups[template.offset, template.part].append(template)

    def cells(self, texts: Sequence[str]) -> sparse.csr_array:
        return self.vocabulary.count(texts, partial(feature_names, self._groups.get((0, "text"), [])))

    def records(self, records: Sequence[Record]) -> tuple[sparse.csr_array, Chains]:
        """A row for each element, with the records end to end."""
        chains = Chains([len(record.elements) for record in records])
        elements = [element for record in records for element in record.elements]
        matrices = []
        for (offset, part), templates in self._groups.items():
            values = [getattr(element, part) for element in elements]
            if offset:
                times = chains.times + offset
                inside = ((times >= 0) & (times < chains.lengths[chains.owners])).tolist()
                values = [values[row + offset] if found else "" for row, found in enumerate(inside)]
            matrices.append(self.vocabulary.count(values, partial(feature_names, templates)))
        first, *others = map(self.vocabulary.widen, matrices)
        return sum(others, first), chains
