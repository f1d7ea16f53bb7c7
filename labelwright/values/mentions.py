"""Chooses a cell from the several places in which an ad or a record gives its value."""

from collections.abc import Hashable, Sequence
from decimal import Decimal
from math import prod

from labelwright.values.flags import Cause, Cell, Flag
from labelwright.values.text import words
from labelwright.values.types import Value, as_text

SEPARATOR = "; "
"""Joins several texts in one cell."""

#: A second value with this share of the best one's support is a conflict.
_CLOSE = 0.6
# From here, a thousand more or less is within 5%.
_ROUNDED_FROM = 20_000
# A text tends to give its own value before those that it compares it with.
_LATER = 0.8
_DOUBTS = {Cause.NOT_ALLOWED, Cause.UNSURE}


def best(mentions: Sequence[Cell]) -> Cell:
    """Those that break the rules drop out, and those that give the same value add up their confidence."""
    raw = SEPARATOR.join(mention.raw for mention in mentions)
    groups = same_values(mentions)
    if not groups:
        flagged = [mention for mention in mentions if mention.flag]
        return Cell(None, raw, max(flagged, key=lambda cell: cell.confidence).flag if flagged else None, 0)
    first, *others = sorted(groups, key=lambda own: _support(own) * _LATER ** groups.index(own), reverse=True)
    value = max(first, key=lambda cell: cell.confidence).value
    rivals = [group for group in others if not _agree(group[0].value, value)]
    share = _support(first) / (sum(map(_support, [first, *rivals])) or 1)
    confidence = share * (1 - prod(1 - cell.confidence for cell in first))
    close = [group[0].value for group in rivals if _support(group) >= _CLOSE * _support(first)]
    # One mention that spells the value clearly settles another that is only like it.
    clear = [cell for cell in first if not cell.flag or cell.flag.cause not in _DOUBTS]
    flag = (
        Flag(Cause.CONFLICT, " / ".join(map(as_text, [value, *close]))) if close else (clear or first)[0].flag
    )
    return Cell(value, raw, flag, confidence)


def same_values(mentions: Sequence[Cell]) -> list[list[Cell]]:
    """Those that have a value, in groups, in the order of each group's first."""
    groups: dict[Hashable, list[Cell]] = {}
    for mention in mentions:
        if (value := mention.value) is not None:
            key = " ".join(value.casefold().split()) if isinstance(value, str) else value
            groups.setdefault(key, []).append(mention)
    return list(groups.values())


def _support(group: list[Cell]) -> float:
    return sum(cell.confidence for cell in group)


def _agree(one: Value, other: Value) -> bool:
    """Whether one only says less than the other: "Civic" and "Honda Civic", or 44k and 44,408."""
    if isinstance(one, str) and isinstance(other, str):
        fewer, more = sorted((set(words(one)), set(words(other))), key=len)
        return bool(fewer) and fewer <= more
    if isinstance(one, Decimal | int) and isinstance(other, Decimal | int):
        low, high = sorted([Decimal(one), Decimal(other)])
        return low >= _ROUNDED_FROM and not (low % 1000 and high % 1000) and high - low < 1000
    return False
