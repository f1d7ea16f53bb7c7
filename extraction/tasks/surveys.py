"""What the one pass over a file learns of each of its sources: its layout, and how it writes values."""

import random

from extraction.engine.later.review import Review, review
from extraction.engine.layouts.layout import Layout, learn_layout
from extraction.engine.table.formats import SourceFormat
from extraction.models import Site
from labelwright.files import records
from labelwright.later_files.sources import Match

_SAMPLE = 200
_MOST_RARE = 1000
_HELD_RECORDS = 200


class Survey:
    def __init__(self, name: str, written: SourceFormat) -> None:
        self.name, self._format = name, written
        self._sample = _Sample()
        self._held: list[records.Record] = []

    def add(self, record: records.Record) -> None:
        self._sample.add(record)
        self._held.append(record)
        if len(self._held) == _HELD_RECORDS:
            self._flush()

    def format(self) -> SourceFormat:
        """Of the elements that have a key. The others are added once they have slots."""
        self._flush()
        return self._format

    def layout(self, site: Site | None, match: Match | None) -> tuple[Layout, Review]:
        """And how it has changed. A known site keeps its slots, and gains some if the records need them."""
        if site is None or not site.layout:
            return learn_layout(self._sample.whole()), Review([], True)
        layout = Layout.from_json(site.layout)
        return layout.extended(self._sample.whole()), review(layout, self._sample.even, match)

    def _flush(self) -> None:
        self._format.add_named(self._held)
        self._held = []


class _Sample:
    """An even sample of one source's records, and besides it a record for each rare key."""

    def __init__(self) -> None:
        self.even: list[records.Record] = []
        self.rare: list[records.Record] = []
        self._keys: set[str] = set()
        self._seen = 0
        self._random = random.Random(0)

    def add(self, record: records.Record) -> None:
        self._seen += 1
        if len(self.even) < _SAMPLE:
            self.even.append(record)
        elif (place := self._random.randrange(self._seen)) < _SAMPLE:
            self.even[place] = record
        keys = [element.key for element in record.elements]
        if len(self.rare) < _MOST_RARE and not self._keys.issuperset(keys):
            self._keys.update(keys)
            self.rare.append(record)

    def whole(self) -> list[records.Record]:
        return list({id(record): record for record in self.even + self.rare}.values())
