"""Estimates the flattened HMM: counts from tagged ads, back-off, and damped EM over untagged ones."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from annotation.engine.models.hmm import BACK_OFF, NEGLIGIBLE, FlatHmm, Level
from annotation.engine.text.labelled import LabelledTexts
from annotation.engine.text.words import KINDS, Texts, look_up, numbered
from labelwright.learning.chain import Posterior, Transitions, forward_backward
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


def train_hmm(
    tagged: LabelledTexts, untagged: Texts, progress: Progress, guide: np.ndarray | None = None
) -> FlatHmm:
    """`guide` is another model's (untagged tokens, labels) probabilities, which steer each E step."""
    counts = _Counts(tagged, untagged)
    model = counts.model()
    steering = 0 if guide is None else _GUIDE_POWER * np.log(guide + 1e-4)[:, model.states[:, 0]]
    for done in range(_EM_ROUNDS if untagged.words else 0):
        progress(_("Learning from untagged ads"), done, _EM_ROUNDS)
        scores = model.emissions(untagged)[untagged.word_ids] + steering
        posterior = forward_backward(scores, untagged.chains, model.transitions, count_steps=True)
        model = counts.model(posterior, _ALONE if guide is None else _GUIDED)
    return model


class _TraitCounts(NamedTuple):
    keys: dict[str, int]
    tagged: np.ndarray  # (keys + 1, states)
    of_words: sparse.csr_array  # (keys + 1, distinct untagged words)
    shares: np.ndarray  # (keys + 1, 1) of all tokens


class _Counts:
    def __init__(self, tagged: LabelledTexts, untagged: Texts) -> None:
        described = np.column_stack([tagged.label_ids, tagged.kinds[tagged.word_ids], tagged.closes])
        self._states, path = np.unique(described, axis=0, return_inverse=True)
        # The last row is the start of an ad, and the last column its end.
        self._steps = np.zeros((len(self._states) + 1,) * 2)
        np.add.at(self._steps, (np.where(tagged.chains.times, np.roll(path, 1), -1), path), 1)
        np.add.at(self._steps[:, -1], path[tagged.chains.lasts], 1)
        kinds = np.concatenate([described[:, 1], untagged.kinds[untagged.word_ids]])
        self._kind_shares = (np.bincount(kinds, minlength=len(KINDS)) + 1) / len(kinds)
        self._of_tokens = _summing(untagged.word_ids, len(untagged.words))
        alike = (self._states[:, None, :2] == self._states[:, :2]).all(axis=2)
        self._sharing = np.maximum(alike * _SIBLING_SHARE, np.eye(len(alike))).astype(np.float32)
        self._traits = [self._count(trait, tagged, path, untagged) for trait in BACK_OFF]

    def _count(self, trait: str, tagged: LabelledTexts, path: np.ndarray, untagged: Texts) -> _TraitCounts:
        keys = numbered([*tagged.traits[trait], *untagged.traits[trait]])
        counts = np.zeros((len(keys) + 1, len(self._states)), np.float32)
        np.add.at(counts, (look_up(keys, tagged.traits[trait])[tagged.word_ids], path), 1)
        of_words = _summing(look_up(keys, untagged.traits[trait]), len(counts))
        totals = counts.sum(axis=1) + of_words @ untagged.word_counts
        return _TraitCounts(
            keys, counts, of_words, (totals.clip(1) / totals.sum()).astype(np.float32)[:, None]
        )

    def model(self, posterior: Posterior | None = None, weight: float = 0) -> FlatHmm:
        steps, counts = self._steps.copy(), [trait.tagged for trait in self._traits]
        if posterior is not None and posterior.step_counts is not None:
            steps[:-1, :-1] += weight * _STEP_DAMPING * posterior.step_counts
            sums, squares = (self._of_tokens @ posterior.marginals**power for power in (1, 2))
            counts = [
                t.tagged + weight * _less_own(t.of_words @ sums, t.of_words @ squares) for t in self._traits
            ]
        levels = [self._level(*pair) for pair in zip(self._traits, counts, strict=True)]
        return FlatHmm(self._states, self._kind_shares, levels, self._transitions(steps))

    def _level(self, trait: _TraitCounts, counts: np.ndarray) -> Level:
        variety = _NOVELTY * np.minimum(trait.tagged @ self._sharing, 1).sum(axis=0)
        counts = counts @ self._sharing
        mass = counts.sum(axis=0) + variety
        return Level(trait.keys, counts / mass / trait.shares, variety / mass)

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
