"""Lines up elements that have no field name: a profile of a site's ordered slots, and how it is learnt.

It is a profile hidden Markov model, as for families of proteins. A record walks the slots left to right;
it may skip a slot, stay in one (several authors), or leave an element unplaced.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from extraction.engine.layouts.signatures import DIGITS, NO_DIGITS, PATH, TRAIT_SHIFT, TRAITS
from extraction.engine.layouts.viterbi import UNPLACED, best_paths
from labelwright.learning.chain import Chains

# The traits of a text overlap, so each counts for part of a witness. A path rarely changes within a slot.
_TRUST = np.where(np.arange(TRAITS) == PATH, 1, 0.25).astype(np.float32)
_NOVELTY = np.where(np.arange(TRAITS) == PATH, 0.02, 1)
# Log odds: of a new slot while learning, of an unplaced element after it, and of a list of unlike members.
_NEW_SLOT, _STRAY, _UNLIKE = -4.5, -12.0, -3.0
_SLOT_PENALTY_A_RECORD = 0.15
_FULL_ROUNDS = 5
_ENOUGH_TO_MERGE = 8
_MOST_SLOTS = 1000
_CELLS_A_PASS = 1_000_000


@dataclass(frozen=True)
class Profile:
    """A table of codes by slots. Only its filled cells are kept: for a wide site it would take gigabytes."""

    codes: np.ndarray  # (codes,) sorted
    cells: np.ndarray  # (cells,) sorted: the code's row × slots + the slot
    counts: np.ndarray  # (cells,) elements of the slot that have the code
    present: np.ndarray  # (slots,) records that have the slot
    records: int

    @classmethod
    def count(cls, codes: np.ndarray, chains: Chains, places: np.ndarray) -> "Profile":
        """The profile of aligned records. `places` holds each element's slot."""
        placed, slots = places != UNPLACED, int(places.max(initial=UNPLACED)) + 1
        visits = np.unique((chains.owners * slots + places)[placed])
        present, own = np.bincount(visits % max(slots, 1), minlength=slots), np.repeat(places[placed], TRAITS)
        return cls._of_cells(codes[placed].ravel(), own, np.ones_like(own), present, len(chains.lengths))

    def to_json(self) -> dict[str, Any]:
        rows, slots = self._filled
        cells = [self.codes[rows].tolist(), slots.tolist(), self.counts.tolist()]
        return {"cells": cells, "present": self.present.tolist(), "records": self.records}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Profile":
        codes, slots, numbers = np.array(stored["cells"], np.int32)
        return cls._of_cells(codes, slots, numbers, np.array(stored["present"], np.intp), stored["records"])

    @classmethod
    def _of_cells(
        cls, codes: np.ndarray, slots: np.ndarray, numbers: np.ndarray, present: np.ndarray, records: int
    ) -> "Profile":
        known, rows = np.unique(codes, return_inverse=True)
        cells, places = np.unique(rows * len(present) + slots, return_inverse=True)
        return cls(known, cells, np.bincount(places, numbers).astype(np.intp), present, records)

    def align(self, codes: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The slot of each element, or UNPLACED. `lengths` says how many elements each record has."""
        places = np.full(len(codes), UNPLACED)
        if not len(codes) or not len(self.present):
            return places
        ends = np.cumsum(lengths)
        step = max(1, _CELLS_A_PASS // (len(self.present) * int(lengths.max())))
        for first in range(0, len(lengths), step):
            part = lengths[first : first + step]
            rows = slice(ends[first] - part[0], ends[first + len(part) - 1])
            places[rows] = self._best_paths(self.scores(codes[rows]), codes[rows], Chains(part), _STRAY)
        return places

    def extended(self, codes: np.ndarray, chains: Chains) -> tuple["Profile", np.ndarray]:
        """A profile with slots for what this one leaves unplaced, and where its own slots stand in it."""
        profile, moved = self, np.arange(len(self.present))
        for _ in range(8):
            places = profile.align(codes, chains.lengths)
            opened, kept = _open_slots(places, chains, len(profile.present))
            fresh = np.flatnonzero((places == UNPLACED) & (opened != UNPLACED))
            if not len(fresh):
                break
            present = np.ones(len(kept) + len(fresh), np.intp)
            present[kept] = profile.present
            rows, slots = profile._filled
            profile = self._of_cells(
                np.concatenate([profile.codes[rows], codes[fresh].ravel()]),
                np.concatenate([kept[slots], np.repeat(opened[fresh], TRAITS)]),
                np.concatenate([profile.counts, np.ones(len(fresh) * TRAITS, np.intp)]),
                present,
                self.records,
            )
            moved = kept[moved]
        return profile, moved

    @cached_property
    def _filled(self) -> tuple[np.ndarray, np.ndarray]:
        """The row and the slot of each cell."""
        return np.divmod(self.cells, max(len(self.present), 1))

    @cached_property
    def _traits(self) -> np.ndarray:
        """Of each row, and of the rows after them, which are for codes never seen."""
        return np.concatenate([self.codes >> TRAIT_SHIFT, np.arange(TRAITS)])

    @cached_property
    def _totals(self) -> np.ndarray:
        """(codes,): in all slots."""
        return np.bincount(self._filled[0], self.counts).astype(np.intp)

    @cached_property
    def _sizes(self) -> np.ndarray:
        rows, slots = self._filled
        of_paths = self.counts * (self._traits[rows] == PATH)
        return np.bincount(slots, of_paths, len(self.present)).astype(np.intp)

    @cached_property
    def _kinds(self) -> np.ndarray:
        """(TRAITS, slots): how many different codes each slot has shown."""
        (rows, slots), width = self._filled, len(self.present)
        return np.bincount(self._traits[rows] * width + slots, None, TRAITS * width).reshape(TRAITS, width)

    @cached_property
    def _of_seen(self) -> np.ndarray:
        """(cells,): the log odds of a code in a slot that has shown it."""
        rows, slots = self._filled
        traits, sizes = self._traits[rows], self._sizes[slots]
        return self._evidence(self.counts, self._totals[rows], self._kinds[traits, slots], sizes, traits)

    @cached_property
    def _of_unseen(self) -> np.ndarray:
        """(TRAITS, slots): the log odds of any other code."""
        never = np.zeros_like(self._kinds)
        return self._evidence(never, never, self._kinds, self._sizes, np.arange(TRAITS)[:, None])

    def _table(self, is_wanted: np.ndarray) -> np.ndarray:
        """(wanted rows, slots): the log odds of each code in each slot."""
        (rows, slots), table = self._filled, self._of_unseen[self._traits[is_wanted]]
        seen = np.flatnonzero(is_wanted[rows])
        table[np.cumsum(is_wanted)[rows[seen]] - 1, slots[seen]] = self._of_seen[seen]
        return table

    def _evidence(
        self,
        here: np.ndarray,
        everywhere: np.ndarray,
        kinds: np.ndarray,
        sizes: np.ndarray,
        traits: np.ndarray,
    ) -> np.ndarray:
        """Log odds of a code in a slot against the whole site, with Witten-Bell smoothing."""
        usual = (everywhere + 1) / (self._sizes.sum() + 8)
        novelty = np.maximum(kinds, 1) * _NOVELTY[traits]
        return _TRUST[traits] * np.log((here / usual + novelty) / (sizes + novelty), dtype=np.float32)

    def _rows(self, codes: np.ndarray) -> np.ndarray:
        rows = np.searchsorted(self.codes, codes)
        return np.where(
            self.codes.take(rows, mode="clip") == codes, rows, len(self.codes) + np.arange(TRAITS)
        )

    def scores(self, codes: np.ndarray) -> np.ndarray:
        """(elements, slots): the log odds of each element in each slot."""
        rows = self._rows(codes)
        is_used = np.bincount(rows.ravel(), minlength=len(self._traits)) > 0
        table = self._table(is_used)
        scores = np.zeros((len(codes), len(self.present)), np.float32)
        for places in (np.cumsum(is_used) - 1)[rows].T:
            scores += table.take(places, axis=0)
        return scores

    def _realign(self, codes: np.ndarray, chains: Chains, places: np.ndarray, penalty: float) -> np.ndarray:
        """The records of a slot share its `penalty`, so a slot that few need is given up."""
        scores = self._scores_apart(codes, places) - (penalty / self.present).astype(np.float32)
        return self._best_paths(scores, codes, chains, max(_NEW_SLOT - penalty, _STRAY + 1))

    def _scores_apart(self, codes: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Scores for the elements that were counted, and more. None is evidence for its own place."""
        scores = self.scores(codes)
        counted = np.flatnonzero(places != UNPLACED)
        rows, own = self._rows(codes[counted]), places[counted, None]
        here = self.counts[np.searchsorted(self.cells, rows * len(self.present) + own)] - 1
        traits = np.arange(TRAITS)
        everywhere, kinds = self._totals[rows] - 1, self._kinds[traits, own] - (here == 0)
        others = self._evidence(here, everywhere, kinds, self._sizes[own] - 1, traits)
        scores[counted, own[:, 0]] = others.sum(axis=1)
        return scores

    def _best_paths(self, scores: np.ndarray, codes: np.ndarray, chains: Chains, stray: float) -> np.ndarray:
        enter = np.log((self.present + 0.5) / (self.records - self.present + 0.5))
        stay = np.log((self._sizes - self.present + 0.02) / (self._sizes + 1))
        # The members of a list are alike.
        marks = np.column_stack([codes[:, PATH], codes[:, DIGITS] == NO_DIGITS])
        unlike = (marks != np.roll(marks, 1, axis=0)).sum(axis=1, keepdims=True)
        return best_paths(scores + enter, scores + stay + _UNLIKE * unlike, chains, stray)


def learn_profile(codes: np.ndarray, lengths: np.ndarray) -> Profile:
    """Starts from the first record, which should be typical, and realigns all as more are taken in.

    Slots are opened freely at first, which keeps them pure, and charged a penalty in the last rounds.
    """
    places = np.full(len(codes), UNPLACED)
    profile, taken, last_rounds = None, 0, _FULL_ROUNDS
    while last_rounds:
        taken = min(len(lengths), taken + 1 + taken // 2)
        last_rounds -= taken == len(lengths)
        chains = Chains(lengths[:taken])
        rows = slice(len(chains.owners))
        penalty = _SLOT_PENALTY_A_RECORD * taken if last_rounds < _FULL_ROUNDS - 1 else 0
        if profile is not None and len(profile.present):
            places[rows] = profile._realign(codes[rows], chains, places[rows], penalty)
            if taken >= _ENOUGH_TO_MERGE:
                places[rows] = _merge_alternatives(places[rows], codes[rows], chains)
        used = np.unique(places[places != UNPLACED])
        renumbered = np.where(places[rows] == UNPLACED, UNPLACED, np.searchsorted(used, places[rows]))
        places[rows], _ = _open_slots(renumbered, chains, len(used))
        profile = Profile.count(codes[rows], chains, places[rows])
    assert profile is not None
    return profile


def _merge_alternatives(places: np.ndarray, codes: np.ndarray, chains: Chains) -> np.ndarray:
    """Joins neighbouring slots of one path when nearly every record has the one or the other, but not both.

    Realigning one record at a time cannot undo such a split, since each half suits its own records.
    """
    merged = places.copy()
    slots = np.unique(places[places != UNPLACED]).tolist()
    owners = {slot: set(chains.owners[places == slot].tolist()) for slot in slots}
    paths = {slot: set(codes[places == slot, PATH].tolist()) for slot in slots}
    for at, first in enumerate(slots):
        between: set[int] = set()
        for second in slots[at + 1 : at + 4]:
            both, either = owners[first] & owners[second], owners[first] | owners[second]
            rarer = min(len(owners[first]), len(owners[second]))
            if (
                len(both) < 0.1 * rarer
                and len(either) >= 0.9 * len(chains.lengths)
                and not paths[first].isdisjoint(paths[second])
                and not between & owners[second]
            ):
                merged[places == second] = first
                owners[first], owners[second] = either, set()
            between |= owners[second]
    return merged


def _open_slots(places: np.ndarray, chains: Chains, slots: int) -> tuple[np.ndarray, np.ndarray]:
    """Gives new slots to the unplaced elements of one record in each gap; others may join them later.

    Returns each element's slot, and the new number of each old slot.
    """
    base = chains.owners * (slots + 1)
    gaps = np.maximum.accumulate(base + places + 1) - base
    openers: dict[int, int] = {}
    fresh = [
        row
        for row in np.flatnonzero(places == UNPLACED)
        if openers.setdefault(gaps[row], chains.owners[row]) == chains.owners[row]
    ][: max(0, _MOST_SLOTS - slots)]
    ranks = np.argsort(np.argsort(np.concatenate([np.arange(slots), gaps[fresh] - 0.5]), kind="stable"))
    opened = np.append(ranks, UNPLACED)[places]
    opened[fresh] = ranks[slots:]
    return opened, ranks[:slots]
