"""The nested HMM of Santos, Mesquita, da Silva and Vilarinho, with the paper's own formulas.

The outer states are the attributes, EXTRA among them. Each holds an inner HMM whose states emit
metadata (M), numbers (N) and words (W), and whose END emits the first token of the next attribute
without using it up. The two levels are decoded exactly, as one chain.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from annotation.engine.models.batches import Batch, windows
from annotation.engine.models.decoding import Decoder, Stored, Verdict
from annotation.engine.models.nested_search import Search, Steps
from annotation.engine.text.labelled import LabelledTexts
from annotation.engine.text.words import NUMBER, Texts, commonest, look_up, numbered

M, N, W, END = range(4)
START = END  # As a row of `inner`; as a column it is END.
# In place of 0, so that an ad that the model cannot produce still gets its least bad reading.
_IMPOSSIBLE = 1e-60
_MOST_EMISSIONS = 1_000_000  # Words × attributes.


@dataclass(frozen=True)
class NestedHmm:
    words: dict[str, int]
    emissions: np.ndarray  # (words + 1, attributes, 4); the last row is for unknown tokens
    inner: np.ndarray  # (attributes, 4, 4)
    outer: np.ndarray  # (attributes + 1, attributes + 1); the last row is START, the last column END
    label_ids: np.ndarray  # (attributes, 3) the label that each emitting state gives

    @classmethod
    def train(cls, tagged: LabelledTexts) -> "NestedHmm":
        names = numbered(attribute for attribute, _ in tagged.labels)
        attributes = look_up(names, [attribute for attribute, _ in tagged.labels])[tagged.label_ids]
        meta = np.array([meta for _, meta in tagged.labels])[tagged.label_ids]
        states = np.where(meta, M, np.where(_numbers(tagged)[tagged.word_ids], N, W))
        words = commonest(tagged.traits["folded"], tagged.word_worth, _MOST_EMISSIONS // len(names))
        word_ids = look_up(words, tagged.traits["folded"])[tagged.word_ids]
        opens_ad = tagged.chains.times == 0
        opens = opens_ad | (attributes != np.roll(attributes, 1))
        closes, delimiters = np.roll(opens, -1), np.flatnonzero(opens & ~opens_ad)

        emitted = np.zeros((len(words) + 1, len(names), 4))
        np.add.at(emitted, (word_ids, attributes, states), 1)
        np.add.at(emitted[:, :, END], (word_ids[delimiters], attributes[delimiters - 1]), 1)
        inner = np.zeros((len(names), 4, 4))
        np.add.at(inner, (attributes, np.where(opens, START, np.roll(states, 1)), states), 1)
        np.add.at(inner, (attributes[closes], states[closes], END), 1)
        outer = np.zeros((len(names) + 1, len(names) + 1))
        np.add.at(outer, (np.where(opens_ad, -1, np.roll(attributes, 1))[opens], attributes[opens]), 1)
        np.add.at(outer[:, -1], attributes[tagged.chains.lasts], 1)
        label_ids = np.zeros((len(names), 3), np.intp)
        label_ids[attributes, states] = tagged.label_ids
        return cls(words, emission_scores(emitted), shares(inner), outer_transitions(outer), label_ids)

    def decoder(self, texts: Texts) -> Decoder:
        emissions = self.emissions[look_up(self.words, texts.traits["folded"])]
        numbers = _numbers(texts)
        emissions[~numbers, :, N] = emissions[numbers, :, W] = 0
        emissions = np.ascontiguousarray(np.maximum(emissions, _IMPOSSIBLE, out=emissions).swapaxes(1, 2))
        steps, label_ids = self._steps(), self.label_ids.T.ravel()
        gather = sparse.csr_array((np.ones(len(label_ids)), (label_ids, np.arange(len(label_ids)))))

        def decode(batch: Batch) -> Verdict:
            items, chains, kept = windows(batch.chains)
            search = Search(steps, emissions, texts.word_ids[batch.tokens[items]], chains)
            states, closes = search.best_path()
            return Verdict((gather @ search.marginals().T).T[kept], label_ids[states[kept]], closes[kept])

        return decode

    def _steps(self) -> Steps:
        inner = np.ascontiguousarray(np.maximum(self.inner, _IMPOSSIBLE).transpose(1, 2, 0))
        outer = np.maximum(self.outer, _IMPOSSIBLE)
        return Steps(
            entering=inner[START, :END],
            inner=inner[:END, :END],
            leaving=inner[:END, END],
            start=outer[-1, :-1],
            outer=np.ascontiguousarray(outer[:-1, :-1]),
            end=outer[:-1, -1],
        )

    def stored(self) -> Stored:
        return list(self.words), {name: array for name, array in vars(self).items() if name != "words"}

    @classmethod
    def restore(cls, words: list[str], arrays: dict[str, np.ndarray]) -> "NestedHmm":
        return cls(numbered(words), **arrays)


def shares(counts: np.ndarray) -> np.ndarray:
    """count(i → j) / count(i → any)."""
    return counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)


def emission_scores(counts: np.ndarray) -> np.ndarray:
    """From (words + 1, attributes, states) counts f: (f / the word's total) × (f / the state's largest f).

    A token that the state never emitted scores 1 / (1000 × (the busiest state's total − its own + 1)).
    So does any in the last row, which counts the words that are too rare to keep.
    """
    totals = counts.sum(axis=0)
    scores = counts / counts.sum(axis=(1, 2), keepdims=True).clip(1)
    scores *= counts
    scores /= counts[:-1].max(axis=0).clip(1)
    scores[-1] = 0
    np.copyto(scores, 1 / (1000 * (totals.max() - totals + 1)), where=scores == 0)
    return scores


def outer_transitions(counts: np.ndarray) -> np.ndarray:
    """An unseen step into j scores 1 / (100 × (the most predecessors that any state has − j's + 1))."""
    predecessors = (counts > 0).sum(axis=0)
    return np.where(counts > 0, shares(counts), 1 / (100 * (predecessors.max() - predecessors + 1)))


def _numbers(texts: Texts) -> np.ndarray:
    return np.array([kind == NUMBER for kind in texts.traits["kind"]], bool)
