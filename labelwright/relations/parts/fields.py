"""How a row and its cells are laid out in a part."""

import hashlib
from collections.abc import Callable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from labelwright.files.writers.columns import Cells, Spelled
from labelwright.relations.relation import Origin, Row
from labelwright.values.flags import Cause, Cell, Flag
from labelwright.values.types import ColumnType, Value, as_text

Fields = dict[str, tuple[str, Sequence[Any]]]

ORIGIN = dict(
    zip(
        Origin._fields,
        ["string", "int64", "bool", "float64", "string", "string", "string", "string", "string", "bool"],
        strict=True,
    )
)
OF_A_ROW = ("id", *ORIGIN, "text")
#: A value is kept as text, so that it comes back exactly. `raw` is null where it is the same text.
OF_A_CELL = ("value", "raw", "flag", "edited")

_PARSERS: dict[str, Callable[[str], Value]] = {
    ColumnType.INTEGER: int,
    ColumnType.YEAR: int,
    ColumnType.NUMBER: Decimal,
    ColumnType.BOOLEAN: "true".__eq__,
    ColumnType.DATE: date.fromisoformat,
    ColumnType.DATETIME: datetime.fromisoformat,
}
_PYTHON_TYPES: dict[str, type] = {
    ColumnType.INTEGER: int,
    ColumnType.YEAR: int,
    ColumnType.NUMBER: Decimal,
    ColumnType.BOOLEAN: bool,
    ColumnType.DATE: date,
    ColumnType.DATETIME: datetime,
}


def name(column_id: str, field: str) -> str:
    """As SQL writes it."""
    return f'"{field} {column_id}"'


def raw(column_id: str) -> str:
    return f"coalesce({name(column_id, 'raw')}, {name(column_id, 'value')}, '')"


def of_rows(rows: Sequence[Row]) -> Fields:
    origins = list(zip(*(row.origin for row in rows), strict=True)) or [()] * len(ORIGIN)
    fields: Fields = {
        field: (kind, values) for (field, kind), values in zip(ORIGIN.items(), origins, strict=True)
    }
    identities = [hashlib.blake2b(ascii(row.origin.identity).encode(), digest_size=8) for row in rows]
    fields["identity"] = "string", [each.hexdigest() for each in identities]
    return fields | {"text": ("string", [row.text for row in rows])}


def of_cells(column_id: str, cells: Sequence[Cell], edited: Sequence[bool]) -> Fields:
    values = [None if cell.value is None else as_text(cell.value) for cell in cells]
    raws = [None if cell.raw == (text or "") else cell.raw for cell, text in zip(cells, values, strict=True)]
    flags = [f"{cell.flag.cause.name} {cell.flag.detail}" if cell.flag else None for cell in cells]
    return {
        f"value {column_id}": ("string", values),
        f"raw {column_id}": ("string", raws),
        f"flag {column_id}": ("string", flags),
        f"edited {column_id}": ("bool", edited),
    }


def parser(kind: str) -> Callable[[str], Value]:
    return _PARSERS.get(kind, str)


def values_of(kind: str, stored: Cells) -> Spelled:
    return Spelled(stored, _PYTHON_TYPES.get(kind, str), parser(kind))


def flag_of(stored: str | None) -> Flag | None:
    if stored is None:
        return None
    cause, _space, detail = stored.partition(" ")
    return Flag(Cause[cause], detail)
