"""Seeded samples, so that the work on a site stays the same however many records it has."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from labelwright.files.records import Record

SAMPLE = 200
MOST_KEYS = 2000

_Item = TypeVar("_Item")


def spread(items: Sequence[_Item], most: int) -> list[_Item]:
    """At most so many items, in order, from all over the sequence."""
    if len(items) <= most:
        return list(items)
    # A fixed stride would fall in step with a site that alternates between kinds of record.
    return [items[at] for at in np.sort(np.random.default_rng(0).choice(len(items), most, replace=False))]


def representatives(records: Sequence[Record]) -> list[Record]:
    """A sample, and after it a record for each key that the sample lacks."""
    sample = spread(records, SAMPLE)
    if len(sample) < len(records):
        keys = {element.key for record in sample for element in record.elements}
        missing = {element.key for record in records for element in record.elements} - keys
        for record in records:
            if not missing or len(sample) >= MOST_KEYS:
                break
            if not missing.isdisjoint(own := [element.key for element in record.elements]):
                missing.difference_update(own)
                sample.append(record)
    return sample
