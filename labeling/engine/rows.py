"""Which rows and columns are the same in two readings of one upload."""

from collections import defaultdict
from collections.abc import Sequence

Rows = Sequence[Sequence[str]]


def identity(cells: Sequence[str]) -> str:
    """By position, since a first row may be a header in one reading and data in the next."""
    return "\0".join(cells).rstrip("\0")


def same_columns(earlier: Rows, later: Rows, earlier_width: int, later_width: int) -> dict[int, int]:
    """From the last rows of each, the earlier position of each later column that has the same cells.

    The last rows, because a header or a start line changes only the first. A column that is empty there,
    or has a twin, counts only in its own place.
    """
    count = min(len(earlier), len(later))
    before, after = _places(earlier[::-1][:count], earlier_width), _places(later[::-1][:count], later_width)
    found: dict[int, int] = {}
    for cells, places in after.items():
        found |= {place: place for place in places if place in before[cells]}
        if any(cells) and len(places) == len(before[cells]) == 1:
            found[places[0]] = before[cells][0]
    return found


def _places(rows: Rows, width: int) -> dict[tuple[str, ...], list[int]]:
    places = defaultdict(list)
    for place in range(width):
        places[tuple(row[place] if place < len(row) else "" for row in rows)].append(place)
    return places
