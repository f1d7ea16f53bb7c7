"""Finds single elements that disagree with their site, such as an author where the title should be."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from extraction.engine.crf.random_field import RandomField
from extraction.engine.layouts.signatures import signatures
from extraction.engine.layouts.viterbi import UNPLACED
from extraction.engine.mapping.sites import Site
from labelwright.files.records import Record
from labelwright.learning.chain import Chains

_OWN_SLOT_BONUS = 7.0
"""The log odds that an element belongs to its slot's column, before its text is seen."""
_MOST_MODEL_WEIGHT = 4.0
"""How far the random field, which may never have seen this site, can move those odds."""


def misplaced(
    site: Site, of_slots: np.ndarray, field: RandomField, records: Sequence[Record], slots: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, better state and its probability for elements more like another column's slot than their own.

    `slots` holds each element's slot, and `of_slots` each slot's state, with that of UNPLACED last.
    """
    own = of_slots[slots]
    odds = _similarity(site, of_slots, records)
    odds[np.arange(len(own)), own] += np.where(slots == UNPLACED, 0, _OWN_SLOT_BONUS)
    rivals = odds.copy()
    rivals[np.arange(len(own)), own] = -np.inf
    doubtful = rivals.max(axis=1) + _MOST_MODEL_WEIGHT > odds[np.arange(len(own)), own]
    owners = Chains([len(record.elements) for record in records]).owners
    rows = np.flatnonzero(np.isin(owners, owners[doubtful]))
    marginals = field.marginals([records[owner] for owner in np.unique(owners[doubtful])])
    chances = softmax(
        odds[rows] + np.log(marginals[:, : odds.shape[1]] + np.exp(-_MOST_MODEL_WEIGHT)), axis=1
    )
    states = chances.argmax(axis=1)
    moved = (states != own[rows]) & (chances.max(axis=1) > 0.5)
    return rows[moved], states[moved], chances.max(axis=1)[moved]


def _similarity(site: Site, of_slots: np.ndarray, records: Sequence[Record]) -> np.ndarray:
    """(elements, states): the log odds of each element in the slot of each state that it is most like."""
    codes = signatures([element for record in records for element in record.elements])
    odds = np.full((of_slots.max() + 1, len(codes)), -30.0)
    if profile := site.profile:
        # A rare slot fits its own few values far too well.
        scores = profile.scores(codes) + np.log((profile.present + 1e-9) / profile.records)
        for slot, score in enumerate(scores.T):
            np.maximum(odds[of_slots[slot]], score, out=odds[of_slots[slot]])
    return odds.T
