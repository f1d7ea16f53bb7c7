"""Tagging from Python, with no Django set-up. Plain lists and dicts go in and come out."""

import os
import warnings
from collections.abc import Iterable, Mapping
from operator import index
from pathlib import Path
from typing import Any

import numpy as np

from annotation.engine import tagger as engine
from annotation.engine.corpus import Corpus
from annotation.engine.rows import Conventions, Rule, build_row, guess_rules
from annotation.engine.types import DEFAULT_MODEL, CannotTrain, Example, Prediction
from labelwright.errors import LabelwrightError
from labelwright.files.ads.json_shapes import STATUS
from labelwright.files.ads.types import Span
from labelwright.learning import arrays

__all__ = ["Tagger", "load_tagger", "train_tagger"]

_KIND, _FORMAT = "tagger", 1


class Tagger:
    """Made by `train_tagger` or `load_tagger`."""

    def __init__(self, model: engine.Tagger, rules: dict[str, Rule], conventions: Conventions) -> None:
        self._model, self._rules, self._conventions = model, rules, conventions
        if model.notes:
            warnings.warn(" ".join(model.notes), stacklevel=3)

    def tag(self, texts: Iterable[str]) -> list[dict[str, Any]]:
        """For each text: `text`, `label`, `span_confidences`, `confidence`, `row`, `raw` and `extra`.

        The key `labelwright` marks the tags as a model's, so that they are not learnt from.
        """
        listed = _texts(texts)
        return [self._result(*pair) for pair in zip(listed, self._model.predict(listed), strict=True)]

    def save(self, path: str | os.PathLike[str]) -> None:
        """The file holds words of the ads that the model learnt from, so only its owner can read it."""
        details = {
            "rules": {name: vars(rule) for name, rule in self._rules.items()},
            **vars(self._conventions),
        }
        model = np.frombuffer(self._model.to_bytes(), np.uint8)
        arrays.save(path, arrays.pack(_KIND, _FORMAT, details, {"model": model}))

    def _result(self, text: str, guess: Prediction) -> dict[str, Any]:
        row = build_row(text, guess.spans, self._rules, self._conventions)
        return {
            "text": text,
            "label": [[span.start, span.end, span.label] for span in guess.spans],
            "span_confidences": guess.span_confidences,
            "confidence": guess.confidence,
            "row": dict.fromkeys(self._rules) | {name: cell.value for name, cell in row.cells.items()},
            "raw": {name: cell.raw for name, cell in row.cells.items()},
            "extra": row.extra,
            STATUS: "model",
        }


def train_tagger(
    tagged: Iterable[Mapping[str, Any]], *, untagged: Iterable[str] = (), model: str = DEFAULT_MODEL
) -> Tagger:
    """Each tagged ad is `{"text": "2 beds", "label": [[0, 1, "bedrooms"], [2, 6, "bedrooms:meta"]]}`.

    An empty `label` teaches that the ad has nothing to tag. `untagged` texts make the model better.
    """
    examples = [_example(number, ad) for number, ad in enumerate(tagged, 1)]
    corpus = Corpus([*_texts(untagged), *(example.text for example in examples)])
    return Tagger(
        engine.train(examples, corpus, model), guess_rules(examples), Conventions.learn(corpus.sample)
    )


def load_tagger(path: str | os.PathLike[str]) -> Tagger:
    details, stored = arrays.unpack(Path(path).read_bytes(), _KIND, _FORMAT)
    rules = {name: Rule(**rule) for name, rule in details.pop("rules").items()}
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
    return Example(text, sorted(spans))
