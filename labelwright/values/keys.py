"""Flags a row whose key an earlier row has."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from decimal import Decimal

from labelwright.values.flags import Cause, Cell, Flag


def with_keys_flagged(rows: Iterable[list[Cell]], places: Sequence[int]) -> Iterator[list[Cell]]:
    """The values stay: which of the rows is wrong, if any, is for a person to say."""
    keys: set[Hashable] = set()
    for cells in rows:
        key = _key_of(cells, places)
        if key and key in keys:
            cells = [
                cell._replace(flag=Flag(Cause.SAME_KEY)) if place in places and not cell.flag else cell
                for place, cell in enumerate(cells)
            ]
        keys.add(key)
        yield cells


def _key_of(cells: Sequence[Cell], places: Sequence[int]) -> tuple[str, ...]:
    """Empty unless the row has all of its key. Sites differ in case, spacing and hyphens, as in an ISBN."""
    values = [cells[place].value for place in places]
    if None in values:
        return ()
    return tuple(
        "".join(value.casefold().replace("-", " ").split())
        if isinstance(value, str)
        else str(value.normalize() if isinstance(value, Decimal) else value)
        for value in values
    )
