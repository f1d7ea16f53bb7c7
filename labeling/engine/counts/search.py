"""What the method needs from a search engine, and how a cell becomes something to search for."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Protocol

from labeling.engine.results import Snippet
from labelwright.learning.wordnet import plural
from labelwright.progress import Progress
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop

QueryKind = Literal["phrase", "words", "near"]
NEAR_WORDS = 8
PLURALS_COUNT = gettext_noop("Except in an exact phrase, the plural of a label counts too.")
_TERM = re.compile(r"[^\W_]+")
_MOST_TERMS = 12
_MOST_CHARACTERS = 100  # Two of them and a few words fit in MediaWiki's 300.


@dataclass(frozen=True)
class Query:
    """An exact phrase; or, with a label, that label and the phrase joined as `kind` says."""

    phrase: str
    label: str = ""
    kind: QueryKind = "phrase"

    @property
    def text(self) -> str:
        return f"{self.label} {self.phrase}".strip()

    @property
    def label_forms(self) -> list[str]:
        """For the looser kinds, which should find "cities such as Lisbon" too."""
        return list(dict.fromkeys([self.label, plural(self.label)]))

    def __str__(self) -> str:
        if self.kind == "phrase":
            return f'"{self.text}"'
        parts = {"label": self.label, "value": self.phrase, "words": NEAR_WORDS}
        if self.kind == "words":
            return _('"%(label)s" and "%(value)s"') % parts
        return _('"%(label)s" within %(words)d words of "%(value)s"') % parts


class Estimate(int):
    """A count that an engine made from a sample. Of 0, it does not say that there is none."""


class Engine(Protocol):
    """Both queries raise SearchFailed. No character or word of a query acts as an operator."""

    key: str
    """As in `--evidence`."""
    title: str
    free: bool
    """Whether queries cost next to nothing."""

    def describe(self) -> str:
        """What its counts are, and any budget, in a sentence or two for "why?"."""

    def count(self, query: Query, progress: Progress) -> int: ...

    def snippets(self, query: Query, limit: int, progress: Progress) -> list[Snippet]:
        """Plain text around the best matches."""

    def close(self) -> None: ...


def terms(text: str) -> list[str]:
    return _TERM.findall(unicodedata.normalize("NFC", text))


def searchable(cell: str) -> str:
    """The cell on one line, a long one cut to its first words; empty if it has no letter or digit."""
    start = unicodedata.normalize("NFC", cell.lstrip()[: 4 * _MOST_CHARACTERS])
    text = " ".join("".join(c if c.isprintable() else " " for c in start).split())
    found = [term for term in _TERM.finditer(text) if term.end() <= _MOST_CHARACTERS][:_MOST_TERMS]
    return text[found[0].start() : found[-1].end()] if found else ""


def first_values(cells: Iterable[str], limit: int) -> list[str]:
    """As many as `limit` that can be searched for, and that differ by more than case and punctuation."""
    values: dict[str, str] = {}
    for value in filter(None, map(searchable, cells)):
        values.setdefault(" ".join(terms(value.casefold())), value)
        if len(values) == limit:
            break
    return list(values.values())
