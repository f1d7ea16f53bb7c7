"""Which version of each row is there, given the files that are present. Arrays are by number, from 1."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Held(NamedTuple):
    """The rows of one source that one file holds."""

    numbers: np.ndarray
    #: Files that follow one another share it.
    series: int = 0
    #: It takes the place of the earlier files of its series.
    replaces: bool = False
    columns: frozenset[str] = frozenset()


def counting(files: Sequence[tuple[int, bool]]) -> list[int]:
    """From each one's `series` and `replaces`, the places of those that no later one has replaced."""
    last = {series: place for place, (series, replaces) in enumerate(files) if replaces}
    return [place for place, (series, _replaces) in enumerate(files) if place >= last.get(series, 0)]


def holders(files: Sequence[Held], ids: np.ndarray) -> np.ndarray:
    """For each number, the place of the oldest file that holds it, or -1 if it is not there.

    `files` has the oldest first. Of a row's versions, the one that the newest file holds is there.
    """
    places = counting([(each.series, each.replaces) for each in files])
    newest, holder = np.zeros(len(ids), np.int32), np.full(len(ids), -1, np.int32)
    for place in places:
        newest[ids[files[place].numbers]] = files[place].numbers
    for place in reversed(places):
        holder[files[place].numbers] = place
    holder[newest[ids] != np.arange(len(ids))] = -1
    return holder
