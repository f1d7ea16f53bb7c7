"""Estimates the flattened HMM: counts from tagged ads, back-off, and damped EM over untagged ones."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from annotation.engine.models.batches import batches, shortened
from annotation.engine.models.hmm import BACK_OFF, NEGLIGIBLE, FlatHmm, Level
from annotation.engine.text.labelled import LabelledTexts
from annotation.engine.text.words import KINDS, Texts, commonest, look_up
from labelwright.learning.chain import Transitions, forward_backward
from labelwright.progress import Progress
from labelwright.translation import gettext as _

_EM_ROUNDS = 2
# What an untagged token counts for, beside a tagged one. Alone, EM soon drifts from the person's labels.
_ALONE, _GUIDED = 0.03, 0.15
_GUIDE_POWER = 0.5
_STEP_DAMPING = 0.3
# Scales Witten-Bell's share for words that a state has not been seen to emit.
_NOVELTY = 1.5
# What a word counts for in the state that differs only in closing its span or not.
_SIBLING_SHARE = 0.5
_COUNTS_A_TRAIT = 3_500_000  # Keys × states.


def train_hmm(
    tagged: LabelledTexts, untagged: Texts, progress: Progress, guide: np.ndarray | None = None
) -> FlatHmm:
    """`guide` is another model's (untagged tokens, labels) probabilities, which steer each E step."""
    counts = _Counts(tagged, untagged)
    model = counts.model()
    for done in range(_EM_ROUNDS if untagged.words else 0):
        progress(_("Learning from untagged ads"), done, _EM_ROUNDS)
        expected = _expected(model, untagged, guide)
        del model  # It is as large as the next.
        model = counts.model(expected, _ALONE if guide is None else _GUIDED)
    return model


class _Expected(NamedTuple):
    steps: np.ndarray  # (states, states)
    # (distinct untagged words, states): the sum of their tokens' probabilities, and that of their squares.
    sums: np.ndarray
    squares: np.ndarray


def _expected(model: FlatHmm, untagged: Texts, guide: np.ndarray | None) -> _Expected:
    emissions, states = model.emissions(untagged), len(model.states)
    steps, sums, squares = np.zeros((states, states)), np.zeros_like(emissions), np.zeros_like(emissions)
    for batch in batches(untagged, states):
        word_ids = untagged.word_ids[batch.tokens]
        scores = emissions.take(word_ids, axis=0)
        if guide is not None:
            scores += (_GUIDE_POWER * np.log(guide[batch.tokens] + 1e-4)).take(model.states[:, 0], axis=1)
        posterior = forward_backward(scores, shortened(batch.chains), model.transitions, count_steps=True)
        assert posterior.step_counts is not None
        steps += posterior.step_counts
        of_tokens = _summing(word_ids, len(sums))
        sums += of_tokens @ posterior.marginals
        squares += of_tokens @ posterior.marginals**2
    return _Expected(steps, sums, squares)


class _TraitCounts(NamedTuple):
    keys: dict[str, int]
    tagged: np.ndarray  # (keys + 1, states); the last row is for the keys that are too rare to keep
    of_words: sparse.csr_array  # (keys + 1, distinct untagged words)
    shares: np.ndarray  # (keys + 1, 1) of all tokens


class _Counts:
    def __init__(self, tagged: LabelledTexts, untagged: Texts) -> None:
        kinds, sizes = tagged.kinds[tagged.word_ids], (len(tagged.labels), len(KINDS), 2)
        codes = np.ravel_multi_index((tagged.label_ids, kinds, tagged.closes), sizes)
        is_seen = np.bincount(codes) > 0
        self._states = np.column_stack(np.unravel_index(np.flatnonzero(is_seen), sizes))
        path = (np.cumsum(is_seen) - 1)[codes]
        # The last row is the start of an ad, and the last column its end.
        self._steps = np.zeros((len(self._states) + 1,) * 2)
        np.add.at(self._steps, (np.where(tagged.chains.times, np.roll(path, 1), -1), path), 1)
        np.add.at(self._steps[:, -1], path[tagged.chains.lasts], 1)
        kinds = np.concatenate([kinds, untagged.kinds[untagged.word_ids]])
        self._kind_shares = (np.bincount(kinds, minlength=len(KINDS)) + 1) / len(kinds)
        alike = (self._states[:, None, :2] == self._states[:, :2]).all(axis=2)
        np.fill_diagonal(alike, False)
        self._siblings = alike.argmax(axis=1)
        self._sibling_shares = alike.any(axis=1) * np.float32(_SIBLING_SHARE)
        self._traits = [self._count(trait, tagged, path, untagged) for trait in BACK_OFF]

    def _count(self, trait: str, tagged: LabelledTexts, path: np.ndarray, untagged: Texts) -> _TraitCounts:
        times = np.concatenate([tagged.word_worth, _GUIDED * untagged.word_counts])
        most = _COUNTS_A_TRAIT // len(self._states)
        keys = commonest([*tagged.traits[trait], *untagged.traits[trait]], times, most)
        counts = np.zeros((len(keys) + 1, len(self._states)), np.float32)
        np.add.at(counts, (look_up(keys, tagged.traits[trait])[tagged.word_ids], path), 1)
        of_words = _summing(look_up(keys, untagged.traits[trait]), len(counts))
        totals = counts.sum(axis=1) + of_words @ untagged.word_counts
        return _TraitCounts(
            keys, counts, of_words, (totals.clip(1) / totals.sum()).astype(np.float32)[:, None]
        )

    def model(self, expected: _Expected | None = None, weight: float = 0) -> FlatHmm:
        steps, levels = self._steps.copy(), []
        if expected:
            steps[:-1, :-1] += weight * _STEP_DAMPING * expected.steps
        for trait in self._traits:
            counts = trait.tagged
            if expected:
                sums, squares = trait.of_words @ expected.sums, trait.of_words @ expected.squares
                counts = counts + weight * _less_own(sums, squares)
            levels.append(self._level(trait, counts))
        return FlatHmm(self._states, self._kind_shares, levels, self._transitions(steps))

    def _level(self, trait: _TraitCounts, counts: np.ndarray) -> Level:
        counts = self._shared(counts)
        variety = _NOVELTY * np.minimum(self._shared(trait.tagged), 1).sum(axis=0) + counts[-1]
        counts[-1] = 0
        mass = counts.sum(axis=0) + variety
        counts /= mass
        counts /= trait.shares
        return Level(trait.keys, counts, variety / mass)

    def _shared(self, counts: np.ndarray) -> np.ndarray:
        shared = counts.take(self._siblings, axis=1)
        shared *= self._sibling_shares
        shared += counts
        return shared

    def _transitions(self, counts: np.ndarray) -> Transitions:
        """A step backs off to the step between the two labels, then to how common the next state is."""
        labels, _kinds, closes = np.vstack([self._states, [-1, -1, 1]]).T
        closed = closes == 1
        same_label = labels[:, None] == labels
        allowance = 0.1 * counts.sum(axis=0).clip(0, 5)
        opening, going_on = (counts[rows].sum(axis=0) + allowance for rows in (closed, ~closed))
        common = np.where(closed[:, None], opening, same_label * going_on)
        common /= common.sum(axis=1, keepdims=True)
        pooling = same_label & (closed[:, None] == closed)
        by_label = pooling @ counts @ same_label * common / (common @ same_label).clip(1e-30)
        next_labels = (pooling @ self._steps @ same_label > 0) / same_label.sum(axis=0)
        shares = _witten_bell(counts, self._steps > 0, _witten_bell(by_label, next_labels, common))
        logs = np.log(shares + NEGLIGIBLE).astype(np.float32)
        return Transitions(logs[-1, :-1], logs[:-1, :-1], logs[:-1, -1])


def _witten_bell(counts: np.ndarray, seen: np.ndarray, fallback: np.ndarray) -> np.ndarray:
    """The more different successors a row has had, the more it trusts the fallback."""
    variety = seen.sum(axis=1, keepdims=True)
    return (counts + variety * fallback) / (counts.sum(axis=1, keepdims=True) + variety)


def _less_own(sums: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Leaves out a typical token's own count, so that a word met once cannot vouch for itself."""
    return (sums - squares / (sums + 1e-20)).clip(0)


def _summing(groups: np.ndarray, count: int) -> sparse.csr_array:
    """The matrix that adds up rows by group."""
    places = groups, np.arange(len(groups))
    return sparse.csr_array((np.ones(len(groups), np.float32), places), (count, len(groups)))
