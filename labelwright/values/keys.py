"""Flags a row whose key an earlier row has."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from decimal import Decimal

from labelwright.values.flags import Cause, Cell, Flag


class SeenKeys:
    def __init__(self) -> None:
        self._keys: set[Hashable] = set()

    def has(self, cells: Sequence[Cell]) -> bool:
        """Whether it has been asked about this key before."""
        key = _key_of(cells)
        is_known = bool(key) and key in self._keys
        self._keys.add(key)
        return is_known


def as_repeated(cell: Cell) -> Cell:
    """The value stays: which of the rows is wrong, if any, is for a person to say."""
    return cell if cell.flag else cell._replace(flag=Flag(Cause.SAME_KEY))


def with_keys_flagged(rows: Iterable[list[Cell]], places: Sequence[int]) -> Iterator[list[Cell]]:
    seen = SeenKeys()
    for cells in rows:
        if seen.has([cells[place] for place in places]):
            cells = [as_repeated(cell) if place in places else cell for place, cell in enumerate(cells)]
        yield cells


def _key_of(cells: Sequence[Cell]) -> tuple[str, ...]:
    """Empty unless the row has all of its key. Sites differ in case, spacing and hyphens, as in an ISBN."""
    values = [cell.value for cell in cells]
    if None in values:
        return ()
    return tuple(
        "".join(value.casefold().replace("-", " ").split())
        if isinstance(value, str)
        else str(value.normalize() if isinstance(value, Decimal) else value)
        for value in values
    )
