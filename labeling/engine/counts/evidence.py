"""Step 2 of Sevalho (2007): how often each label is found with each sampled value."""

from collections.abc import Sequence
from contextlib import suppress

from labeling.engine.affinity import affinity, settled
from labeling.engine.counts.search import Engine, Estimate, Query, QueryKind, first_values, searchable, terms
from labeling.engine.results import Evidence, Snippet
from labeling.engine.sampling import Sample
from labeling.engine.sources import SearchFailed
from labelwright.learning.names.text import spoken
from labelwright.progress import Progress
from labelwright.translation import gettext as _
from labelwright.values.text import fold

_Row = list[float | None]
_SNIPPETS_SHOWN = 3


class CountEvidence:
    def __init__(self, engine: Engine, *, values: int, kind: QueryKind) -> None:
        self._engine = engine
        self._values = values
        self._kind = kind

    def weigh(
        self, sample: Sample, column: int, labels: Sequence[str], language: str, progress: Progress
    ) -> Evidence:
        wordings = [searchable(spoken(label)) for label in labels]
        own_values = {_padded(value) for value in sample.values[column]}
        rows: dict[str, _Row] = {}
        absent, failures = [], []
        for value in first_values(sample.values[column], self._values):
            try:
                # One query for a value that is nowhere saves one for every label.
                if self._engine.count(Query(value), progress):
                    rows[value] = [self._count(value, label, own_values, progress) for label in wordings]
                else:
                    absent.append(value)
            except SearchFailed as error:
                # Shares of a total that lacks some counts would be wrong, so the whole row is unknown.
                rows[value] = [None] * len(labels)
                message = _("%(source)s left values unanswered. %(reason)s")
                failures.append(message % {"source": self._engine.title, "reason": error})
            if not self._engine.free and settled(list(rows.values())):
                break
        snippets = self._snippets(rows, wordings, progress)
        return Evidence(
            source=self._engine.title,
            values=list(rows),
            labels=list(labels),
            weights=list(rows.values()),
            phrases=[str(Query("{value}", "{label}", self._kind))],
            snippets=snippets,
            note=self._note(absent, asked=bool(rows or absent)),
            notices=list(dict.fromkeys(failures)),
            key=self._engine.key,
            approximate=[
                [label for label, count in zip(labels, row, strict=True) if isinstance(count, Estimate)]
                for row in rows.values()
            ],
        )

    def _count(self, value: str, label: str, own_values: set[str], progress: Progress) -> int | None:
        """Genres are listed together, so "comedy" is near them all. But a value is no name for its column."""
        if not label:
            return None
        query = self._query(value, label)
        is_value = any(_padded(form) in own_values for form in query.label_forms)
        return 0 if is_value else self._engine.count(query, progress)

    def _query(self, value: str, label: str) -> Query:
        """A word of the value is always near it. Only the exact phrase shows it a second time."""
        query = Query(value, label, self._kind)
        return Query(value, label) if any(_padded(f) in _padded(value) for f in query.label_forms) else query

    def _snippets(self, rows: dict[str, _Row], wordings: Sequence[str], progress: Progress) -> list[Snippet]:
        """One for each of the pairs that say most for the leading label."""
        scores = affinity(list(rows.values()))
        if scores is None:
            return []
        leader = int(scores.argmax())
        counts = {value: count for value, row in rows.items() if (count := row[leader])}
        found = []
        with suppress(SearchFailed):  # They only illustrate the counts.
            for value in sorted(counts, key=lambda value: -counts[value])[:_SNIPPETS_SHOWN]:
                found += self._engine.snippets(self._query(value, wordings[leader]), 1, progress)
        return found

    def _note(self, absent: Sequence[str], *, asked: bool) -> str:
        if not asked:
            return _("No value has a letter or a digit to search for.")
        missing = _("Not found at all: %(values)s.") % {"values": ", ".join(f"“{v}”" for v in absent)}
        return f"{self._engine.describe()} {missing}" if absent else self._engine.describe()


def _padded(text: str) -> str:
    """So that `in` finds whole words only."""
    return f" {' '.join(terms(fold(text)))} "
