"""What every writer is given."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import zip_longest
from types import NoneType
from typing import Any, NamedTuple, cast

from labelwright.values.flags import FLAGS_COLUMN
from labelwright.values.rules import Rules
from labelwright.values.types import ColumnType, Value, as_text


class Column(NamedTuple):
    name: str
    type: ColumnType = ColumnType.TEXT
    zoned: bool = False
    """Whether its dates and times have a zone. Only a StrictTable knows."""
    rules: Rules | None = None


Columns = Sequence[Column]
Rows = Iterable[Sequence[Value]]
#: Some rows, column by column.
Batch = Sequence[Sequence[Value]]
Batches = Iterable[Batch]
Cells = Sequence[str | None]

_BYTES_A_BATCH = 1_000_000
_BYTES_A_CELL = 50


class Spelled(Sequence[Value]):
    """A column's values, all of one type, held as `as_text` spells them. Most formats need no more."""

    def __init__(self, texts: Cells, kind: type, parse: Callable[[str], Value]) -> None:
        self.texts, self.kind, self._parse = texts, kind, parse

    def __len__(self) -> int:
        return len(self.texts)

    def __iter__(self) -> Iterator[Value]:
        return iter(self._values)

    def __getitem__(self, at: Any) -> Any:
        return self._values[at]

    @cached_property
    def _values(self) -> list[Value]:
        return [None if text is None else self._parse(text) for text in self.texts]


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


def batches(rows: Rows, width: int) -> Iterator[Batch]:
    """Measured in bytes, so that memory is the same for long cells, wide rows and short ones."""
    held, size = [], 0
    for row in rows:
        held.append(row)
        size += _BYTES_A_CELL * len(row) + sum([len(value) for value in row if type(value) is str])
        if size >= _BYTES_A_BATCH:
            yield _by_column(held, width)
            held, size = [], 0
    if held:
        yield _by_column(held, width)


def rows_a_batch(width: int, row_length: int) -> int:
    """For a caller that knows how many characters its rows have."""
    return _BYTES_A_BATCH // (_BYTES_A_CELL * width + row_length + 1) + 1


def types_in(values: Sequence[Value]) -> set[type]:
    """Of those that are there. Nearly always one, so that a writer can treat the whole column alike."""
    return {values.kind} if isinstance(values, Spelled) else set(map(type, values)) - {NoneType}


def texts(values: Sequence[Value]) -> Cells:
    """As `as_text` spells them."""
    if isinstance(values, Spelled):
        return values.texts
    types = types_in(values)
    if types <= {str}:
        return cast(Cells, values)
    spell = str if types.isdisjoint({bool, Decimal}) else as_text
    return [None if value is None else spell(value) for value in values]


def _by_column(rows: Sequence[Sequence[Value]], width: int) -> Batch:
    found = list(zip_longest(*rows))
    return found + [(None,) * len(rows)] * (width - len(found))
