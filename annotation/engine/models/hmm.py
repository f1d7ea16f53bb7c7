"""The two-level HMM flattened into one chain.

A state is (label, kind of token, last of its span or not). Emissions are kept as the ratio
P(word | state) / P(word), which is all that decoding needs, and lets a word back off to any trait.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from annotation.engine.models.batches import Batch, windows
from annotation.engine.models.decoding import Decoder, Stored, Verdict
from annotation.engine.models.hmm_search import Search
from annotation.engine.text.words import KINDS, Texts, look_up, numbered
from labelwright.learning.chain import Transitions

#: From the most general trait to the word itself. Below them all lies the kind of token.
BACK_OFF = ("shape", "ending", "stem", "folded")
NEGLIGIBLE = np.float32(1e-9)


@dataclass(frozen=True)
class Level:
    """Witten-Bell: ratio = own[key] + rest × the ratio of the level below."""

    keys: dict[str, int]
    own: np.ndarray  # (keys + 1, states); the last row is zeros, for unknown keys
    rest: np.ndarray  # (states,)


@dataclass(frozen=True)
class FlatHmm:
    states: np.ndarray  # (states, 3): label, kind, closes
    kind_shares: np.ndarray  # (kinds,) in the corpus
    levels: list[Level]
    transitions: Transitions

    def decoder(self, texts: Texts) -> Decoder:
        marginals = self.marginals(texts)

        def decode(batch: Batch) -> Verdict:
            sums = marginals(batch)
            return Verdict(sums[:, :-1], sums[:, :-1].argmax(axis=1), sums[:, -1])

        return decode

    def marginals(self, texts: Texts) -> Callable[[Batch], np.ndarray]:
        """A function from a batch to its tokens' probabilities: of each label, and last of closing a span."""
        labels, _, closes = self.states.T
        groups = np.column_stack([np.eye(labels.max() + 1)[labels], closes])
        search = Search(self.states[:, 1], self.transitions, groups)
        table = np.take_along_axis(self._ratios(texts), search.states[texts.kinds], axis=1)
        table *= search.is_state[texts.kinds]
        table /= table.max(axis=1, keepdims=True)

        def of_batch(batch: Batch) -> np.ndarray:
            items, chains, kept = windows(batch.chains)
            words = texts.word_ids[batch.tokens[items]]
            return search.marginals(table, words, texts.kinds[words], chains)[kept]

        return of_batch

    def emissions(self, texts: Texts) -> np.ndarray:
        """(distinct words, states), in logarithms."""
        return np.log(self._ratios(texts))

    def _ratios(self, texts: Texts) -> np.ndarray:
        can_emit = np.arange(len(KINDS))[:, None] == self.states[:, 1]
        ratios = (can_emit / self.kind_shares[:, None]).astype(np.float32)[texts.kinds]
        for trait, level in zip(BACK_OFF, self.levels, strict=True):
            ratios *= level.rest
            ratios += level.own.take(look_up(level.keys, texts.traits[trait]), axis=0)
        ratios *= can_emit[texts.kinds]
        ratios += NEGLIGIBLE
        return ratios

    def stored(self) -> Stored:
        arrays = {"states": self.states, "kind_shares": self.kind_shares, **vars(self.transitions)}
        for trait, level in zip(BACK_OFF, self.levels, strict=True):
            arrays |= {f"{trait}.own": level.own, f"{trait}.rest": level.rest}
        return [list(level.keys) for level in self.levels], arrays

    @classmethod
    def restore(cls, keys: list[list[str]], arrays: dict[str, np.ndarray]) -> "FlatHmm":
        levels = [
            Level(numbered(names), arrays[f"{trait}.own"], arrays[f"{trait}.rest"])
            for trait, names in zip(BACK_OFF, keys, strict=True)
        ]
        transitions = Transitions(arrays["start"], arrays["step"], arrays["end"])
        return cls(arrays["states"], arrays["kind_shares"], levels, transitions)
