"""Tagging from Python, with no Django set-up. Plain lists and dicts go in and come out."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from operator import index
from pathlib import Path
from typing import Any

import numpy as np

from annotation.engine import tagger as engine
from annotation.engine.rows.attributes import AttributeRules, Conventions, guess_rules, with_schema
from annotation.engine.rows.maker import RowMaker
from annotation.engine.text.corpus import Corpus
from annotation.engine.types import DEFAULT_MODEL, CannotTrain, Example, Suggestion, learnt_from
from labelwright.errors import LabelwrightError
from labelwright.files import limits
from labelwright.files.ads.json_shapes import STATUS
from labelwright.files.ads.types import UNCHECKED, Span
from labelwright.files.schemas import from_table_schema
from labelwright.learning import arrays

__all__ = ["Tagger", "load_tagger", "train_tagger"]

_KIND, _FORMAT = "tagger", 1


class Tagger:
    """Made by `train_tagger` or `load_tagger`."""

    def __init__(
        self, model: engine.Tagger, rules: dict[str, AttributeRules], conventions: Conventions
    ) -> None:
        self._model, self._rules, self._conventions = model, rules, conventions
        self._maker = RowMaker(rules, conventions)
        if model.notes:
            warnings.warn(" ".join(model.notes), stacklevel=3)

    def tag(self, texts: Iterable[str]) -> list[dict[str, Any]]:
        """For each text: `text`, `label`, `span_confidences`, `confidence`, `row`, `raw` and `extra`.

        `flags` has the reason for each flagged cell, and `cell_confidences` the confidence of each cell.
        The key `labelwright` marks the tags as a model's, so that they are not learnt from.
        """
        listed = _texts(texts)
        guesses = self._model.predict(listed, readers=self._maker.readers)
        return [self._result(*pair) for pair in zip(listed, guesses, strict=True)]

    def save(self, path: str | os.PathLike[str]) -> None:
        """The file holds words of the ads that the model learnt from, so only its owner can read it."""
        details = {
            "rules": {name: asdict(rule) for name, rule in self._rules.items()},
            **asdict(self._conventions),
        }
        model = np.frombuffer(self._model.to_bytes(), np.uint8)
        arrays.save(path, arrays.pack(_KIND, _FORMAT, details, {"model": model}))

    def _result(self, text: str, guess: Suggestion) -> dict[str, Any]:
        row = self._maker.row(text, guess.spans, guess.span_confidences)
        cells = {self._rules[attribute].name: cell for attribute, cell in row.cells.items()}
        return {
            "text": text,
            "label": [[span.start, span.end, span.label] for span in guess.spans],
            "span_confidences": guess.span_confidences,
            "confidence": guess.confidence,
            "row": {own.name: None for own in self._rules.values()}
            | {name: cell.value for name, cell in cells.items()},
            "raw": {name: cell.raw for name, cell in cells.items()},
            "flags": {name: cell.flag.reason for name, cell in cells.items() if cell.flag},
            "cell_confidences": {name: round(cell.confidence, 3) for name, cell in cells.items()},
            "extra": row.extra,
            STATUS: "model",
        }


def train_tagger(
    tagged: Iterable[Mapping[str, Any]],
    *,
    untagged: Iterable[str] = (),
    model: str = DEFAULT_MODEL,
    schema: Mapping[str, Any] | None = None,
    decimal: str = "",
    date_order: str = "",
) -> Tagger:
    """Each tagged ad is `{"text": "2 beds", "label": [[0, 1, "bedrooms"], [2, 6, "bedrooms:meta"]]}`.

    An empty `label` teaches that the ad has nothing to tag. `unchecked` lists the attributes that nobody
    looked for in it. `untagged` texts make the model better.
    `schema` is a Table Schema with the attributes' rules. `decimal` and `date_order` overrule the ads' own.
    """
    examples = learnt_from([_example(number, ad) for number, ad in enumerate(tagged, 1)])
    rules = guess_rules(examples)
    if schema is not None:
        rules = with_schema(rules, from_table_schema(schema).columns)
    limits.ATTRIBUTES.check(len(rules), "The table")
    corpus = Corpus([*_texts(untagged), *(example.text for example in examples)])
    conventions = Conventions.learn(corpus.sample, examples).overruled(decimal, date_order)
    return Tagger(engine.train(examples, corpus, model), rules, conventions)


def load_tagger(path: str | os.PathLike[str]) -> Tagger:
    details, stored = arrays.unpack(Path(path).read_bytes(), _KIND, _FORMAT)
    rules = {name: AttributeRules(**{"name": name} | rule) for name, rule in details.pop("rules").items()}
    return Tagger(engine.Tagger.from_bytes(stored["model"].tobytes()), rules, Conventions(**details))


def _texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise LabelwrightError("Give a list of texts, not one text.")
    listed = list(texts)
    for number, text in enumerate(listed, 1):
        if not isinstance(text, str):
            raise LabelwrightError(f"Text {number} is a {type(text).__name__}, not a string.")
    return listed


def _example(number: int, ad: Mapping[str, Any]) -> Example:
    try:
        (text,) = _texts([ad["text"]])
        spans = {Span.labelled(index(start), index(end), label) for start, end, label in ad["label"]}
    except (AttributeError, KeyError, TypeError, ValueError, LabelwrightError) as error:
        raise CannotTrain(
            f'Tagged ad {number} is not {{"text": "…", "label": [[start, end, "name"]]}}.'
        ) from error
    if ad.get(STATUS) in ("model", "faulty"):
        raise CannotTrain(
            f'Tagged ad {number} is marked "{STATUS}": "{ad[STATUS]}". Leave it out, or remove that key once '
            "a person has checked its tags."
        )
    unchecked = ad.get(UNCHECKED)
    if unchecked is None or unchecked != unchecked:  # A data frame fills its gaps with NaN.
        unchecked = []
    if not isinstance(unchecked, list | tuple | set) or not all(isinstance(name, str) for name in unchecked):
        raise CannotTrain(f'In tagged ad {number}, "{UNCHECKED}" is not a list of attributes.')
    return Example(text, sorted(spans), unchecked=frozenset(unchecked))
