"""Gathers the names that each column of a table may have."""

import math
from collections.abc import Sequence
from dataclasses import replace

from labeling.engine.builtin.sources import Found, Table
from labeling.engine.ranking import Entry
from labeling.engine.sources import APPROVED_BEFORE, CREATE_TABLE, DECIDED, HEADER_ROW
from labelwright.learning.names import text
from labelwright.learning.names.name import YOUR_LIST, Candidate, Name, understand
from labelwright.learning.names.similarity import Similarity

_BROUGHT = 5.0
"""About the points that the fitting gives a name for being on a list."""
_SEEN = 1.0
_FULL_LIST = 20


class Candidates:
    def __init__(
        self, table: Table, language: str, offered: Sequence[Candidate], similarity: Similarity | None
    ) -> None:
        """`offered` are all but the built-in ones. Of two that are spelt alike, the first is kept."""
        self._table, self._language = table, language
        names = [understand(candidate, table.vocabulary, language) for candidate in offered]
        self._offered = similarity.with_meanings(names) if similarity and names else names
        self._found: dict[tuple[Found, str], Name] = {}

    def of(self, column: int, found: Sequence[Found], *, only_given: bool) -> list[Name]:
        """One for each label. Found names are a given list's rivals, so its synonyms are left out."""
        distinct: dict[str, Name] = {}
        for name in self._offered:
            if name.candidate.column in (None, column):
                distinct.setdefault(name.label if only_given else text.key(name.label), name)
        taken = {text.key(label) for label in distinct}
        meant = {name.meaning for name in distinct.values() if only_given and name.meaning}
        kinds, vocabulary = self._table.kinds[column].possible, self._table.vocabulary
        for each in found:
            label = vocabulary.label(each.english, self._language, kinds)
            if label and text.key(label) not in taken and each.english not in meant:
                # Several English names can have one translation. The best of them is kept later.
                distinct.setdefault(f"\0{each.english}", self._understood(each, label))
        return list(distinct.values())

    def _understood(self, found: Found, label: str) -> Name:
        if (found, label) not in self._found:
            candidate = Candidate(label, origin=found.origin, reason=found.reason)
            name = understand(candidate, self._table.vocabulary, self._language, found.english)
            self._found[found, label] = replace(name, is_found=True)
        return self._found[found, label]


def entry(name: Name, *, is_offered: bool) -> Entry:
    given = name.candidate
    return Entry(
        given.label, given.origin, given.reason, name.meaning, name.is_found, is_offered, given.least_score
    )


def listing(names: Sequence[Name], *, only_given: bool) -> tuple[str, list[float]]:
    """The source, and the feature, by which a name gains for being one that somebody brought."""
    if not only_given:
        return "listed", [0.0 if name.is_found else _points(name.candidate) for name in names]
    # The shorter a list, the likelier that it lacks a column's name.
    length = sum(not name.is_found for name in names)
    trust = min(math.log(1 + length, 1 + _FULL_LIST), 1)
    return "given", [0.0 if name.is_found else trust for name in names]


def _points(candidate: Candidate) -> float:
    """A name that was only seen somewhere, in documents or in another table, gains little."""
    if candidate.origin == DECIDED:
        return 0.0
    is_meant_for_it = candidate.column is not None and candidate.origin != APPROVED_BEFORE
    return _BROUGHT if is_meant_for_it or candidate.origin in (YOUR_LIST, CREATE_TABLE, HEADER_ROW) else _SEEN
