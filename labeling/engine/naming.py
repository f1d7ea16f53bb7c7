"""The engine's entry: names the columns of one table."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from labeling.engine import assignment, kinds, known_columns, language, text, vocabulary
from labeling.engine.builtin import weights
from labeling.engine.builtin.model_evidence import Similarity
from labeling.engine.builtin.sources import BuiltinSource, ModelSource, Table, WordNetSource
from labeling.engine.names import Name, understand
from labeling.engine.options import Options
from labeling.engine.ranking import Ranking
from labeling.engine.results import ColumnResult, TableResult
from labeling.engine.sampling import Sample
from labeling.engine.sources import Candidate
from labelwright.errors import LabelwrightError
from labelwright.learning import embeddings
from labelwright.learning.language_model import model as language_model
from labelwright.learning.pretrained import ModelUnavailable
from labelwright.progress import Progress, silent
from labelwright.translation import gettext as _

_BLOCK = 10
_SETTLED_SHARE = 0.9
_SHORTLISTS = (5, 3)
"""How many names are tried each time that more evidence is gathered."""
_LABELS_TO_COUNT = 10


def name_columns(
    sample: Sample,
    options: Options | None = None,
    progress: Progress = silent,
    on_column: Callable[[ColumnResult], None] = lambda column: None,
) -> TableResult:
    """`on_column` hears of each column as it finishes; the final joint choice may revise it."""
    options = options or Options()
    recognised = known_columns.matches(sample, options)
    results = known_columns.results(sample, options, recognised)
    for column in sorted(results):
        on_column(results[column])
    decided = {column: result.label for column, result in results.items() if result.label}
    run = _Run(sample, options, decided, progress)
    hints = {column: known_columns.as_candidate(column, item) for column, item in recognised.items()}
    rankings = []
    for ranking in run.rank([column for column in range(sample.width) if column not in results], hints):
        rankings.append(ranking)
        on_column(
            ranking.result(next(iter(ranking.scores()), None), decided.values(), given=options.only_labels)
        )
    for ranking, (label, taken) in zip(rankings, run.choose(rankings), strict=True):
        results[ranking.index] = ranking.result(label, taken, given=options.only_labels)
    columns = [results[column] for column in range(sample.width)]
    return TableResult(
        columns, run.language, run.subject, run.model.name if run.model else "", list(run.notices)
    )


class _Run:
    def __init__(
        self, sample: Sample, options: Options, decided: Mapping[int, str], progress: Progress
    ) -> None:
        self.language = language.detect(sample) if options.language == "auto" else options.language
        self.subject = ""
        self.model: language_model.LanguageModel | None = None
        self.notices: dict[str, None] = {}
        self._sample, self._options, self._decided, self._progress = sample, options, decided, progress
        self._similarity: Similarity | None = None
        self._vocabulary = vocabulary.load(options.vocabularies)
        self._counters = list(options.evidence_sources)
        self._finds_names = options.builtin_candidates and not options.only_labels
        self._done = 0

    def rank(self, columns: Sequence[int], hints: Mapping[int, tuple[Candidate, float]]) -> Iterator[Ranking]:
        if not columns:
            return
        self._done = self._sample.width - len(columns)
        approved = [candidate for candidate, _share in hints.values()]
        offered = [self._understand(c) for c in (*approved, *self._options.labels, *self._proposed())]
        filled = [column for column in range(self._sample.width) if self._sample.values[column]]
        table = Table(
            self._sample,
            kinds.recognise_all({column: self._sample.cells(column) for column in filled}),
            self._vocabulary,
            {column: self._understand(Candidate(label)) for column, label in self._decided.items()},
            self._options.only_labels,
        )
        uses_builtin = self._finds_names or self._options.builtin_evidence
        if uses_builtin and self._options.model != "none":
            self._load_models()
        blocks = -(-len(columns) // _BLOCK)
        for n in range(blocks):
            block = columns[n * len(columns) // blocks : (n + 1) * len(columns) // blocks]
            self._report_progress()
            builtin = self._builtin_source(table, block) if uses_builtin else None
            rankings = [Ranking(c, table.kinds[c], self._names(c, table, offered, builtin)) for c in block]
            for ranking in rankings:
                ranking.head_start = hints[ranking.index][1] if ranking.index in hints else 0.0
            weighed = (
                self._weigh(rankings, builtin) if builtin and self._options.builtin_evidence else rankings
            )
            for ranking in weighed:
                self._count(ranking)
                self._done += 1
                self._report_progress()
                yield ranking

    def choose(self, rankings: Sequence[Ranking]) -> list[tuple[str | None, set[str]]]:
        """Each column's label, and the labels of all the others."""
        assign = assignment.greedy if self._options.assignment == "greedy" else assignment.matched
        decided = {text.key(label) for label in self._decided.values()}
        scores = [ranking.scores() for ranking in rankings]
        taken = {label for own in scores for label in own if text.key(label) in decided}
        chosen = assign(scores, taken=taken)
        return [
            (label, taken | set(filter(None, chosen[:n] + chosen[n + 1 :]))) for n, label in enumerate(chosen)
        ]

    def _report_progress(self) -> None:
        self._progress(_("Naming columns"), self._done, self._sample.width)

    def _understand(self, candidate: Candidate, english: str = "") -> Name:
        return understand(candidate, self._vocabulary, self.language, english)

    def _proposed(self) -> Iterator[Candidate]:
        for source in () if self._options.only_labels else self._options.candidate_sources:
            try:
                yield from source.propose(self._sample, self.language, self._progress)
            except LabelwrightError as error:
                self.notices[str(error)] = None

    def _load_models(self) -> None:
        try:
            self.model = language_model.load(self._options.model, self._progress)
            self._similarity = Similarity(embeddings.load(self._progress))
        except ModelUnavailable as error:
            if self._options.require_model:
                raise
            if self.model:
                notice = _("Names were ranked without comparing their meanings, which is less accurate.")
            else:
                notice = _(
                    "Names come from WordNet and the kinds of value only, which is much less accurate."
                )
            self.notices[f"{notice} {error}"] = None

    def _builtin_source(self, table: Table, block: Sequence[int]) -> BuiltinSource:
        builtin = (
            ModelSource(table, block, self.model, self._similarity, self._report_progress)
            if self.model
            else WordNetSource(table, block)
        )
        self.subject = (
            self.subject or self._vocabulary.label(builtin.subject, self.language) or builtin.subject
        )
        return builtin

    def _names(
        self, column: int, table: Table, offered: Sequence[Name], builtin: BuiltinSource | None
    ) -> list[Name]:
        """One for each label, as its first origin has it: the user's come before the found ones."""
        names = [name for name in offered if name.candidate.column in (None, column)]
        if self._finds_names:  # Else a name that the user brought would rank below the same one found.
            names = [_preferred(name, name.candidate.weight * weights.USUAL_NAME) for name in names]
        for found in builtin.propose(column) if builtin and self._finds_names else ():
            if label := self._vocabulary.label(found.english, self.language, table.kinds[column].possible):
                weight = weights.preference(found.english, known=found.english in self._vocabulary.kinds)
                names.append(
                    self._understand(Candidate(label, weight, found.origin, found.reason), found.english)
                )
        distinct: dict[str, Name] = {}
        for name in names:
            distinct.setdefault(name.label if self._options.only_labels else text.key(name.label), name)
        return list(distinct.values())

    def _weigh(self, rankings: Sequence[Ranking], builtin: BuiltinSource) -> Iterator[Ranking]:
        """Yields each as soon as it is settled; the others get more of their values looked at."""
        waiting = [ranking for ranking in rankings if ranking.names]
        yield from (ranking for ranking in rankings if not ranking.names)
        for count in (*_SHORTLISTS, 0):
            for ranking in waiting:
                ranking.evidence = builtin.weigh(ranking.index, ranking.names)
                ranking.support = {name.label: builtin.support(ranking.index, name) for name in ranking.names}
            unsettled = self._unsettled(rankings) if count else set()
            yield from (ranking for ranking in waiting if ranking.index not in unsettled)
            waiting = [ranking for ranking in waiting if ranking.index in unsettled]
            builtin.gather_more({ranking.index: ranking.leaders(count) for ranking in waiting})

    def _unsettled(self, rankings: Sequence[Ranking]) -> set[int]:
        chosen = zip(rankings, self.choose(rankings), strict=True)
        return {r.index for r, (label, _taken) in chosen if label and r.scores()[label] < _SETTLED_SHARE}

    def _count(self, ranking: Ranking) -> None:
        """Asks the other sources; about the leading names only, if the built-in evidence has ranked them."""
        names = ranking.leaders(_LABELS_TO_COUNT) if ranking.evidence else ranking.names
        for source in list(self._counters) if names else ():
            labels = [name.label for name in names]
            try:
                found = source.weigh(self._sample, ranking.index, labels, self.language, self._progress)
            except LabelwrightError as error:
                self._counters.remove(source)
                self.notices[str(error)] = None
            else:
                ranking.evidence.append(found)
                self.notices |= dict.fromkeys(found.notices)


def _preferred(name: Name, weight: float) -> Name:
    return replace(name, candidate=replace(name.candidate, weight=weight))
