"""What every writer is given."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from labelwright.values.flags import FLAGS_COLUMN
from labelwright.values.rules import Rules
from labelwright.values.types import ColumnType, Value


class Column(NamedTuple):
    name: str
    type: ColumnType = ColumnType.TEXT
    zoned: bool = False
    """Whether its dates and times have a zone. Only a StrictTable knows."""
    rules: Rules | None = None


Columns = Sequence[Column]
Rows = Iterable[Sequence[Value]]

_BYTES_A_BATCH = 1_000_000
_BYTES_A_CELL = 50


def distinct_names(columns: Columns) -> list[str]:
    """For formats that go by name: a second "price" becomes "price_2", and "" becomes "column_3"."""
    given = {column.name.casefold() for column in columns}
    names: dict[str, str] = {}
    for number, column in enumerate(columns, 1):
        name = stem = column.name or f"column_{number}"
        repeat = 1
        while name.casefold() in names or (name != column.name and name.casefold() in given):
            repeat += 1
            name = f"{stem}_{repeat}"
        names[name.casefold()] = name
    return list(names.values())


def with_flags(columns: Columns) -> list[Column]:
    """With the last column, which holds the raw text and the reason of each flagged cell in its row."""
    return [*columns, Column(distinct_names([*columns, Column(FLAGS_COLUMN)])[-1])]


def batches(rows: Rows) -> Iterator[list[Sequence[Value]]]:
    """Measured in bytes, so that memory is the same for long cells, wide rows and short ones."""
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += _BYTES_A_CELL * len(row) + sum([len(value) for value in row if type(value) is str])
        if size >= _BYTES_A_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
