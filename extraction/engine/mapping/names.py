"""How a field's name stands to each column's own name, word by word."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from extraction.engine.crf.templates import name_words
from labelwright.learning.names import vocabulary
from labelwright.learning.names.vocabulary import Vocabulary
from labelwright.values.text import fold
from labelwright.values.units import unit_in_header

_IN_BRACKETS = re.compile(r"[(\[].*")
_JOINERS = frozenset({"of", "in", "per", "by", "the", "at", "on"})


@cache
def known_words() -> Vocabulary:
    return vocabulary.load()


@dataclass(frozen=True)
class FieldName:
    #: With abbreviations written out, and without its unit or its number.
    spoken: str
    stems: tuple[str, ...]
    #: The name in the vocabulary that it is, if any.
    meaning: str


@lru_cache(maxsize=8192)
def read_name(name: str) -> FieldName:
    known, bare = known_words(), fold(_IN_BRACKETS.sub("", name).strip() or name)
    words = name_words(known.abbreviations.get(bare) or _IN_BRACKETS.sub("", name) or name)
    words = [word for word in words if not word.isdigit()] or words
    if len(words) > 1 and unit_in_header("_".join(words)):
        words = words[:-1]
    spoken = known.expanded(" ".join(words))
    stems = tuple(word.removesuffix("s") for word in fold(spoken).split() if word not in _JOINERS)
    return FieldName(spoken, stems, known.meaning(spoken) or known.meaning(spoken.removesuffix("s")))


def parts_of(columns: Sequence[str]) -> list[set[str]]:
    """For each column, its usual parts that have no column of their own, as an address may have a city."""
    names, parts = [*map(read_name, columns)], known_words().parts
    listed = (parts.get(name.meaning) or parts.get("".join(name.spoken.split()[-1:]), ()) for name in names)
    return [set(own) - {name.meaning for name in names} for own in listed]


def compare(fields: Sequence[str], columns: Sequence[str]) -> dict[str, np.ndarray]:
    """Each is (fields, columns), and 0 for a field with no name."""
    found = np.zeros((5, len(fields), len(columns)))
    for row, field in enumerate(fields):
        if field:
            own = read_name(field)
            pairs = zip(map(read_name, columns), _parts(tuple(columns)), strict=True)
            found[:, row] = np.transpose([_compare(own, column, parts) for column, parts in pairs])
    names = (
        "same name",
        "name abbreviated",
        "column's name, and more",
        "name of something else",
        "name of a part",
    )
    return dict(zip(names, found, strict=True))


def usual_orders(columns: Sequence[str]) -> np.ndarray:
    """(columns, columns), as `kinds.orders`, by the names alone: a list price is above a price."""
    meanings, orders = [read_name(name).meaning for name in columns], np.zeros((len(columns),) * 2)
    for lesser, greater in known_words().dependencies["below"]:
        orders += np.outer([each in greater for each in meanings], [each in lesser for each in meanings])
    return np.sign(orders - orders.T)


def narrower(columns: Sequence[str]) -> np.ndarray:
    """For each column, whether another has its name but for a word. A lone price is no list price."""
    stems = [set(read_name(name).stems) for name in columns]
    return np.array([any(other and other < own for other in stems) for own in stems])


_parts = lru_cache(maxsize=8)(parts_of)


def _compare(field: FieldName, column: FieldName, parts: set[str]) -> tuple[bool, ...]:
    own, wanted = set(field.stems), set(column.stems)
    is_same = own == wanted or bool(field.meaning and field.meaning == column.meaning)
    is_part = field.meaning in parts or any(field.spoken.endswith(f" {part}") for part in parts)
    is_other = bool(field.meaning and column.meaning) and not is_same and not is_part
    return (
        is_same,
        not is_same and _abbreviates(field, column),
        not is_same and wanted < own,
        is_other,
        is_part,
    )


def _abbreviates(field: FieldName, column: FieldName) -> bool:
    """As PUB DT does publication date, and DOB date of birth."""
    if field.stems == ("".join(word[0] for word in column.spoken.split()),):
        return len(column.stems) > 1
    return bool(field.stems) and all(
        any(_shortens(own, word) for word in column.stems) for own in field.stems
    )


def _shortens(short: str, word: str) -> bool:
    letters = iter(word)
    return len(short) > 1 and short[0] == word[:1] and all(letter in letters for letter in short)
