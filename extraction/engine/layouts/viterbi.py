"""Viterbi decoding: the best left-to-right path of each record through a row of slots."""

import numpy as np

from labelwright.learning.chain import Chains

UNPLACED = -1
_ENTER, _STAY, _LEAVE_OUT = range(3)


def best_paths(enter: np.ndarray, stay: np.ndarray, chains: Chains, stray: float) -> np.ndarray:
    """The slot of each element, or UNPLACED, by Viterbi.

    `enter` and `stay` are (elements, slots): the score of moving on to a slot with an element, and of adding
    it to the slot last used. `stray` is that of leaving it out. Skipping slots is free, so a running maximum
    replaces the matrix of transitions. State n means that slot n - 1 was the last one used.
    """
    firsts = chains.firsts[np.argsort(chains.firsts - chains.lasts, kind="stable")]
    states = np.arange(enter.shape[1] + 1)[:, None]
    best = np.full((len(states), len(firsts)), -np.inf)
    best[0] = 0
    history = []
    for time, running in enumerate(np.bincount(chains.times)):
        rows, before = firsts[:running] + time, best[:, :running].copy()
        entered, stayed = np.maximum.accumulate(before[:-1]) + enter[rows].T, before[1:] + stay[rows].T
        placed, after = np.maximum(entered, stayed), before + stray
        moves = np.full(before.shape, _LEAVE_OUT, np.int8)
        np.copyto(moves[1:], stayed > entered, where=placed >= after[1:])
        np.maximum(placed, after[1:], out=after[1:])
        best[:, :running] = after
        history.append((before, moves))
    state, places = best.argmax(axis=0), np.empty(len(enter), np.intp)
    for time, (before, moves) in reversed(list(enumerate(history))):
        now = state[: before.shape[1]]
        move = moves[now, np.arange(len(now))]
        places[firsts[: len(now)] + time] = np.where(move == _LEAVE_OUT, UNPLACED, now - 1)
        np.copyto(now, np.where(states < now, before, -np.inf).argmax(axis=0), where=move == _ENTER)
    return places
