"""A source's rows in the database, for a later file to be compared with."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from labelwright.imports import holdings, matching, numbers
from labelwright.imports.later.series import Series
from labelwright.imports.models import Digests, Holding
from labelwright.later_files import digests
from labelwright.later_files.comparing import Earlier
from labelwright.later_files.types import Fields
from labelwright.later_files.versions import Held
from labelwright.progress import Progress
from labelwright.relations.parts.planning import digest

_ROWS_AT_ONCE = 100_000


class StoredRows(Earlier):
    """For another reading of a file, they are as they were when that file had come."""

    def __init__(self, series: Series, progress: Progress) -> None:
        self._series, self._importer, self._source = series, series.importer, series.source
        self._source.refresh_from_db()
        self.series, self.fixed, self.ids = series.number, self._importer.fixed, holdings.ids_of(self._source)
        self.files: list[Held] = []
        for holding in self._source.present_holdings():
            columns = series.columns_of(holding) if holding.series == series.number else ()
            self.files.append(
                Held(self._numbers(holding), holding.series, holding.replaces, frozenset(columns))
            )
            if holding.file_id == self._importer.file.replaces_id:
                self.replaced = self.files[-1]
                break
        self._numbering, self._progress = self._importer.numbering(self._source), progress
        self._digests = cache(self._load_digests)

    def known(self, rows: Sequence[Any]) -> Sequence[int] | None:
        return self._numbering(rows) if self._numbering else None

    def in_series(self) -> np.ndarray:
        found = np.zeros(len(self.ids), bool)
        for holding in Holding.objects.filter(pk__in=[each.pk for each in self._series.holdings]):
            found[self._numbers(holding)] = True
        return found

    def digests(self, columns: Sequence[str] | None) -> np.ndarray:
        return self._digests(None if columns is None else tuple(columns))

    def fields(self, numbers: Sequence[int]) -> Iterator[tuple[int, Fields]]:
        return self._importer.stored_fields(self._source, numbers)

    def _numbers(self, holding: Holding) -> np.ndarray:
        """Another file may have come since the source was loaded."""
        held = matching.as_array(holding.packed_numbers)
        return held[held < len(self.ids)]

    def _load_digests(self, columns: tuple[str, ...] | None) -> np.ndarray:
        """Those of some columns are made once for each row, and kept."""
        name = "" if columns is None else name_of(columns)
        found, is_missing = np.zeros(len(self.ids), np.uint64), np.arange(len(self.ids)) > 0
        stored = self._source.digests.filter(columns=name, start__lt=len(found))
        for start, content in stored.values_list("start", "content"):
            block = digests.as_array(bytes(content))[: len(found) - start]
            found[start : start + len(block)], is_missing[start : start + len(block)] = block, False
        for gap in numbers.ranges(matching.bounds(is_missing)) if columns else ():
            for start in gap[::_ROWS_AT_ONCE]:
                self._progress(_("Reading the keys of %s") % self._series.name, start, len(found))
                wanted = range(start, min(start + _ROWS_AT_ONCE, gap.stop))
                rows = {
                    number: {name: fields[name] for name in columns or () if name in fields}
                    for number, fields in self.fields(wanted)
                }
                content = digests.of_cells((rows.get(number, {}) for number in wanted), columns or ())
                made = Digests(source=self._source, columns=name, start=start, content=content)
                Digests.objects.bulk_create([made], ignore_conflicts=True)
                found[start : wanted.stop] = digests.as_array(content)
        return found


def name_of(columns: Sequence[str]) -> str:
    """For `Digests.columns`."""
    return digest(list(columns))
