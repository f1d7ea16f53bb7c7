"""The engine's entry: names the columns of one table."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from labeling.engine import dependencies, known_columns, language, titles, whole_table
from labeling.engine.affinity import laa
from labeling.engine.builtin import weights
from labeling.engine.builtin.sources import BuiltinSource, ModelSource, Table, WordNetSource
from labeling.engine.candidates import Candidates, entry, listing
from labeling.engine.choosing import choose
from labeling.engine.options import Options
from labeling.engine.ranking import Ranking
from labeling.engine.results import ColumnResult, Evidence, RankedLabel, TableResult
from labeling.engine.sampling import Sample
from labeling.engine.sources import HEADER_ROW
from labelwright.errors import LabelwrightError
from labelwright.learning import embeddings
from labelwright.learning.language_model import model as language_model
from labelwright.learning.names import kinds, value_evidence, vocabulary
from labelwright.learning.names.name import Candidate, Name
from labelwright.learning.names.similarity import Similarity
from labelwright.learning.pretrained import ModelUnavailable
from labelwright.progress import Progress, silent
from labelwright.translation import gettext as _

_BLOCK = 15
_NAMES_KEPT = 80
_RIVALS_KEPT = 10
_SETTLED_SCORE = 0.95
_SHORTLIST = 6
_LABELS_TO_COUNT = 10
_FEWEST_TO_COUNT = 3
_COUNT_FLOOR = 0.02
# At weight 1, chance meetings in a general corpus overrule right names from the model.
_COUNT_WEIGHT_BESIDE_MODEL = 0.5


def name_columns(
    sample: Sample,
    options: Options | None = None,
    progress: Progress = silent,
    on_column: Callable[[ColumnResult, Ranking | None], None] = lambda result, ranking: None,
) -> TableResult:
    """`on_column` hears of each column as its block finishes, and again once all are weighed together."""
    options = options or Options()
    results = {c: ColumnResult(c, None) for c in range(sample.width) if not sample.values[c]}
    for column, label in options.fixed.items():
        results[column] = ColumnResult(column, label, 1.0, True, False, [RankedLabel(label, 1.0, HEADER_ROW)])
    for column in sorted(results):
        on_column(results[column], None)
    run = _Run(sample, options, progress)
    left = [column for column in range(sample.width) if column not in results]
    for result, ranking in run.name(left) if left else ():
        results[result.index] = result
        on_column(result, ranking)
    ordered = [results[column] for column in range(sample.width)]
    return TableResult(
        ordered, run.language, run.subject, run.model.name if run.model else "", list(run.notices)
    )


@dataclass
class _Column:
    names: list[Name]
    """In the order of the ranking's entries."""
    ranking: Ranking
    evidence: list[Evidence] = field(default_factory=list)

    def leaders(self, count: int, *, offered: bool = True) -> list[Name]:
        order = self.ranking.order()
        return [self.names[n] for n in order if self.ranking.entries[n].is_offered == offered][:count]

    def add(self, evidence: Evidence) -> None:
        self.evidence.append(evidence)
        self.ranking.add_evidence(evidence)


class _Run:
    def __init__(self, sample: Sample, options: Options, progress: Progress) -> None:
        self._vocabulary = vocabulary.load(vocabulary.configured())
        self._title = titles.words([*options.about, *sample.titles])
        self.language = options.language
        if self.language == "auto":
            self.language = titles.language(self._title, self._vocabulary) or language.detect(sample)
        self.subject = ""
        self.model: language_model.LanguageModel | None = None
        self.notices: dict[str, None] = {}
        self._sample, self._options, self._progress = sample, options, progress
        self._decided = {**options.fixed, **options.decided}
        self._similarity: Similarity | None = None
        self._counters = list(options.evidence_sources)
        # With the model off, counts stand alone. WordNet stands in only where there is nothing else.
        self._uses_builtin = options.model != "none" or not self._counters
        self._done = 0

    def name(self, columns: Sequence[int]) -> Iterator[tuple[ColumnResult, Ranking]]:
        self._prepare()
        for _group, grouped in groupby(columns, lambda column: column // whole_table.GROUP):
            yield from self._name_group(list(grouped))

    def _name_group(self, columns: Sequence[int]) -> Iterator[tuple[ColumnResult, Ranking]]:
        found = dependencies.find(self._sample, {column: self._table.kinds[column] for column in columns})
        blocks = math.ceil(len(columns) / _BLOCK)
        ranked: list[_Column] = []
        for n in range(blocks):
            block = columns[n * len(columns) // blocks : (n + 1) * len(columns) // blocks]
            self._done = block[0]
            self._report_progress()
            ranked += self._rank(block, found)
            if n + 1 < blocks:
                yield from self._results(ranked[-len(block) :])
        self._done = columns[-1] + 1
        self._report_progress()
        yield from self._results(ranked)

    def _prepare(self) -> None:
        sample, options, title = self._sample, self._options, self._title
        self._subjects = titles.subjects(title, self._vocabulary)
        if self.language == "pt":
            title = titles.in_english(title, self._vocabulary)
        filled = {column: sample.cells(column) for column in range(sample.width) if sample.values[column]}
        self._table = Table(sample, kinds.recognise_all(filled), self._vocabulary, title)
        known = known_columns.of_columns(sample, options)
        header = [candidate for candidate in options.labels if candidate.least_score]
        offered = [*header, *known, *options.labels, *known_columns.of_project(options), *self._proposed()]
        if options.model != "none":
            self._load_models()
        self._candidates = Candidates(self._table, self.language, offered, self._similarity)
        setting = weights.setting(
            has_model=bool(self.model), is_alone=len(filled) == 1, only_given=options.only_labels
        )
        self._fitted = weights.fitted()[setting] if self._uses_builtin else {"weights": {}, "curve": []}

    def _report_progress(self) -> None:
        self._progress(_("Naming columns"), self._done, self._sample.width)

    def _proposed(self) -> Iterator[Candidate]:
        for source in () if self._options.only_labels else self._options.candidate_sources:
            try:
                yield from source.propose(self._sample, self.language, self._progress)
            except LabelwrightError as error:
                self.notices[str(error)] = None

    def _load_models(self) -> None:
        try:
            self.model = language_model.load(self._options.model, self._progress)
            self._similarity = Similarity(embeddings.load(self._progress), self._vocabulary)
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

    def _rank(self, block: Sequence[int], found: Sequence[dependencies.Dependency]) -> list[_Column]:
        """Weighs all names, then the best of them afresh, and looks closer where no name is far ahead."""
        source = self._source(block)
        only_given = self._options.only_labels
        names = {c: self._candidates.of(c, source.propose(c), only_given=only_given) for c in block}
        source.prepare([name for own in names.values() for name in own])
        columns = [self._weighed(c, names[c], source, found) for c in block]
        self._weigh_together(columns)
        columns = [self._weighed(c.ranking.index, self._best_names(c), source, found) for c in columns]
        subject = self._weigh_together(columns)
        unsettled = {
            c.ranking.index: c for c in columns if c.names and c.ranking.scores().max() < _SETTLED_SCORE
        }
        shortlists = {
            index: [c.names[n] for n in c.ranking.order()[:_SHORTLIST]] for index, c in unsettled.items()
        }
        for index, evidence in source.look_closer(shortlists, subject, self._fitted["weights"]).items():
            unsettled[index].add(evidence)
        for column in columns:
            self._count(column)
            _set_bars(column)
        return columns

    def _source(self, block: Sequence[int]) -> BuiltinSource:
        if self.model:
            return ModelSource(self._table, block, self.model, self._similarity, self._report_progress)
        return WordNetSource(self._table, block) if self._uses_builtin else BuiltinSource(self._table)

    def _weighed(
        self, index: int, names: list[Name], source: BuiltinSource, found: Sequence[dependencies.Dependency]
    ) -> _Column:
        offers_found = self._uses_builtin and not self._options.only_labels
        ranking = Ranking(
            index,
            self._table.kinds[index].name,
            [entry(name, is_offered=offers_found or not name.is_found) for name in names],
            self._fitted["weights"] | weights.FIXED,
            curve=self._fitted["curve"],
            has_model=bool(self.model),
            is_unique=value_evidence.is_unique(self._sample.cells(index)),
            subjects=self._subjects,
            dependencies=[each for each in found if any(index in part for part in each.parts)],
        )
        column = _Column(names, ranking)
        ranking.add("preference", [math.log2(name.candidate.weight) for name in names])
        if names and self._uses_builtin:
            ranking.add(*listing(names, only_given=self._options.only_labels))
            for key, feature in source.features(index, names).items():
                ranking.add(key, feature)
            for evidence in source.evidence(index, names, ranking.weights):
                column.add(evidence)
        return column

    def _best_names(self, column: _Column) -> list[Name]:
        """A name that is meant for this one column always stays."""
        own = [name for name in column.names if name.candidate.column is not None]
        offered = column.leaders(_NAMES_KEPT if self._uses_builtin else len(column.names))
        rivals = _RIVALS_KEPT if self._uses_builtin else max(_FEWEST_TO_COUNT - len(offered), 0)
        best: dict[str, Name] = {}
        for name in (*own, *offered, *column.leaders(rivals, offered=False)):
            best.setdefault(name.label, name)
        return list(best.values())

    def _weigh_together(self, columns: Sequence[_Column]) -> str:
        return whole_table.weigh([column.ranking for column in columns], self._decided, self._vocabulary)

    def _count(self, column: _Column) -> None:
        """Asks the other sources; about the leading names only, if the built-in evidence has ranked them."""
        names = column.leaders(len(column.names))
        if self._uses_builtin:
            brought = [name for name in names if not name.is_found][:_FEWEST_TO_COUNT]
            names = (brought + [name for name in names if name not in brought])[:_LABELS_TO_COUNT]
        if not names:
            return
        rivals = column.leaders(max(_FEWEST_TO_COUNT - len(names), 0), offered=False)
        labels = [name.label for name in (*names, *rivals)]
        floor = _COUNT_FLOOR if self._uses_builtin or len(self._counters) > 1 else Evidence.floor
        strength = _COUNT_WEIGHT_BESIDE_MODEL if self._uses_builtin else 1.0
        for source in list(self._counters):
            try:
                found = source.weigh(
                    self._sample, column.ranking.index, labels, self.language, self._progress
                )
            except LabelwrightError as error:
                self._counters.remove(source)
                self.notices[str(error)] = None
            else:
                column.add(replace(found, strength=strength, floor=floor, key=found.key or found.source))
                self.notices |= dict.fromkeys(found.notices)

    def _results(self, columns: Sequence[_Column]) -> Iterator[tuple[ColumnResult, Ranking]]:
        subject = self._weigh_together(columns)
        self.subject = self.subject or self._vocabulary.label(subject, self.language) or subject
        rankings, options = [column.ranking for column in columns], self._options
        chosen = choose(rankings, self._decided, method=options.assignment, style=options.style)
        for result, column in zip(chosen, columns, strict=True):
            yield replace(result, evidence=column.evidence), column.ranking


def _set_bars(column: _Column) -> None:
    """Real counts give the bars if they found anything, as in the paper."""
    column.evidence.sort(key=lambda evidence: (not laa(evidence), evidence.estimated))
    if column.evidence and (found := laa(column.evidence[0])):
        shares = [found.get(name.label) for name in column.names]
        column.ranking.laa = [None if share is None else round(share, 6) for share in shares]
