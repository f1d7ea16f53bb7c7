"""Where a record is: among its source's numbers, and in another file once its own has gone."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from extraction.models import Record
from labelwright.imports.holdings import Places
from labelwright.imports.models import Source, State

_AT_ONCE = 900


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


def records_at(source: Source, numbers: Sequence[int]) -> Iterator[tuple[int, Record]]:
    """Each with its number in the source, whether it is there or not. The numbers are in order."""
    for pk, start, total in source.record_sets.values_list("pk", "start", "total") if numbers else ():
        own = numbers[bisect_left(numbers, start) : bisect_left(numbers, start + total)]
        for first in range(0, len(own), _AT_ONCE):
            wanted = [number - start for number in own[first : first + _AT_ONCE]]
            yield from (
                (start + each.number, each)
                for each in Record.objects.filter(record_set=pk, number__in=wanted)
            )
