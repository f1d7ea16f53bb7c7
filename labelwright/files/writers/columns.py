"""What every writer is given."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from labelwright.files.values import ColumnType, Value


class Column(NamedTuple):
    name: str
    type: ColumnType = ColumnType.TEXT


Columns = Sequence[Column]
# A value is written by its own type, so text that could not be parsed survives in a typed column.
Rows = Iterable[Sequence[Value]]

_BYTES_A_BATCH = 1_000_000
_BYTES_A_CELL = 50


def as_text(value: Value) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Decimal):
        return f"{value:f}"
    return "" if value is None else str(value)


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
