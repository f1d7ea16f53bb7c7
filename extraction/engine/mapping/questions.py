"""Asks the language model which of the target's columns a field is. It takes a third of a second a field."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.special import logsumexp

from extraction.engine.mapping.names import read_name
from extraction.engine.mapping.sites import Field
from labelwright.learning.language_model import model as language_model
from labelwright.learning.names.excerpts import Cutter
from labelwright.learning.pretrained import ModelUnavailable
from labelwright.progress import Progress
from labelwright.translation import gettext as _

#: By a digest of the question, the log-probability of each column.
Answers = dict[str, list[float]]

_VALUES, _TOKENS, _NAME_TOKENS = 5, 20, 8
_FINISHED = 3
_UNFINISHED_COST = 3
_LEAST = -14
_NO_FIELD = Field("", ["N/A"])

# The model learns the task from these. A field that is none of the columns keeps its own name.
_EXAMPLES = """\
Columns: full name, job title, hire date, salary, phone
Field (Maria Lopez, Tom Becker, Priya Nair) is the full name
Field Dept (Finance, Sales, Legal) is the department
Field Started (2019-03-11, 2015-10-01) is the hire date
Field (View profile) is the button
Field PAY_AMT (54000, 98500, 76200) is the salary

Columns: title, composer, year, language, duration
Field (1., 2., 3., 4.) is the rank
Field (Tosca, Carmen, The Magic Flute) is the title
Field by (Giacomo Puccini, Georges Bizet) is the composer
Field (12 reviews, 3 reviews) is the review count
Field (2 h 15 min, 165 min) is the duration
Field ((1900), (1875), (1791)) is the year

Columns: repair id, make, model, fault, cost, closed on
Field Brand (Toyota, Ford, Nissan) is the make
Field Ticket no (5012, 5013, 5017) is the repair id
Field Hrs (1.5, 0.5, 4.0) is the labor hours
Field Received (03/04/2022, 03/07/2022) is the received date
Field Finished (03/09/2022, 03/15/2022) is the closed on
Field (Brakes squeal, Flat battery, Oil leak) is the fault
Field (Call us today) is the button

Columns:"""


class Questions:
    """The model is loaded at the first question that has no answer yet."""

    def __init__(self, model_name: str, warnings: list[str], progress: Progress) -> None:
        self._model_name, self._warnings, self._progress = model_name, warnings, progress

    def evidence(
        self, fields: Sequence[Field], columns: Sequence[str], answers: Answers
    ) -> dict[str, np.ndarray]:
        """Each is (fields, columns); none if the model cannot be had. New answers are added to `answers`."""
        names = [read_name(column).spoken or column for column in columns]
        asked = {self._digest(field, names): field for field in (*fields, _NO_FIELD)}
        if new := [digest for digest in asked if digest not in answers]:
            if self._model is None:
                return {}
            found = self._ask(self._model, [asked[digest] for digest in new], names)
            answers.update(zip(new, found.round(2).tolist(), strict=True))
        odds = np.array([answers[self._digest(field, names)] for field in (*fields, _NO_FIELD)]).clip(_LEAST)
        # The model says "title" of every field of a book. What counts is where it says so most.
        contrast = (odds - logsumexp(odds, axis=0) + np.log(len(odds)))[:-1]
        return {
            "model: asked": np.ones_like(contrast),
            "model: odds": odds[:-1],
            "model: lead": contrast - logsumexp(contrast, axis=1, keepdims=True),
            "model: standing out": np.sqrt(np.exp(contrast) / len(odds)),
        }

    @cached_property
    def _model(self) -> language_model.LanguageModel | None:
        try:
            return language_model.load(self._model_name, self._progress, resident=False)
        except ModelUnavailable as error:
            message = _(
                "Columns with no rows were mapped without the language model, which is less accurate. %s"
            )
            self._warnings.append(message % error)
            return None

    def _digest(self, field: Field, names: Sequence[str]) -> str:
        question = ascii([self._model_name, _EXAMPLES, names, field.name, field.texts])
        return hashlib.sha256(question.encode()).hexdigest()[:20]

    def _ask(
        self, model: language_model.LanguageModel, fields: Sequence[Field], names: Sequence[str]
    ) -> np.ndarray:
        cutter = Cutter(model.encode)
        scorer = model.scorer(_EXAMPLES, lambda: self._progress(_("Asking the language model")))
        names = [cutter.cut(name, _NAME_TOKENS) for name in names]
        phrases = []
        for field in fields:
            values = next(cutter.lists((" ".join(text.split()) for text in field.texts), _VALUES, _TOKENS))
            name = f" {cutter.cut(' '.join(field.name.split()), _NAME_TOKENS)}".rstrip()
            phrases.append(f"{_EXAMPLES} {', '.join(names)}\nField{name} ({values}) is the")
        starts = scorer.next_tokens(phrases)[:, [model.encode(f" {name}")[0] for name in names]]
        # Only the likeliest names are read to their end.
        wanted = [(row, place) for row, own in enumerate(starts) for place in np.argsort(-own)[:_FINISHED]]
        odds = starts.astype(float) - _UNFINISHED_COST * np.array([cutter.length(name) > 1 for name in names])
        odds[tuple(np.transpose(wanted))] = scorer.score(
            (phrases[row], f" {names[at]}") for row, at in wanted
        )
        return odds
