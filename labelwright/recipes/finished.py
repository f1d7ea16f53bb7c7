"""The table that a recipe gives, with the same columns and values as the app's download."""

from collections.abc import Iterator, Sequence
from itertools import tee

from labelwright.files import writers
from labelwright.files.writers.columns import distinct_names, with_flags
from labelwright.recipes.applier import Rows
from labelwright.values.flags import FlagCounts, flags_text
from labelwright.values.keys import with_keys_flagged
from labelwright.values.types import ColumnType, Value


class Finished:
    def __init__(self, rows: Rows, notes: Sequence[str]) -> None:
        self._rows, self._notes, self._flags = rows, notes, FlagCounts()
        names = distinct_names([writers.Column(each.name) for each in rows.columns])
        pairs = zip(names, rows.columns, strict=True)
        self.columns = with_flags([writers.Column(name, ColumnType(each.rules.type)) for name, each in pairs])

    def values(self, *, for_csv: bool = False) -> Iterator[list[Value]]:
        """It can be read once."""
        columns, (places, rows) = self._rows.columns, tee(self._rows.rows)
        as_uploaded = [for_csv and each.as_uploaded for each in columns]
        keys = [place for place, each in enumerate(columns) if each.rules.key]
        for (place, _cells), cells in zip(
            places, with_keys_flagged((each for _place, each in rows), keys), strict=True
        ):
            flagged = [
                (column.name, cell) for column, cell in zip(self.columns, cells, strict=False) if cell.flag
            ]
            self._flags.add(place, flagged)
            values = (
                cell.raw or None if raw else cell.value for cell, raw in zip(cells, as_uploaded, strict=True)
            )
            yield [*values, flags_text(flagged)]

    @property
    def needs_a_person(self) -> list[str]:
        """Once its values have been read."""
        return [*self._notes, *self._flags.warnings()]
