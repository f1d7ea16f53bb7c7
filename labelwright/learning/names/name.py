"""A candidate as the built-in evidence understands it: in English words, with the kinds that it takes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from labelwright.learning import wordnet
from labelwright.learning.names import text
from labelwright.learning.names.vocabulary import Vocabulary
from labelwright.translation import gettext_noop
from labelwright.values.text import fold

YOUR_LIST = gettext_noop("your list")
_JOINERS = frozenset({"of", "in", "on", "per", "by", "the", "de", "do", "da", "por", "em"})


@dataclass(frozen=True)
class Candidate:
    label: str
    weight: float = 1.0
    """The preference for this label, which multiplies its affinity. Above 0."""
    origin: str = YOUR_LIST
    reason: str = ""
    column: int | None = None
    """The one column that it is meant for; None offers it to all."""
    least_score: float = 0.0
    """For a name that its column is known to have had."""


@dataclass(frozen=True)
class Name:
    candidate: Candidate
    english: str
    words: Sequence[Sequence[str]]
    """The ways to say each of its words in English, the head word last."""
    head: str
    """That word, in the singular."""
    kinds: frozenset[str]
    """Empty if unknown."""
    meaning: str = ""
    """The name in the vocabulary that it is, or is nearest to."""
    is_found: bool = False
    """Whether the built-in sources proposed it."""

    @property
    def label(self) -> str:
        return self.candidate.label

    @property
    def all_words(self) -> list[str]:
        return [way for ways in self.words for way in ways]


def understand(candidate: Candidate, vocabulary: Vocabulary, language: str, english: str = "") -> Name:
    """An unknown name takes the kinds of its head word: "list price" is a price."""
    spoken = english or text.spoken(candidate.label)
    portuguese = not english and (language == "pt" or _only_portuguese(spoken, vocabulary))
    if not english and not portuguese:
        spoken = vocabulary.expanded(spoken)
    parts = re.findall(r"[^\W_]+", spoken.partition("(")[0]) or [spoken]
    if portuguese and (meanings := vocabulary.english(spoken)):
        kinds = frozenset().union(*(vocabulary.kinds[meaning] for meaning in meanings))
        heads = [meaning.split()[-1] for meaning in meanings]
        return Name(
            candidate,
            meanings[0],
            [*([w] for w in meanings[0].split()[:-1]), heads],
            _singular(heads[0]),
            kinds,
            meanings[0],
        )
    joiner = next((n for n, word in enumerate(parts) if n and word in _JOINERS), len(parts))
    head = 0 if portuguese else joiner - 1
    ordered = [word for n, word in enumerate(parts) if n != head and word not in _JOINERS] + [parts[head]]
    words = [(vocabulary.english(word) if portuguese else []) or [word] for word in ordered]
    kinds = _kinds([spoken], vocabulary) or _kinds(words[-1], vocabulary)
    gloss = " ".join(ways[0] for ways in words) if portuguese else spoken
    meaning = vocabulary.meaning(gloss) if not english or english in vocabulary.kinds else ""
    kinds = _kinds([meaning], vocabulary) or kinds
    last_words = [[way.split()[-1] for way in ways] for ways in words]
    return Name(candidate, gloss, last_words, _singular(last_words[-1][0]), kinds, meaning)


def _singular(word: str) -> str:
    return wordnet.singular_noun(word) or word


def _only_portuguese(spoken: str, vocabulary: Vocabulary) -> bool:
    return bool(vocabulary.english(spoken)) and not wordnet.singular_noun(spoken.split()[-1])


def _kinds(names: Sequence[str], vocabulary: Vocabulary) -> frozenset[str]:
    kinds: set[str] = set()
    for name in map(fold, names):
        kinds |= vocabulary.kinds.get(name) or vocabulary.kinds.get(wordnet.singular_noun(name) or "", set())
    return frozenset(kinds)
