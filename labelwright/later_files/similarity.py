"""How far each column of a file is like each known one. Every result has the shape (file's, known)."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from labelwright.later_files.sketches import Sketch

_ANCHORS_TRIED = 5
_FEWEST_ROWS = 3

_Weights = Sequence[Mapping[Any, float]]


def kinds(own: Sequence[Sketch], known: Sequence[Sketch]) -> np.ndarray:
    return _shared([_roots(each.kinds) for each in own], [_roots(each.kinds) for each in known])


def shapes(own: Sequence[Sketch], known: Sequence[Sketch]) -> np.ndarray:
    return _shared([_roots(each.shapes) for each in own], [_roots(each.shapes) for each in known])


def overlap(own: Sequence[Sketch], known: Sequence[Sketch]) -> np.ndarray:
    """The share of the file's values that the known column has too."""
    counts = [Counter(each.filled) for each in own]
    shares: _Weights = [{cell: n / total for cell, n in c.items()} for c in counts for total in [c.total()]]
    return _shared(shares, [dict.fromkeys(each.filled, 1) for each in known])


def same_rows(own: Sequence[Sketch], known: Sequence[Sketch]) -> list[tuple[int, int]]:
    """The places of the rows that are in both: they share a unique value, and most of their other cells."""
    shared = _shared(*([dict.fromkeys(_unique(each), 1) for each in side] for side in (own, known)))
    # One or two among many rows may be alike by chance.
    fewest = min(_FEWEST_ROWS, max(min(len(own[0].cells), len(known[0].cells)) // 4, 1))
    best: tuple[float, list[tuple[int, int]]] = 0, []
    for place in np.argsort(-shared, axis=None, kind="stable")[:_ANCHORS_TRIED].tolist():
        at, known_at = divmod(place, len(known))
        if len(rows := rows_sharing(own[at], known[known_at])) < fewest:
            break
        agreeing = agreement(own, known, rows).max(axis=1)
        others = [share for other, share in enumerate(agreeing) if other != at and _varies(own[other])]
        enough = min(len(others), len(known) - 1) / 2
        if sum(share > 0.5 for share in others) >= enough and (merit := agreeing.sum() * len(rows)) > best[0]:
            best = merit, rows
    return best[1]


def rows_sharing(own: Sketch, known: Sketch) -> list[tuple[int, int]]:
    theirs = _unique(known)
    return [(row, theirs[cell]) for cell, row in _unique(own).items() if cell in theirs]


def agreement(own: Sequence[Sketch], known: Sequence[Sketch], rows: Sequence[tuple[int, int]]) -> np.ndarray:
    """Of these rows in which the known column has a value, the share in which the file's has the same."""
    ours: _Weights = [{(row, each.cells[row]): 1 for row, _known_row in rows} for each in own]
    filled = [
        [(row, each.cells[known_row]) for row, known_row in rows if each.cells[known_row]] for each in known
    ]
    return _shared(ours, [dict.fromkeys(cells, 1 / max(len(cells), 1)) for cells in filled])


def _unique(sketch: Sketch) -> dict[int, int]:
    """The row of each value that it has once."""
    counts = Counter(sketch.cells)
    return {cell: row for row, cell in enumerate(sketch.cells) if cell and counts[cell] == 1}


def _varies(sketch: Sketch) -> bool:
    return len(set(sketch.filled)) > 1 or len(sketch.cells) == 1


def _roots(shares: Mapping[str, float]) -> dict[Hashable, float]:
    """Their products add up to the Bhattacharyya coefficient."""
    return {item: share**0.5 for item, share in shares.items()}


def _shared(own: _Weights, known: _Weights) -> np.ndarray:
    """The sum of the products of the weights of the items that both have."""
    from scipy.sparse import coo_array

    places: dict[Hashable, int] = {}
    rows = [*own, *known]
    columns = [places.setdefault(item, len(places)) for row in rows for item in row]
    at = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    weights = [weight for row in rows for weight in row.values()]
    both = coo_array((weights, (at, np.array(columns, int))), (len(rows), len(places) + 1), float).tocsr()
    products: np.ndarray = (both[: len(own)] @ both[len(own) :].T).toarray()
    return products
