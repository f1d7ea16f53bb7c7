"""Tells where a file's values have drifted from the last file's."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from labelwright.later_files.sketches import Sketch
from labelwright.translation import gettext as _

#: As JSON, to be put into words when it is read: its `kind`, the `column`, and a figure `before` and `now`.
Drift = dict[str, Any]

_FEWEST = 5
_EMPTIER = 0.3
_JUMP = 5
_MORE_NOT_ALLOWED = 0.2


def drifts(before: Sequence[Sketch], now: Sequence[Sketch], titles: Mapping[str, str]) -> list[Drift]:
    known = {each.name: each for each in before}
    return [
        {"kind": kind, "column": titles.get(each.name, each.name), "before": old, "now": new}
        for each in now
        if each.name in known and min(len(each.cells), len(known[each.name].cells)) >= _FEWEST
        for kind, old, new in _of_column(known[each.name], each)
    ]


def _of_column(before: Sketch, now: Sketch) -> Iterator[tuple[str, float, float]]:
    was, share = (len(each.filled) / len(each.cells) for each in (before, now))
    if was - share >= _EMPTIER + len(now.cells) ** -0.5 / 3:
        yield "emptier", round(was, 2), round(share, 2)
    if before.quartiles and now.quartiles and min(len(before.filled), len(now.filled)) >= _FEWEST:
        low, high = sorted([before.quartiles, now.quartiles])
        if low[1] and high[1] >= _JUMP * low[1] and high[0] > low[2] and not _counts_up(before, now):
            yield "scale", before.quartiles[1], now.quartiles[1]
    if now.not_allowed - before.not_allowed >= _MORE_NOT_ALLOWED:
        yield "not allowed", before.not_allowed, now.not_allowed


def _counts_up(before: Sketch, now: Sketch) -> bool:
    """As an id does: whole numbers that never repeat, and lie about as close together as they did."""
    if any(
        len(set(each.cells)) < len(each.cells) or not "".join(each.shapes).isdigit() for each in (before, now)
    ):
        return False
    old, new = ((each.quartiles[2] - each.quartiles[0]) / len(each.cells) for each in (before, now))
    return new < _JUMP * max(old, 1)


def in_words(drift: Drift) -> str:
    if drift["kind"] == "scale":
        text = _("A usual value of “%(column)s” was %(before)s, and is now %(now)s.")
        return text % (drift | {name: f"{drift[name]:.12g}" for name in ("before", "now")})
    if drift["kind"] == "emptier":
        text = _("“%(column)s” was filled in %(before)s of the rows, and is now in %(now)s.")
    else:
        text = _("%(now)s of the values of “%(column)s” are not among the allowed ones, up from %(before)s.")
    return text % (drift | {name: f"{drift[name]:.0%}" for name in ("before", "now")})
