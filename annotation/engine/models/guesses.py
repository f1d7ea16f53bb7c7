"""Guesses at the labels that nobody looked for, kept small however many those are."""

from collections.abc import Callable

import numpy as np

from annotation.engine.models.batches import Batch, batches
from annotation.engine.text.labelled import LabelledTexts

_MOST_LOG_ODDS = 25
_MOST_KEPT = 8_000_000


class Guesses:
    """Log odds against EXTRA. With too many tokens × unchecked labels, only each token's likeliest."""

    def __init__(self, tagged: LabelledTexts) -> None:
        self._tagged, tokens = tagged, len(tagged.word_ids)
        kept = min(int(tagged.unchecked.any(axis=0).sum()), max(_MOST_KEPT // tokens, 2))
        self._labels = np.zeros((tokens, kept), np.int16)
        self._odds = np.full((tokens, kept), -np.inf, np.float32)

    def add(self, tokens: np.ndarray, labels: list[int], odds: np.ndarray) -> None:
        """`odds` is (tokens, labels)."""
        is_open = self._tagged.open_labels(tokens)[:, labels]
        odds = np.where(is_open, odds.clip(-_MOST_LOG_ODDS, _MOST_LOG_ODDS), -np.inf)
        all_labels = np.hstack([self._labels[tokens], np.broadcast_to(labels, odds.shape)])
        all_odds = np.hstack([self._odds[tokens], odds])
        best = np.argpartition(all_odds, len(labels), axis=1)[:, len(labels) :]
        self._labels[tokens] = np.take_along_axis(all_labels, best, axis=1)
        self._odds[tokens] = np.take_along_axis(all_odds, best, axis=1)

    def of(self, batch: Batch) -> np.ndarray:
        """(tokens, labels): 0 for EXTRA, and minus infinity for any other label that is not open."""
        odds = np.full((len(batch.tokens), len(self._tagged.labels)), -_MOST_LOG_ODDS, np.float32)
        np.put_along_axis(odds, self._labels[batch.tokens], self._odds[batch.tokens], axis=1)
        odds[~self._tagged.open_labels(batch.tokens)] = -np.inf
        odds[:, 0] = 0
        return odds


def filled(tagged: LabelledTexts, scores: Callable[[Batch], np.ndarray]) -> LabelledTexts:
    """Each untagged token takes the best label that it may have, by (tokens, labels) scores."""
    found = np.zeros_like(tagged.label_ids)
    for batch in batches(tagged, len(tagged.labels), np.flatnonzero(tagged.unchecked.any(axis=1))):
        may_have = tagged.open_labels(batch.tokens)
        may_have[:, 0] = True
        found[batch.tokens] = np.where(may_have, scores(batch), -np.inf).argmax(axis=1)
    return tagged.filled(found)
