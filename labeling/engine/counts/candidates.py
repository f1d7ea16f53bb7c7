"""Step 1 of Sevalho (2007): the nouns that stand close to a column's values in search snippets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from labeling.engine.counts.nouns import noun
from labeling.engine.counts.search import Engine, Query, first_values, terms
from labeling.engine.results import Snippet
from labeling.engine.sampling import Sample
from labeling.engine.sources import SearchFailed, no_names
from labelwright.learning.names.name import Candidate
from labelwright.progress import Progress
from labelwright.translation import gettext as _
from labelwright.values.text import fold

_WORDING = {"en": ("such as {}", "{} is"), "pt": ("como {}", "{} é")}


class Pattern(NamedTuple):
    """A phrase to search for, and the sides of it on which a label may stand."""

    phrase: str
    before: bool
    after: bool


class _Found(NamedTuple):
    score: float
    snippet: Snippet


class SnippetCandidates:
    """`values`, `snippets` and `list_length` are the paper's k, m and ℓ."""

    def __init__(self, engine: Engine, *, values: int, snippets: int, list_length: int) -> None:
        self._engine = engine
        self._values = values
        self._snippets = snippets
        self._list_length = list_length

    def propose(self, sample: Sample, language: str, progress: Progress) -> list[Candidate]:
        """The best of each column, pooled: a label found for one column may name another."""
        pooled: dict[str, tuple[float, Candidate]] = {}
        for column, cells in enumerate(sample.values):
            progress(_("Finding names: %(source)s") % {"source": self._engine.title}, column, sample.width)
            try:
                best = self._best(first_values(cells, self._values), language, progress)
            except SearchFailed as error:
                raise no_names(self._engine.title, error) from error
            for label, (score, snippet) in best:
                if label not in pooled or score > pooled[label][0]:
                    reason = _("Found beside the values of column %(number)d, as in “%(snippet)s”")
                    reason %= {"number": column + 1, "snippet": snippet.text}
                    pooled[label] = score, Candidate(label, origin=self._engine.title, reason=reason)
        return [candidate for score, candidate in sorted(pooled.values(), key=lambda item: -item[0])]

    def _best(self, values: Sequence[str], language: str, progress: Progress) -> list[tuple[str, _Found]]:
        """A noun scores the sum, over the values, of its greatest factor among the phrases."""
        by_noun: dict[str, list[_Found]] = defaultdict(list)
        for position in range(len(values)):
            greatest: dict[str, _Found] = {}
            for pattern, snippets in self._search(patterns(values, position, language), progress):
                for label, found in coincidence(snippets, pattern, language).items():
                    greatest[label] = max(found, greatest.get(label, found), key=_score)
            for label, found in greatest.items():
                by_noun[label].append(found)
        totals = {label: _total(found) for label, found in by_noun.items()}
        return sorted(totals.items(), key=lambda item: (-item[1].score, item[0]))[: self._list_length]

    def _search(
        self, wanted: Sequence[Pattern], progress: Progress
    ) -> Iterator[tuple[Pattern, list[Snippet]]]:
        for pattern in wanted:
            snippets = self._engine.snippets(Query(pattern.phrase), self._snippets, progress)
            if not snippets and pattern is wanted[0]:
                return  # Where the value is not found, no phrase that holds it will be.
            yield pattern, snippets


def patterns(values: Sequence[str], position: int, language: str) -> list[Pattern]:
    """The paper's four for one value, the bare value first. A column of one value has no pair."""
    value = values[position]
    such_as, is_a = _WORDING[language]
    found = [
        Pattern(value, before=True, after=True),
        Pattern(such_as.format(value), before=True, after=False),
        Pattern(is_a.format(value), before=False, after=True),
    ]
    if len(values) > 1:
        found.append(Pattern(f"{value}, {values[(position + 1) % len(values)]}", before=True, after=False))
    return found


def coincidence(snippets: Sequence[Snippet], pattern: Pattern, language: str) -> dict[str, _Found]:
    """Each noun's factor, Σ W / d²: W is a snippet's number of terms, and d is 1 next to the phrase."""
    by_noun: dict[str, list[_Found]] = defaultdict(list)
    for snippet in snippets:
        words = terms(snippet.text)
        nearest: dict[str, int] = {}
        for distance, word in sorted(_neighbours(words, pattern)):
            if label := noun(word, language):
                nearest.setdefault(label, distance)
        for label, distance in nearest.items():
            by_noun[label].append(_Found(len(words) / distance**2, snippet))
    return {label: _total(found) for label, found in by_noun.items()}


def _neighbours(words: list[str], pattern: Pattern) -> Iterator[tuple[int, str]]:
    """With their distances. There are none if the snippet does not show the phrase."""
    phrase = [fold(term) for term in terms(pattern.phrase)]
    folded = [fold(word) for word in words]
    starts = [i for i in range(len(words)) if folded[i : i + len(phrase)] == phrase]
    inside = {start + offset for start in starts for offset in range(len(phrase))}
    for start in starts:
        last = start + len(phrase) - 1
        if pattern.before:
            yield from ((start - i, words[i]) for i in range(start) if i not in inside)
        if pattern.after:
            yield from ((i - last, words[i]) for i in range(last, len(words)) if i not in inside)


def _score(found: _Found) -> float:
    return found.score


def _total(found: Sequence[_Found]) -> _Found:
    """The sum, with the snippet that gave most."""
    return _Found(sum(map(_score, found)), max(found, key=_score).snippet)
