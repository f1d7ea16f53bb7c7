"""Trains on a target and on labelled records, and suggests a column for each slot of a site."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from extraction.engine import DEFAULT_MODEL, MODELS
from extraction.engine.batches import batches
from extraction.engine.crf.random_field import RandomField, fit_random_field
from extraction.engine.crf.templates import Template, default_templates
from extraction.engine.layouts.layout import UNPLACED, Layout, learn_layout
from extraction.engine.mapping.evidence import EvidenceGatherer
from extraction.engine.mapping.names import known_words
from extraction.engine.mapping.outliers import misplaced
from extraction.engine.mapping.questions import Answers, Questions
from extraction.engine.mapping.scoring import SlotScorer
from extraction.engine.mapping.sites import NONE, Site, by_source
from extraction.engine.mapping.training_data import TrainingData
from extraction.engine.sampling import spread
from labelwright.errors import LabelwrightError
from labelwright.files.records import Record
from labelwright.files.schemas import Column
from labelwright.learning import embeddings
from labelwright.learning.language_model import default_model
from labelwright.learning.names.similarity import Similarity
from labelwright.learning.pretrained import ModelUnavailable
from labelwright.progress import Progress, silent
from labelwright.translation import gettext as _

_POOLED_CELLS = 4000  # Pooled over a slot, a rougher random field does as well.


@dataclass(frozen=True)
class Suggestion:
    ranked: list[tuple[str | None, float]]
    """Every column, and None for none of them, with its probability; best first."""

    @property
    def column(self) -> str | None:
        return self.ranked[0][0]

    @property
    def confidence(self) -> float:
        return self.ranked[0][1]


@dataclass(frozen=True)
class Disagreement:
    """An element that seems to belong elsewhere than the rest of its slot."""

    record: int
    element: int
    column: str | None
    probability: float


@dataclass(frozen=True)
class Mapper:
    _training_data: TrainingData
    _field: RandomField
    _scorer: SlotScorer | None
    """None for the paper's models, which take each record on its own."""
    warnings: list[str] = field(default_factory=list)
    """Mapping a site may add to them."""

    def suggest(
        self,
        layout: Layout,
        records: Sequence[Record],
        fixed: Mapping[int, str | None] | None = None,
        answers: Answers | None = None,
    ) -> list[Suggestion]:
        """A suggestion for each slot of one site. `fixed` holds what a person has already decided.

        `answers` holds the language model's from an earlier run, and gains the new ones.
        """
        if not layout.slots:
            return []
        site, names = Site(layout, records), self._training_data.names
        decided = self._decided(layout, {record.source for record in site.records}, fixed or {})
        with threadpool_limits(1):
            chances = self._pooled(site)
            if self._scorer:
                chances = self._scorer.probabilities(
                    site, chances, decided, {} if answers is None else answers
                )
        chances = np.where(decided.any(axis=1, keepdims=True), decided, chances)
        return [
            Suggestion([(names[state], float(row[state])) for state in np.argsort(-row, kind="stable")])
            for row in chances
        ]

    def label_singly(self, records: Sequence[Record]) -> list[list[str | None]]:
        """Each record's labels by the random field alone, with no regard to its site."""
        labels = []
        for batch in batches(records, len(self._training_data.names)):
            states = iter(self._field.label(batch).tolist())
            labels += [[self._training_data.names[next(states)] for _ in record.elements] for record in batch]
        return labels

    def disagreements(
        self, layout: Layout, records: Sequence[Record], columns_by_slot: Sequence[str | None]
    ) -> list[Disagreement]:
        """The elements of one site's records that seem not to belong to their slot's column."""
        of_slots = np.array([*map(self._training_data.state, columns_by_slot), NONE])
        site, found, first = Site(layout, records), [], 0
        for batch in batches(records, len(layout.slots) + len(self._training_data.names)):
            slots = np.array([slot for row in layout.assign(batch) for slot in row], np.intp)
            if self._scorer:
                rows, states, chances = misplaced(site, of_slots, self._field, batch, slots)
            else:
                said = self._field.label(batch)
                rows = np.flatnonzero(said != of_slots[slots])
                states, chances = said[rows], self._field.marginals(batch)[rows, said[rows]]
            starts = np.cumsum([0, *(len(record.elements) for record in batch)])
            for row, state, chance in zip(rows, states, chances, strict=True):
                owner = int(np.searchsorted(starts, row, side="right")) - 1
                place = first + owner, int(row - starts[owner])
                found.append(Disagreement(*place, self._training_data.names[state], float(chance)))
            first += len(batch)
        return found

    def map_sites(self, records: Sequence[Record], progress: Progress = silent) -> dict[str, "MappedSite"]:
        sites, mapped = by_source(records), {}
        for done, (source, own) in enumerate(sites.items()):
            progress(_("Mapping sites"), done, len(sites))
            mapped[source] = self.map_site(own)
        return mapped

    def map_site(self, records: Sequence[Record]) -> "MappedSite":
        """Everything at once, for one site and with no person to ask."""
        layout = learn_layout(records)
        slots, suggestions = layout.assign(records), self.suggest(layout, records)
        if self._scorer:
            columns = [*(suggestion.column for suggestion in suggestions), None]
            labels = [[columns[slot] for slot in row] for row in slots]
        else:
            labels = self.label_singly(records)
        return MappedSite(layout, suggestions, slots, labels)

    def _pooled(self, site: Site) -> np.ndarray:
        """(slots, states): the mean of the random field's marginals over a slot's elements."""
        records, slots = site.witnesses
        totals = np.full((len(site.layout.slots) + 1, len(self._training_data.names)), 1e-6)
        for batch in batches(records, totals.shape[1]):
            marginals = self._field.marginals(batch)
            np.add.at(totals, slots[: len(marginals)], marginals)
            slots = slots[len(marginals) :]
        return totals[:-1] / totals[:-1].sum(axis=1, keepdims=True)

    def _decided(self, layout: Layout, sources: set[str], fixed: Mapping[int, str | None]) -> np.ndarray:
        """(slots, states): shares of what people said of each slot; zeros where they said nothing."""
        votes = np.zeros((len(layout.slots), len(self._training_data.names)))
        approved = [
            record for source in sorted(sources) for record in self._training_data.sites.get(source, [])
        ]
        for record, slots in zip(approved, layout.assign(approved), strict=True):
            for element, slot in zip(record.elements, slots, strict=True):
                if slot != UNPLACED:
                    votes[slot, self._training_data.state(element.label)] += 1
        for slot, column in fixed.items():
            votes[slot] = np.arange(votes.shape[1]) == self._training_data.state(column)
        return votes / np.maximum(votes.sum(axis=1, keepdims=True), 1)


@dataclass(frozen=True)
class MappedSite:
    layout: Layout
    suggestions: list[Suggestion]
    slots: list[list[int]]
    labels: list[list[str | None]]

    @cached_property
    def confidences(self) -> list[dict[str | None, float]]:
        """For each slot, and last for UNPLACED, the probability of each label."""
        return [*(dict(suggestion.ranked) for suggestion in self.suggestions), {}]


def load_embeddings(model: str, progress: Progress = silent) -> None:
    """The part of `train` that needs no records. If they cannot be had, `train` will say so."""
    if model == DEFAULT_MODEL:
        with threadpool_limits(1), suppress(ModelUnavailable):
            Similarity(embeddings.load(progress), known_words())


def train(
    columns: Sequence[Column],
    target_rows: Sequence[Sequence[str]],
    labelled: Sequence[Record],
    model: str = DEFAULT_MODEL,
    *,
    templates: Sequence[Template] | None = None,
    use_embeddings: bool | None = None,
    progress: Progress = silent,
) -> Mapper:
    """Either the rows or the labelled records may be empty, and for the default model both.

    If the embeddings cannot be had, `use_embeddings=True` raises ModelUnavailable, and None adds a warning.
    """
    if model not in MODELS:
        raise LabelwrightError(f"“{model}” is no mapping model; the models are {', '.join(MODELS)}.")
    training_data = TrainingData(columns, target_rows if model != "skip-chain" else [], labelled)
    if model == "skip-chain" and not training_data.sites:
        raise LabelwrightError(_("The skip-chain model needs labelled records. The site model does not."))
    if model != DEFAULT_MODEL and not training_data.sites and not any(training_data.cells):
        message = _("The %(model)s model needs labelled records or target rows. The site model does not.")
        raise LabelwrightError(message % {"model": model})
    pooling = model == DEFAULT_MODEL
    with threadpool_limits(1):
        random_field = fit_random_field(
            templates or default_templates(),
            [spread(column, min(200, _POOLED_CELLS // len(columns) + 1)) for column in training_data.cells]
            if pooling
            else training_data.cells,
            training_data.records,
            training_data.labels,
            chain=model != "maxent",
            skip=not pooling,
            iterations=40 if pooling else 100,
            progress=progress,
        )
        if not pooling:
            return Mapper(training_data, random_field, None)
        embedder, warnings = None, []
        try:
            if use_embeddings is not False:
                embedder = embeddings.load(progress)
        except ModelUnavailable as error:
            if use_embeddings:
                raise
            warnings = [_("Mapping without embeddings, which is less accurate. %(cause)s") % {"cause": error}]
        asks = embedder is not None and default_model() != "none"
        questions = Questions(default_model(), warnings, progress) if asks else None
        scorer = SlotScorer(columns, EvidenceGatherer(training_data, embedder, questions))
        return Mapper(training_data, random_field, scorer, warnings)
