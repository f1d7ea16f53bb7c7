"""Where a record is from, once the file that brought it has gone and another still holds it."""

from collections.abc import Sequence

from extraction.models import Record
from labelwright.imports.holdings import Places
from labelwright.imports.models import State


class Locator:
    """It keeps what it has looked up, so reuse it."""

    def __init__(self) -> None:
        self._places: dict[int, Places] = {}

    def locate(self, records: Sequence[Record]) -> None:
        """Sets their `place`. Each must have its set at hand."""
        for record in records:
            record_set = record.record_set
            if record_set.file.state != State.PRESENT:
                if record_set.source_id not in self._places:
                    self._places[record_set.source_id] = Places(record_set.source)
                found = self._places[record_set.source_id].get(record_set.start + record.number)
                record.place = found or record.place
