"""What every model can do, and how its verdict on each token becomes spans."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import repeat
from typing import Any, Protocol

import numpy as np

from annotation.engine.models.batches import Batch, batches
from annotation.engine.models.calibration import Calibration
from annotation.engine.text.labelled import Label
from annotation.engine.text.words import Texts
from annotation.engine.types import Suggestion
from labelwright.files.ads.types import Span


@dataclass(frozen=True)
class Verdict:
    probabilities: np.ndarray  # (tokens, labels)
    label_ids: np.ndarray  # (tokens,)
    closes: np.ndarray  # (tokens,) the probability that a span ends with this token


Decoder = Callable[[Batch], Verdict]
Stored = tuple[Any, dict[str, np.ndarray]]


def untrained(batch: Batch) -> Verdict:
    """The decoder of a model that knows only EXTRA."""
    count = len(batch.tokens)
    return Verdict(np.ones((count, 1), np.float32), np.zeros(count, np.intp), np.zeros(count))


class Model(Protocol):
    def decoder(self, texts: Texts) -> Decoder:
        """Does the work that depends on the distinct words alone."""

    def stored(self) -> Stored:
        """JSON and arrays, from which the class's `restore` makes the model again."""


def decoded(
    texts: Texts, labels: int, decoder: Decoder, threads: int = 1
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each token: its label, the probability of that, that of EXTRA, and that a span ends with it."""
    label_ids = np.zeros(len(texts.word_ids), np.intp)
    sureness, extra, closes = np.zeros((3, len(label_ids)))

    def decode(batch: Batch) -> None:
        verdict = decoder(batch)
        label_ids[batch.tokens] = verdict.label_ids
        sureness[batch.tokens] = verdict.probabilities[np.arange(len(batch.tokens)), verdict.label_ids]
        extra[batch.tokens] = verdict.probabilities[:, 0]
        closes[batch.tokens] = verdict.closes
        closes[batch.tokens[batch.chains.lasts]] = 1

    with ThreadPoolExecutor(threads) as pool:
        list((pool.map if threads > 1 else map)(decode, batches(texts, labels)))
    _keep_numbers_whole(texts, label_ids, sureness, closes)
    return label_ids, sureness, extra, closes


def suggestions(
    texts: Texts,
    labels: Sequence[Label],
    decoder: Decoder,
    calibration: Calibration | None = None,
    threads: int = 1,
) -> list[Suggestion]:
    label_ids, sureness, extra, closes = decoded(texts, len(labels), decoder, threads)
    if calibration:
        sureness, extra = calibration.apply(label_ids > 0, sureness, extra)
    lasts = np.flatnonzero((closes > 0.5) | (label_ids != np.roll(label_ids, -1)))
    firsts = np.concatenate([[0], lasts + 1])[:-1]
    tagged = label_ids[firsts] > 0
    confidences = _rounded(np.minimum.reduceat(sureness, firsts)[tagged])
    firsts, lasts = firsts[tagged], lasts[tagged]
    names, roles = (np.array(column, object)[label_ids[firsts]] for column in zip(*labels, strict=True))
    columns = texts.tokens.starts[firsts], texts.tokens.ends[lasts], names, roles
    # Calling `Span` itself for each of a million takes three times as long.
    spans = list(map(tuple.__new__, repeat(Span), zip(*(column.tolist() for column in columns), strict=True)))
    cuts = firsts.searchsorted(texts.bounds).tolist()
    expected = _rounded(_expected_f1(texts, label_ids > 0, sureness, extra))
    return [
        Suggestion(spans[a:b], confidences[a:b], f1)
        for a, b, f1 in zip(cuts, cuts[1:], expected, strict=False)
    ]


def _keep_numbers_whole(
    texts: Texts, label_ids: np.ndarray, sureness: np.ndarray, closes: np.ndarray
) -> None:
    """Part of `1.250,00` would be a wrong number, so all of it takes the label of its first digits."""
    sizes = np.array([len(word) if word.isdecimal() else 0 for word in texts.words], np.intp)[texts.word_ids]
    marks = np.flatnonzero((texts.among({".", ","}) & texts.glued)[:-1] & texts.glued[1:])
    before, after = sizes[marks - 1], sizes[marks + 1]
    # Not `2009,120000` or `2009,120`, which are two numbers.
    marks = marks[(before > 0) & (after > 0) & ((after < 3) | ((after == 3) & (before <= 3)))]
    firsts = np.maximum.accumulate(np.where(np.diff(marks, prepend=-3) > 2, marks - 1, 0))
    closes[marks - 1] = closes[marks] = 0
    for rest in (marks, marks + 1):
        sureness[rest] = np.where(label_ids[rest] == label_ids[firsts], sureness[rest], 1 - sureness[rest])
        label_ids[rest] = label_ids[firsts]


def _expected_f1(texts: Texts, tagged: np.ndarray, sureness: np.ndarray, extra: np.ndarray) -> np.ndarray:
    """One right token is added to each ad, so that an ad with surely nothing to tag scores 1."""

    def sums(values: np.ndarray) -> np.ndarray:
        return np.diff(np.concatenate([[0], np.cumsum(values)])[texts.bounds])

    return (2 * sums(sureness * tagged) + 1) / (sums(tagged + 1 - extra) + 1)


def _rounded(probabilities: np.ndarray) -> list[float]:
    return probabilities.clip(0, 1).round(3).tolist()
