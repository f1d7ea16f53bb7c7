"""Whether a later file's records may join their site's approved mapping, and what a person must look at."""

from collections.abc import Sequence
from typing import NamedTuple

from extraction.engine.layouts.layout import Layout
from labelwright.files.records import Record
from labelwright.later_files import telling
from labelwright.later_files.sources import Match


class Review(NamedTuple):
    #: In words. With none, nothing needs a look.
    changes: list[str]
    #: Each field that the mapping has is proved to be the same, so the rows need not wait for that look.
    is_proved: bool


def review(layout: Layout, sample: Sequence[Record], match: Match | None) -> Review:
    """`layout` is the site's before the file, and `sample` is arranged."""
    has_keys = all(element.key for record in sample for element in record.elements)
    changes = [] if match and has_keys else layout.changes(sample)
    if match is None or changes:
        return Review(changes, not changes)
    of_columns = telling.new_and_missing(match) if has_keys else []
    return Review(
        [*telling.doubts(match), *of_columns], match.is_proved if has_keys else not match.following.doubtful
    )
