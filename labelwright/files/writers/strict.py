"""Prepares rows for a format whose columns hold one type each, so that no value is lost to it.

A value that the format cannot hold exactly, such as an integer past 64 bits, is kept as text in an
extra column. Whether one is needed is known only after the last row, so the rows wait in a file.
"""

import marshal
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from typing import IO

from labelwright.files.writers.columns import (
    Batch,
    Batches,
    Cells,
    Column,
    Columns,
    distinct_names,
    texts,
    types_in,
)
from labelwright.translation import gettext as _
from labelwright.translation import grouped
from labelwright.values.types import QUANTITIES, ColumnType, Value, as_text

_STORED_AS = {ColumnType.CATEGORY: ColumnType.TEXT, ColumnType.YEAR: ColumnType.INTEGER}
_BIGINT = range(-(2**63), 2**63)
_OWN_TYPES: dict[ColumnType, set[type]] = {
    ColumnType.INTEGER: {int},
    ColumnType.NUMBER: {int, Decimal},
    ColumnType.BOOLEAN: {bool},
    ColumnType.DATE: {date},
    ColumnType.DATETIME: {datetime},
}
# A number of no more characters fits both a double and a bigint.
_SURE_LENGTH = 15


class StrictTable:
    """Cells are in the spelling of `as_text`, which databases and Arrow both read."""

    def __init__(self, columns: Columns, spool: IO[bytes], *, doubles: bool) -> None:
        self._given = [
            Column(name, _STORED_AS.get(column.type, ColumnType(column.type)))
            for name, column in zip(distinct_names(columns), columns, strict=True)
        ]
        self._spool = spool
        self._doubles = doubles
        self._misfits: dict[int, tuple[int, str]] = {}
        # For each column of dates and times, whether its values have a zone: yes, no, or both.
        self._zones: dict[int, set[bool]] = defaultdict(set)
        self._sizes: list[int] = []
        self.row_count = 0

    @property
    def size(self) -> int:
        """About as many bytes as the rows hold."""
        return sum(self._sizes)

    def add(self, batch: Batch) -> None:
        parts = [self._split(place, values) for place, values in enumerate(batch)]
        self._sizes.append(self._spool.write(marshal.dumps(parts)))
        self.row_count += len(batch[0])

    @property
    def columns(self) -> list[Column]:
        extras = self._extra_names()
        columns = []
        for place, column in enumerate(self._given):
            zones = self._zones.get(place, set())
            # No one type holds times with a zone and without, and a zone for the others would be a guess.
            own = Column(column.name) if len(zones) > 1 else column._replace(zoned=True in zones)
            columns += [own, Column(extras[place])] if place in extras else [own]
        return columns

    def notices(self) -> dict[str, str]:
        """By the name of each extra column, why it is there."""
        notices = {}
        for place, extra in self._extra_names().items():
            (count, example), column = self._misfits[place], self._given[place]
            notices[extra] = _(
                "“%(name)s” cannot hold %(count)s of its values exactly as %(type)s, such as “%(example)s”. "
                "They are kept as text in the column “%(extra)s”."
            ) % {
                "name": column.name,
                "count": grouped(count),
                "type": column.type,
                "example": example[:40],
                "extra": extra,
            }
        return notices

    def batches(self) -> Iterator[list[Cells]]:
        """Each batch column by column."""
        self._spool.seek(0)
        for size in self._sizes:
            batch = []
            for place, (cells, misfits) in enumerate(marshal.loads(self._spool.read(size))):
                batch.append(cells)
                if place in self._misfits:
                    batch.append(misfits or [None] * len(cells))
            yield batch

    def _extra_names(self) -> dict[int, str]:
        places = sorted(self._misfits)
        extras = [Column(f"{self._given[place].name}_text") for place in places]
        return dict(zip(places, distinct_names([*self._given, *extras])[len(self._given) :], strict=True))

    def _split(self, place: int, values: Sequence[Value]) -> tuple[Cells, Cells | None]:
        kind = self._given[place].type
        if kind is ColumnType.TEXT:
            return texts(values), None
        if kind is ColumnType.DATETIME:
            self._zones[place].update(bool(value.tzinfo) for value in values if isinstance(value, datetime))
        if types_in(values) <= _OWN_TYPES[kind]:
            cells = texts(values)
            if kind not in QUANTITIES or max(map(len, filter(None, cells)), default=0) <= _SURE_LENGTH:
                return cells, None
        spell = _SPELLINGS[kind]
        cells = [None if value is None else spell(value) for value in values]
        rounds = self._doubles and kind is ColumnType.NUMBER
        lost = [
            at
            for at, (cell, value) in enumerate(zip(cells, values, strict=True))
            if (value not in (None, "") if cell is None else rounds and not _fits_a_double(cell))
        ]
        if not lost:
            return cells, None
        misfits: list[str | None] = [None] * len(cells)
        for at in lost:
            misfits[at] = as_text(values[at])
        count, example = self._misfits.get(place, (0, as_text(values[lost[0]])))
        self._misfits[place] = (count + len(lost), example)
        return cells, misfits


@contextmanager
def strict_table(columns: Columns, batches: Batches, *, doubles: bool = False) -> Iterator[StrictTable]:
    """With `doubles`, numbers will be binary floats, so the digits of longer ones are kept as text too."""
    with tempfile.TemporaryFile() as spool:
        table = StrictTable(columns, spool, doubles=doubles)
        for batch in batches:
            table.add(batch)
        yield table


def _integer(value: Value) -> str | None:
    if isinstance(value, Decimal) and value.is_finite() and value == value.to_integral_value():
        value = int(value)
    return str(value) if type(value) is int and value in _BIGINT else None


def _number(value: Value) -> str | None:
    return as_text(value) if type(value) in (int, Decimal) else None


def _fits_a_double(number: str) -> bool:
    return len(number) <= _SURE_LENGTH or Decimal(repr(float(number))) == Decimal(number)


_SPELLINGS: dict[ColumnType, Callable[[Value], str | None]] = {
    ColumnType.INTEGER: _integer,
    ColumnType.NUMBER: _number,
    ColumnType.BOOLEAN: lambda value: as_text(value) if isinstance(value, bool) else None,
    ColumnType.DATE: lambda value: str(value) if type(value) is date else None,
    ColumnType.DATETIME: lambda value: str(value) if isinstance(value, datetime) else None,
}
