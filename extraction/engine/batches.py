"""Cuts records into batches by their work, so that wide records take no more memory than narrow ones."""

from collections.abc import Iterator, Sequence

from labelwright.files.records import Record

_CELLS = 4_000_000
# An element's own features and signature take about as much room as this many cells.
_LEAST_WIDTH = 100


def batches(records: Sequence[Record], width: int = 0) -> Iterator[Sequence[Record]]:
    """Consecutive records, for arrays that have `width` cells for each element. No batch is empty."""
    most, first, elements = _CELLS // max(width, _LEAST_WIDTH), 0, 0
    for at, record in enumerate(records):
        elements += len(record.elements)
        if elements > most and at > first:
            yield records[first:at]
            first, elements = at, len(record.elements)
    if records:
        yield records[first:]
