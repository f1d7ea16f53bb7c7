"""Weighs names against what the model said of a block of columns."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from labeling.engine.affinity import softmax
from labeling.engine.builtin.guesses import Guess
from labeling.engine.builtin.questions import Answers, Questions
from labeling.engine.results import Evidence
from labelwright.learning.names.name import Name
from labelwright.translation import gettext as _

_BESIDE_FLOOR = 0.005


class Odds:
    """The model's odds for each name, after each question that it was asked."""

    def __init__(self, questions: Questions, names: Sequence[Name]) -> None:
        self._questions = questions
        distinct = {name.english: name for name in names}
        self._places = {english: place for place, english in enumerate(distinct)}
        guesses = {
            (column, key): list(asked.values())
            for column, answers in questions.answers.items()
            for key, asked in (("model", answers.question), ("class", answers.hearst))
            if asked
        }
        flat = [*questions.baselines, *(guess for each in guesses.values() for guess in each)]
        rows = iter(questions.lexicon.name_odds(flat, list(distinct.values())))
        self._anywhere = {"model": next(rows), "class": next(rows)}
        self._odds = {key: np.array([next(rows) for _guess in each]) for key, each in guesses.items()}
        for (_column, key), odds in self._odds.items():
            self._anywhere[key] = self._anywhere[key] + odds.mean(axis=0)

    def evidence(self, column: int, names: Sequence[Name], weights: Mapping[str, float]) -> list[Evidence]:
        answers = self._questions.answers[column]
        sources = [
            ("model", _("Language model: the column's name"), answers.question),
            ("class", _("Language model: the kind of thing"), answers.hearst),
        ]
        return [
            Evidence(
                source,
                list(guesses),
                [name.label for name in names],
                _rounded(self._of(column, key, names)),
                estimated=True,
                phrases=[f"{guess.phrase} {{label}}" for guess in guesses.values()],
                note=_("The language model's estimate of how often each name would complete the phrase."),
                strength=weights[key],
                key=key,
            )
            for key, source, guesses in sources
        ]

    def features(self, column: int, names: Sequence[Name]) -> dict[str, np.ndarray]:
        """The model says "film" of every column of a table of films. What counts is where it says so most.

        The roots reward an answer that stands out, which logarithms hardly tell from the next.
        """
        places = [self._places[name.english] for name in names]
        odds = self._of(column, "model", names).mean(axis=0)
        contrast = odds / self._anywhere["model"][places]
        return {
            "model_rarity": -np.log2(self._anywhere["model"][places]),
            "class_rarity": -np.log2(self._anywhere["class"][places]),
            "model_lead": np.sqrt(odds / odds.sum()),
            "contrast_lead": np.sqrt(contrast / contrast.sum()),
        }

    def _of(self, column: int, key: str, names: Sequence[Name]) -> np.ndarray:
        return self._odds[column, key][:, [self._places[name.english] for name in names]]


def beside_evidence(answers: Answers, names: Sequence[Name], weights: Mapping[str, float]) -> Evidence:
    """Of the names that were tried."""
    scores = np.array([[row[name.english] for name in names] for row in answers.beside.values()])
    return Evidence(
        _("Language model: the name beside the value"),
        list(answers.beside),
        [name.label for name in names],
        _rounded(softmax(scores)),
        estimated=True,
        phrases=answers.beside_phrases,
        note=_("How well the value follows each name in a record. Only the leading names were tried."),
        strength=weights["beside"],
        floor=_BESIDE_FLOOR,
        key="beside",
    )


def likeliest(guesses: Mapping[str, Guess], count: int) -> dict[str, float]:
    """The leading names over all groups of values, with their mean probability."""
    total: dict[str, float] = defaultdict(float)
    for guess in guesses.values():
        for name, odds in guess.names.items():
            total[name] += max(odds, 0) / len(guesses)
    return dict(sorted(total.items(), key=lambda item: -item[1])[:count])


def _rounded(odds: np.ndarray) -> list[list[float]]:
    """Each row as shares, to four digits."""
    return [[float(f"{share:.4g}") for share in row / row.sum()] for row in odds]
