"""Fits the CRF: by L-BFGS where all the tagged tokens fit in memory at once, and else by AdaGrad."""

import numpy as np

from annotation.engine.models.batches import Batch, batches_of, shortened
from annotation.engine.models.cues import Cues
from annotation.engine.models.features import (
    TokenFeatures,
    WordFeatures,
    clause_openings,
    count_features,
    known_keys,
)
from annotation.engine.models.guesses import Guesses
from annotation.engine.models.word_crf import WordCrf
from annotation.engine.text.corpus import Corpus
from annotation.engine.text.labelled import LabelledTexts
from annotation.engine.text.words import Texts
from annotation.engine.types import within
from labelwright.learning.crf import Weights, chain_loss, partial_chain_loss
from labelwright.learning.lbfgs import minimise
from labelwright.progress import Progress
from labelwright.translation import gettext as _

_L2 = 0.3
# Softmax-margin: in training, the true label must win by this much. Missing a tag costs the more.
_TAG_MARGIN, _EXTRA_MARGIN = np.float32(5), np.float32(2.5)
_FORBIDDEN = -1000
# L-BFGS holds a dozen arrays of tokens × labels, and some eighty of distinct words × labels.
_MOST_TOKEN_CELLS, _MOST_WORD_CELLS, _MOST_WORDS = 5_000_000, 800_000, 50_000
_QUICK_ADS = 300
_QUICK_WORK = 28_000_000  # Tokens × labels × iterations.
_HURRIED_WORK = 7_000_000
_TOLERANCE = 0.02
# AdaGrad passes over the ads until it has taken about so many steps.
_TOKENS_A_STEP, _STEPS, _FEWEST_PASSES, _MOST_PASSES = 2000, 600, 2, 10
_HURRIED_TOKENS = 200_000
_RATE, _DAMPING = 0.3, 10.0


def train_crf(
    tagged: LabelledTexts,
    corpus: Corpus,
    progress: Progress,
    hurried: bool = False,
    guesses: Guesses | None = None,
) -> WordCrf:
    """`guesses` are the `first_guesses` at the unchecked attributes, if there are any."""
    problem = Problem(tagged, corpus, progress, guesses)
    tokens, words, labels = len(tagged.word_ids), len(tagged.words), len(tagged.labels)
    if tokens * labels > _MOST_TOKEN_CELLS or words > min(_MOST_WORD_CELLS // labels, _MOST_WORDS):
        parameters = _adagrad(problem, _order(tagged, hurried), progress)
    else:
        loss, most = problem.loss(Batch.whole(tagged)), _most_iterations(tagged, hurried)
        start = np.zeros(loss.size, np.float32)
        parameters = minimise(loss, start, max_iterations=most, tolerance=_TOLERANCE, progress=progress).point
    return WordCrf(problem.keys, problem.embeddings, corpus.vectors, problem.cues, parameters)


class Loss:
    """The penalised loss of some tagged tokens and its gradient, by the parameters that bear on them."""

    def __init__(
        self,
        texts: Texts,
        label_ids: np.ndarray,
        words: WordFeatures,
        cue_values: np.ndarray,
        guesses: np.ndarray | None = None,
        l2: float = _L2,
    ) -> None:
        self._label_ids, self._words, self._labels, self._l2 = label_ids, words, cue_values.shape[2], l2
        self._tokens = TokenFeatures(texts, Batch.whole(texts), clause_openings(texts))
        self._chains, self._cues = shortened(texts.chains), cue_values.reshape(Cues.COUNT, -1)
        is_other = label_ids[:, None] != np.arange(self._labels)
        self._margins = np.where(label_ids[:, None], _TAG_MARGIN, _EXTRA_MARGIN) * is_other
        self._allowed: np.ndarray | None = None
        if guesses is not None:
            is_open = np.isfinite(guesses)
            is_open[:, 0] = False
            self._allowed = np.where(is_open, guesses, is_other * np.float32(_FORBIDDEN))
            self._margins[is_open] = 0
        #: The rows of the model's `Weights` that it takes. Those of the transitions come last.
        self.rows = np.concatenate(
            [
                np.arange(TokenFeatures.width),
                TokenFeatures.width + words.rows,
                np.arange(-self._labels - 2, 0),
            ]
        )
        self.size = Cues.COUNT + len(self.rows) * self._labels

    def __call__(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights = Weights(parameters[Cues.COUNT :], self._labels)
        layout, by_word = np.split(weights.state, [TokenFeatures.width])
        scores = self._tokens.scores(self._words.table(by_word), layout)
        scores += (parameters[: Cues.COUNT] @ self._cues).reshape(scores.shape)
        scores += self._margins
        chains, transitions = self._chains, weights.transitions
        if self._allowed is None:
            loss, by_score, by_step = chain_loss(scores, chains, transitions, self._label_ids)
        else:
            loss, by_score, by_step = partial_chain_loss(scores, chains, transitions, self._allowed)
        by_table, by_layout = self._tokens.gradient(by_score)
        parts = self._cues @ by_score.ravel(), by_layout, self._words.gradient(by_table)
        gradient = np.concatenate(
            [part.ravel() for part in (*parts, by_step.step, by_step.start, by_step.end)]
        )
        gradient += self._l2 * parameters
        return loss + self._l2 / 2 * float(parameters @ parameters), gradient


class Problem:
    """What the losses of all batches share."""

    def __init__(
        self, tagged: LabelledTexts, corpus: Corpus, progress: Progress, guesses: Guesses | None = None
    ) -> None:
        self.tagged, self._neighbours, self._guesses = tagged, corpus.vectors, guesses
        self.keys, self.embeddings = known_keys(tagged, len(tagged.labels)), corpus.embeddings(progress)
        self.cues, self._only_ads = Cues.learn(tagged, self.embeddings)
        dimensions, labels = self.embeddings.axes.shape[1] + corpus.vectors.table.shape[1], len(tagged.labels)
        self.size = (
            Cues.COUNT + (TokenFeatures.width + count_features(self.keys, dimensions) + labels + 2) * labels
        )

    def loss(self, batch: Batch) -> Loss:
        tagged, texts = self.tagged, batch.as_texts(self.tagged)
        vectors = self.embeddings.of(texts.words)
        words = WordFeatures(texts, self.keys, self.embeddings.shortened(vectors), self._neighbours.of(texts))
        cue_values = self.cues.in_training(texts, vectors, tagged.chains.owners[batch.tokens], self._only_ads)
        guesses = self._guesses.of(batch) if self._guesses else None
        l2 = _L2 * (len(batch.tokens) / len(tagged.word_ids))
        return Loss(texts, tagged.label_ids[batch.tokens], words, cue_values, guesses, l2)


def _most_iterations(tagged: LabelledTexts, hurried: bool) -> int:
    """While a person is still tagging, a quick model is worth more than the last tenth of a point."""
    work = len(tagged.word_ids) * len(tagged.labels)
    if hurried:
        work = work * 3 // 2 if tagged.unchecked.any() else work  # An iteration then costs that much more.
        return min(max(_HURRIED_WORK // work, 10), 40)
    if len(tagged) > _QUICK_ADS:
        return 100
    return min(max(_QUICK_WORK // work, 25), 40)


def _order(tagged: LabelledTexts, hurried: bool) -> np.ndarray:
    """The ads in the order in which AdaGrad meets them."""
    chance, wanted = np.random.default_rng(0), round(_STEPS * _TOKENS_A_STEP / len(tagged.word_ids))
    passes = _FEWEST_PASSES if hurried else min(max(wanted, _FEWEST_PASSES), _MOST_PASSES)
    ads = np.concatenate([chance.permutation(len(tagged)) for _pass in range(passes)])
    return ads[: within(tagged.tokens.lengths[ads], _HURRIED_TOKENS)] if hurried else ads


def _adagrad(problem: Problem, ads: np.ndarray, progress: Progress) -> np.ndarray:
    """Each step reads and writes only the weights of its own words. The rate falls evenly to nothing."""
    tagged, labels = problem.tagged, len(problem.tagged.labels)
    done, total = 0, int(tagged.tokens.lengths[ads].sum())
    parameters, squares = np.zeros(problem.size, np.float32), np.full(problem.size, _DAMPING, np.float32)
    for batch in batches_of(tagged, ads, _TOKENS_A_STEP):
        progress(_("Training"), done, total)
        loss = problem.loss(batch)
        own, own_squares = (_taken(each, loss.rows, labels) for each in (parameters, squares))
        gradient = loss(own)[1]
        own_squares += gradient * gradient
        gradient /= np.sqrt(own_squares)
        own -= _RATE * (1 - done / total) * gradient
        for whole, part in ((parameters, own), (squares, own_squares)):
            whole[: Cues.COUNT] = part[: Cues.COUNT]
            whole[Cues.COUNT :].reshape(-1, labels)[loss.rows] = part[Cues.COUNT :].reshape(-1, labels)
        done += len(batch.tokens)
    return parameters


def _taken(vector: np.ndarray, rows: np.ndarray, labels: int) -> np.ndarray:
    return np.concatenate([vector[: Cues.COUNT], vector[Cues.COUNT :].reshape(-1, labels)[rows].ravel()])
