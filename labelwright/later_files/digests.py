"""Rows as numbers of eight bytes, and finding equal ones among a million."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b

import numpy as np

from labelwright.later_files.types import Fields

BYTES = 8
_NONE = bytes(BYTES)


def of_texts(texts: Iterable[str | None]) -> bytes:
    """Among a million rows, two that differ share one with a chance of one in 37 million. None gives 0."""
    return b"".join(
        [
            _NONE
            if each is None
            else blake2b(each.encode("utf-8", "surrogatepass"), digest_size=BYTES).digest()
            for each in texts
        ]
    )


def of_cells(rows: Iterable[Fields], columns: Sequence[str]) -> bytes:
    """0 for a row that has none of these cells."""
    cells = ([row.get(name, "").strip() for name in columns] for row in rows)
    return of_texts("\0".join(each) if any(each) else None for each in cells)


def of_column(cells: Iterable[str]) -> bytes:
    """As `of_cells` for one column."""
    return of_texts(cell.strip() or None for cell in cells)


def as_array(packed: bytes | bytearray) -> np.ndarray:
    return np.frombuffer(packed, "<u8")


def among(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """As `np.isin`, which would sort the many `values` too."""
    ordered = np.append(np.sort(others), np.uint64(0))
    found: np.ndarray = (ordered[ordered[:-1].searchsorted(values)] == values) & (values != 0)
    return found


def pair(wanted: np.ndarray, held: np.ndarray, *, all_or_none: bool = False) -> np.ndarray:
    """For each of `wanted`, the place of its like in `held`, or -1. The nth of equal ones gets the nth.

    With `all_or_none`, equal ones get none unless they are enough to take the place of all their likes.
    """
    places = np.flatnonzero(among(held, wanted))
    places = places[np.argsort(held[places], kind="stable")]
    order = np.argsort(wanted, kind="stable")
    ours, theirs = wanted[order], held[places]
    starts, ends = ours.searchsorted(ours), ours.searchsorted(ours, "right")
    firsts, lasts = theirs.searchsorted(ours), theirs.searchsorted(ours, "right")
    at = firsts + np.arange(len(ours)) - starts
    is_found = (at < lasts) & ((ends - starts >= lasts - firsts) | (not all_or_none))
    found = np.full(len(wanted), -1)
    found[order[is_found]] = places[at[is_found]]
    return found
