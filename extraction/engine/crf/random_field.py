"""The paper's three models, which label each record on its own. They differ in what they learn from.

State 0 is "none"; state n is column n - 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from extraction.engine.crf import skips
from extraction.engine.crf.features import Featuriser
from extraction.engine.crf.templates import Template
from labelwright.files.records import Record
from labelwright.learning import crf
from labelwright.learning.chain import Chains, forward_backward, viterbi
from labelwright.progress import Progress, silent

_L2 = 0.1
# Each feature has a weight for each state, and L-BFGS holds some twenty copies of them all.
_MOST_WEIGHTS = 3_000_000
# A cell is never "none", which says nothing against "none" in a record. This feature, which only cells
# have, takes the blame instead of the features of their text; it is large so that its weight is cheap.
_CELL_MARK = 10


@dataclass(frozen=True)
class RandomField:
    featuriser: Featuriser
    weights: crf.Weights
    pairs: np.ndarray | None
    """Chain and skip weights; None where there are no skip edges."""

    def label(self, records: Sequence[Record]) -> np.ndarray:
        """The state of each element: Viterbi on the chain, then Gibbs sampling over the skip edges."""
        scores, chains = self._scores(records)
        states = viterbi(scores, chains, self.weights.transitions)
        if self.pairs is None:
            return states
        scores = skips.with_ends(scores, chains, self.weights.transitions)
        return skips.anneal(skips.Graph.of(records), scores, self.pairs, states)

    def marginals(self, records: Sequence[Record]) -> np.ndarray:
        """(elements, states), on the chain alone."""
        return forward_backward(*self._scores(records), self.weights.transitions).marginals

    def _scores(self, records: Sequence[Record]) -> tuple[np.ndarray, Chains]:
        matrix, chains = self.featuriser.records(records)
        return _features(matrix, cells=False).scores(self.weights.state), chains


def _features(matrix: np.ndarray, *, cells: bool) -> crf.Features:
    return crf.Features(matrix, np.tile(np.array([1, _CELL_MARK * cells], np.float32), (matrix.shape[0], 1)))


def fit_random_field(
    templates: Sequence[Template],
    cells: Sequence[Sequence[str]],
    records: Sequence[Record],
    labels: np.ndarray,
    *,
    chain: bool = True,
    skip: bool = True,
    iterations: int = 100,
    progress: Progress = silent,
) -> RandomField:
    """`cells` holds each column's texts, and `labels` the state of each element of the records."""
    featuriser = Featuriser(templates)
    of_cells = featuriser.cells([text for column in cells for text in column])
    of_records, chains = featuriser.records(records)
    most = _MOST_WEIGHTS // (len(cells) + 1)
    of_cells, of_records = featuriser.vocabulary.keep_commonest(most, of_cells, of_records)
    features = _features(of_records, cells=False)
    terms: list[crf.Term] = []
    if len(labels):
        terms.append(crf.ChainTerm(features, chains, labels) if chain else crf.ItemTerm(features, labels))
    if any(cells):
        states = np.repeat(np.arange(len(cells)) + 1, [len(column) for column in cells])
        terms.append(crf.ItemTerm(_features(of_cells, cells=True), states))
    start = crf.Weights.zeros(features.width, len(cells) + 1)
    weights = (
        crf.fit(terms, start, l2=_L2, max_iterations=iterations, progress=progress).weights
        if terms
        else start
    )
    if not (chain and skip and len(labels)):
        return RandomField(featuriser, weights, None)
    scores = skips.with_ends(features.scores(weights.state), chains, weights.transitions)
    pairs = skips.fit_pairs(skips.Graph.of(records), scores, weights.transitions.step, labels)
    return RandomField(featuriser, weights, pairs)
