"""Weighs names against what the model said of a column."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from labeling.engine import text
from labeling.engine.builtin.estimates import estimate
from labeling.engine.builtin.guesses import Guess, Lexicon
from labeling.engine.builtin.questions import Answers, Questions
from labeling.engine.builtin.weights import Strengths
from labeling.engine.names import Name
from labeling.engine.results import Evidence
from labelwright.learning.embeddings import Embedder
from labelwright.translation import gettext as _

_FLOOR = 1e-5
_PARTS_SHARE = 1.0
_SIMILARITY_SCALE = 10
_SIMILARITY_GUESSES = 10


def phrase_evidence(
    questions: Questions, column: int, names: Sequence[Name], strengths: Strengths
) -> list[Evidence]:
    answers = questions.answers[column]
    note = _("The language model's estimate of how often each name would complete the phrase.")
    sources = [
        (_("Language model: the column's name"), answers.question, strengths.question),
        (_("Language model: the kind of thing"), answers.hearst, strengths.hearst),
    ]
    found = []
    for n, (source, guesses, strength) in enumerate(sources):
        common = _commonness(questions, n, names)
        rows = {
            values: _log_odds(questions.lexicon, guess, names) - strengths.baseline * common
            for values, guess in guesses.items()
        }
        phrases = [f"{guess.phrase} {{label}}" for guess in guesses.values()]
        found.append(estimate(source, names, rows, strength=strength, note=note, phrases=phrases))
    return found


def _commonness(questions: Questions, question: int, names: Sequence[Name]) -> np.ndarray:
    """The model says "film" of every column of a table of films. What counts is where it says so most."""
    guesses = [questions.baselines[question]]
    for answers in () if questions.alone else questions.answers.values():
        guesses += list((answers.question, answers.hearst)[question].values())
    return np.logaddexp.reduce([_log_odds(questions.lexicon, guess, names) for guess in guesses])


def row_evidence(answers: Answers, names: Sequence[Name], strengths: Strengths) -> Evidence:
    rows = {
        value: [scores.get(name.english, min(scores.values())) for name in names]
        for value, scores in answers.beside.items()
    }
    note = _("How well the value follows each name in a record. Only the leading names were tried.")
    source = _("Language model: the name beside the value")
    return estimate(source, names, rows, strength=strengths.row, note=note, phrases=answers.beside_phrases)


def likeliest(guesses: Mapping[str, Guess], count: int) -> dict[str, float]:
    """The leading names over all groups of values, with their mean probability."""
    total: dict[str, float] = defaultdict(float)
    for guess in guesses.values():
        for name, odds in guess.names.items():
            total[name] += max(odds, 0) / len(guesses)
    return dict(sorted(total.items(), key=lambda item: -item[1])[:count])


def support(questions: Questions, column: int, name: Name) -> float:
    """The probability that the model itself would say this name's words, whatever its rivals are."""
    answers = questions.answers[column]
    guesses = [*answers.question.values(), *answers.hearst.values()]
    return max(questions.lexicon.word_odds(guess, ways) for guess in guesses for ways in name.words)


class Similarity:
    """Compares meanings, so that the guess "studio" speaks for the name "distributor" too."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._vectors: dict[str, np.ndarray] = {}

    def evidence(
        self, answers: Answers, values: Sequence[str], names: Sequence[Name], strengths: Strengths
    ) -> list[Evidence]:
        guessed = likeliest(answers.question, _SIMILARITY_GUESSES) or {"value": 1.0}
        listed = text.clip(", ".join(values[:8]), 200)
        vectors = self._embed([listed, *guessed, *(name.english for name in names)])
        similarity = _SIMILARITY_SCALE * vectors[: 1 + len(guessed)] @ vectors[1 + len(guessed) :].T
        to_guesses = np.average(similarity[1:], axis=0, weights=np.array(list(guessed.values())) + _FLOOR)
        note = _("How near each name is in meaning, by sentence embeddings.")
        sources = [
            (
                _("Similarity to the model's guesses"),
                ", ".join(list(guessed)[:4]),
                to_guesses,
                strengths.guess_similarity,
            ),
            (_("Similarity to the values"), listed, similarity[0], strengths.value_similarity),
        ]
        return [
            estimate(source, names, {caption: row}, strength=strength, note=note)
            for source, caption, row, strength in sources
        ]

    def synonyms(self, words: Mapping[str, float], known: Sequence[str]) -> dict[str, float]:
        """Hands each word's probability to the known name that is nearly the same, if there is one."""
        similarity = self._embedder.words(list(words)) @ self._embedder.words(list(known)).T
        found: dict[str, float] = defaultdict(float)
        for odds, row in zip(words.values(), similarity, strict=True):
            if row.max() > 0.6:
                found[known[row.argmax()]] += odds
        return found

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        if new := [item for item in dict.fromkeys(texts) if item not in self._vectors]:
            self._vectors.update(zip(new, self._embedder.sentences(new, most_pieces=40), strict=True))
        return np.array([self._vectors[item] for item in texts])


def _log_odds(lexicon: Lexicon, guess: Guess, names: Sequence[Name]) -> np.ndarray:
    """A name earns what the model gave it as a whole, and a share of what it gave to its words."""
    scores = []
    for name in names:
        parts = math.exp(fmean(math.log(lexicon.word_odds(guess, ways) + _FLOOR) for ways in name.words))
        scores.append(math.log(max(guess.names.get(name.english, 0), 0) + _PARTS_SHARE * parts))
    return np.array(scores)
