"""Shares the columns out among a site's slots: two slots of one record seldom fill the same column."""

from typing import Any

import numpy as np


def match(odds: np.ndarray, second: np.ndarray, cooccurrence: Any, rounds: int = 30) -> np.ndarray:
    """(slots, 1 + columns) probabilities, "none" first, by belief propagation.

    `odds` is (slots, columns): each column against none, for a slot on its own. They are multiplied by
    `second`, from 0 to 1, if another slot fills the column too. `cooccurrence` is (slots, slots): how often
    the first slot's records have the second; slots that never meet are alternatives, and do not compete.
    """
    room = np.ones_like(odds)
    as_second = odds * second
    for _ in range(rounds):
        wishes = odds * room
        elsewhere = 1 + np.maximum(wishes.sum(axis=1, keepdims=True) - wishes, 0)
        rivals = cooccurrence @ ((odds - as_second) / (elsewhere + as_second))
        # Going halfway keeps two equal rivals from both giving way, then both coming back.
        room = np.sqrt(room * (1 + second * rivals) / (1 + rivals))
    chances = np.hstack([np.ones((len(odds), 1)), odds * room])
    return chances / chances.sum(axis=1, keepdims=True)
