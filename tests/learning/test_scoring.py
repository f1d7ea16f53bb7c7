"""The tree of phrases, on a stand-in for the network, so that it is tested where no model can be had."""

import numpy as np
import pytest
from scipy.special import log_softmax

from labelwright.learning.language_model import scoring
from labelwright.learning.language_model.network import KVCache
from labelwright.learning.language_model.scoring import Scorer

PHRASES = [("abc", "de"), ("abc", "df"), ("abd", "e"), ("abcdefg", "ab"), ("abg", "cde")]


def log_probabilities(state):
    return log_softmax(np.sin(np.multiply.outer(state, np.arange(8))), axis=-1)


class Summing:
    """A token's state is the sum of token × position over all that it may see."""

    def forward(self, tokens, positions, visible, past):
        own = (np.array(tokens) * np.array(positions)).reshape(1, 1, -1, 1).astype(float)
        return visible @ np.concatenate([*(cache.keys for cache in past), own], axis=2).ravel(), KVCache(
            own, own
        )

    log_probabilities = staticmethod(log_probabilities)


def encode(text):
    return [ord(letter) - 96 for letter in text]


def read_alone(before, ending):
    tokens = [0, *encode(before + ending)]
    rows = log_probabilities(np.cumsum(np.arange(len(tokens)) * tokens))
    return sum(rows[at, tokens[at + 1]] for at in range(len(before), len(tokens) - 1))


@pytest.mark.parametrize("at_once", [2, 256])
@pytest.mark.parametrize("prefix", ["", "ab"])
def test_phrases_scored_in_a_tree_get_what_each_gets_alone(monkeypatch, at_once, prefix):
    monkeypatch.setattr(scoring, "_BATCH", at_once)
    monkeypatch.setattr(scoring, "_STATES_AT_ONCE", at_once)
    scorer = Scorer(Summing(), encode, 0)
    if prefix:
        scorer.resume(Scorer(Summing(), encode, 0).export(prefix))
    found = [*scorer.score(PHRASES[:3]), *scorer.score(PHRASES[3:])]
    assert found == pytest.approx([read_alone(*phrase) for phrase in PHRASES])
    assert scorer.next_tokens(["abgc"])[0, 4] == pytest.approx(read_alone("abgc", "d"))
