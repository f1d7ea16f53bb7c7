"""Step 2 of Sevalho (2007): how often each label is found with each sampled value."""

from collections.abc import Sequence
from contextlib import suppress

from labeling.engine.affinity import affinity, settled
from labeling.engine.counts.search import Engine, Query, QueryKind, first_values, searchable
from labeling.engine.results import Evidence, Snippet
from labeling.engine.sampling import Sample
from labeling.engine.sources import SearchFailed
from labeling.engine.text import spoken
from labelwright.progress import Progress
from labelwright.translation import gettext as _

_Row = list[float | None]
_SNIPPETS_SHOWN = 3


class CountEvidence:
    def __init__(self, engine: Engine, *, values: int, kind: QueryKind, strength: float = 1.0) -> None:
        self._engine = engine
        self._values = values
        self._kind = kind
        self._strength = strength

    def weigh(
        self, sample: Sample, column: int, labels: Sequence[str], language: str, progress: Progress
    ) -> Evidence:
        wordings = [searchable(spoken(label)) for label in labels]
        rows: dict[str, _Row] = {}
        absent, failures = [], []
        for value in first_values(sample.values[column], self._values):
            try:
                # One query for a value that is nowhere saves one for every label.
                if self._engine.count(Query(value), progress):
                    rows[value] = self._row(value, wordings, progress)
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
            strength=self._strength,
        )

    def _row(self, value: str, wordings: Sequence[str], progress: Progress) -> _Row:
        return [
            self._engine.count(Query(value, label, self._kind), progress) if label else None
            for label in wordings
        ]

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
                found += self._engine.snippets(Query(value, wordings[leader], self._kind), 1, progress)
        return found

    def _note(self, absent: Sequence[str], *, asked: bool) -> str:
        if not asked:
            return _("No value has a letter or a digit to search for.")
        missing = _("Not found at all: %(values)s.") % {"values": ", ".join(f"“{v}”" for v in absent)}
        return f"{self._engine.describe()} {missing}" if absent else self._engine.describe()
