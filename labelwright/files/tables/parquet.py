"""Parquet, a batch of rows at a time. A row's line is its number."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from typing import Any, BinaryIO

import numpy as np
from arro3.core import DataType
from arro3.io import read_parquet

from labelwright.files import limits
from labelwright.files.content import size_of
from labelwright.files.errors import UnreadableFile
from labelwright.files.tables.source import Row, Source, check_cells
from labelwright.files.text import storable
from labelwright.translation import gettext as _
from labelwright.values.types import NumberText

# A batch is unpacked whole, before any limit can be checked.
_BATCH = 256


class Parquet(Source):
    format = "parquet"
    is_grid = True
    may_have_titles = False

    def __init__(self, stream: BinaryIO) -> None:
        super().__init__()
        size_of(stream)
        self._stream = stream
        with _damage_explained():
            self.keys = [storable(name) for name in read_parquet(stream).schema.names]
        limits.COLUMNS.check(len(self.keys))

    def rows(self) -> Iterator[Row]:
        line, room, longest = 0, limits.UNPACKED_SIZE.value, limits.CELL_LENGTH.value
        for columns in self._batches():
            for values in zip(*columns, strict=True):
                line, cells = line + 1, list(map(_text, values))
                length = sum(map(len, cells))
                if (room := room - length - len(cells)) < 0:
                    raise limits.UNPACKED_SIZE.refusal()
                if length > longest:
                    check_cells(line, cells)
                yield Row(line, cells)

    def _batches(self) -> Iterator[list[Any]]:
        with _damage_explained():
            for batch in read_parquet(self._stream, batch_size=_BATCH):
                yield list(map(_values, batch.columns))


def _values(column: Any) -> list[Any]:
    values: list[Any] = column.to_pylist()
    if DataType.is_float32(column.type):  # Widened as it is, 19.99 would be 19.989999771118164.
        return [value and float(str(np.float32(value))) for value in values]
    return values


def _text(value: Any) -> str:
    if isinstance(value, str):
        return storable(value)
    if value is None or value != value:  # NaN is how a data frame writes an empty cell.
        return ""
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float):
        return NumberText(f"{Decimal(repr(value)):f}".removesuffix(".0"))
    if isinstance(value, int | Decimal):
        return NumberText(f"{Decimal(value):f}")
    if isinstance(value, bytes):
        return storable(value.decode(errors="replace"))
    return value.isoformat(" ") if isinstance(value, datetime) else str(value)


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # arro3 raises plain Exceptions, and panics, which are not even that.
        raise UnreadableFile(_("The Parquet file is damaged, or of a kind that cannot be read.")) from error
