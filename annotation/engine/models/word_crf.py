"""A chain CRF over words, their vectors and their surroundings."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from annotation.engine.models.cues import Cues
from annotation.engine.models.decoding import Batch, Stored
from annotation.engine.models.features import Keys, TokenFeatures, WordFeatures, clause_openings, known_keys
from annotation.engine.text.corpus import Corpus
from annotation.engine.text.embeddings import Embeddings
from annotation.engine.text.labelled import LabelledTexts
from annotation.engine.text.vectors import NeighbourVectors
from annotation.engine.text.words import Texts, numbered
from labelwright.learning.chain import forward_backward
from labelwright.learning.crf import Weights, chain_loss, partial_chain_loss
from labelwright.learning.lbfgs import minimise
from labelwright.progress import Progress

_L2 = 0.3
# Softmax-margin: in training, the true label must win by this much. Missing a tag costs the more.
_TAG_MARGIN, _EXTRA_MARGIN = 5, 2.5
_FORBIDDEN = -1000
_QUICK_ADS = 300
_QUICK_WORK = 28_000_000  # Tokens × labels × iterations.
_HURRIED_WORK = 7_000_000
_TOLERANCE = 0.02


@dataclass(frozen=True)
class WordCrf:
    keys: Keys
    embeddings: Embeddings
    neighbours: NeighbourVectors
    cues: Cues
    #: The cues' weights, then those of `Weights`: the layout's, the words' and the transitions'.
    parameters: np.ndarray

    @classmethod
    def train(
        cls,
        tagged: LabelledTexts,
        corpus: Corpus,
        progress: Progress,
        hurried: bool = False,
        guesses: np.ndarray | None = None,
    ) -> "WordCrf":
        """`guesses` are the `first_guesses` at the unchecked attributes, if there are any."""
        keys, embeddings = known_keys(tagged), corpus.embeddings(progress)
        vectors = embeddings.of(tagged.words)
        cues, cue_values = Cues.learn(tagged, vectors, embeddings)
        words = WordFeatures(tagged, keys, embeddings.shortened(vectors), corpus.vectors.of(tagged))
        loss = Loss(tagged, words, cue_values, guesses)
        start = np.zeros(loss.size, np.float32)
        most = _most_iterations(tagged, hurried)
        found = minimise(loss, start, max_iterations=most, tolerance=_TOLERANCE, progress=progress)
        return cls(keys, embeddings, corpus.vectors, cues, found.point)

    def marginals(self, texts: Texts) -> Callable[[Batch], np.ndarray]:
        """A function from a batch to its (tokens, labels) probabilities."""
        weights = Weights(self.parameters[Cues.COUNT :], len(self.cues.names))
        layout, by_word = np.split(weights.state, [TokenFeatures.width])
        vectors, clauses = self.embeddings.of(texts.words), clause_openings(texts)
        words = WordFeatures(texts, self.keys, self.embeddings.shortened(vectors), self.neighbours.of(texts))
        table = words.table(by_word)
        self.cues.add_to(table, vectors, self.parameters[: Cues.COUNT])

        def marginals(batch: Batch) -> np.ndarray:
            scores = TokenFeatures(texts, batch, clauses).scores(table, layout)
            return forward_backward(scores, batch.chains, weights.transitions).marginals

        return marginals

    def stored(self) -> Stored:
        details = {
            "keys": {trait: list(keys) for trait, keys in self.keys.items()},
            "pretrained": self.embeddings.pretrained,
            "neighbours": list(self.neighbours.words),
        }
        arrays = {
            "centre": self.embeddings.centre,
            "axes": self.embeddings.axes,
            "neighbours": self.neighbours.table,
        }
        return details, arrays | vars(self.cues) | {"parameters": self.parameters}

    @classmethod
    def restore(cls, details: dict, arrays: dict[str, np.ndarray]) -> "WordCrf":
        return cls(
            {trait: numbered(keys) for trait, keys in details["keys"].items()},
            Embeddings(details["pretrained"], arrays["centre"], arrays["axes"]),
            NeighbourVectors(numbered(details["neighbours"]), arrays["neighbours"]),
            Cues(arrays["names"], arrays["announcers"], arrays["announced"]),
            arrays["parameters"],
        )


def _most_iterations(tagged: LabelledTexts, hurried: bool) -> int:
    """While a person is still tagging, a quick model is worth more than the last tenth of a point."""
    work = len(tagged.word_ids) * len(tagged.labels)
    if hurried:
        work = work * 3 // 2 if tagged.unchecked.any() else work  # An iteration then costs that much more.
        return min(max(_HURRIED_WORK // work, 10), 40)
    if len(tagged) > _QUICK_ADS:
        return 100
    return min(max(_QUICK_WORK // work, 25), 40)


class Loss:
    """The penalised loss of the tagged ads, and its gradient, as a function of the parameters."""

    def __init__(
        self,
        tagged: LabelledTexts,
        words: WordFeatures,
        cue_values: np.ndarray,
        guesses: np.ndarray | None = None,
    ) -> None:
        self._tagged, self._words, self._labels = tagged, words, len(tagged.labels)
        self._tokens = TokenFeatures(tagged, Batch.whole(tagged), clause_openings(tagged))
        self._cues = cue_values.reshape(Cues.COUNT, -1)
        truth = tagged.label_ids[:, None]
        margins = np.where(truth, _TAG_MARGIN, _EXTRA_MARGIN) * (truth != np.arange(self._labels))
        self._margins = margins.astype(np.float32)
        self._allowed: np.ndarray | None = None
        if guesses is not None:
            is_open = tagged.open_labels()
            given = np.where(truth == np.arange(self._labels), 0, _FORBIDDEN)
            self._allowed = np.where(is_open, guesses, given).astype(np.float32)
            self._margins[is_open] = 0
        self.size = Cues.COUNT + Weights.zeros(TokenFeatures.width + words.width, self._labels).vector.size

    def __call__(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights = Weights(parameters[Cues.COUNT :], self._labels)
        layout, by_word = np.split(weights.state, [TokenFeatures.width])
        scores = self._tokens.scores(self._words.table(by_word), layout)
        scores += (parameters[: Cues.COUNT] @ self._cues).reshape(scores.shape)
        scores += self._margins
        chains, transitions = self._tagged.chains, weights.transitions
        if self._allowed is None:
            loss, by_score, by_step = chain_loss(scores, chains, transitions, self._tagged.label_ids)
        else:
            loss, by_score, by_step = partial_chain_loss(scores, chains, transitions, self._allowed)
        by_table, by_layout = self._tokens.gradient(by_score)
        parts = self._cues @ by_score.ravel(), by_layout, self._words.gradient(by_table)
        gradient = np.concatenate(
            [part.ravel() for part in (*parts, by_step.step, by_step.start, by_step.end)]
        )
        gradient += _L2 * parameters
        return loss + _L2 / 2 * float(parameters @ parameters), gradient
