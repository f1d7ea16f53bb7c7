"""The types that a column can have, and the values that its cells then hold."""

from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum

Value = str | int | Decimal | bool | date | datetime | None


class ColumnType(StrEnum):
    TEXT = "text"
    CATEGORY = "category"
    INTEGER = "integer"
    NUMBER = "number"
    YEAR = "year"
    BOOLEAN = "boolean"
    DATE = "date"
    DATETIME = "datetime"


TEXTUAL = frozenset({ColumnType.TEXT, ColumnType.CATEGORY})
QUANTITIES = frozenset({ColumnType.INTEGER, ColumnType.NUMBER})
NUMERIC = QUANTITIES | {ColumnType.YEAR}
ORDERED = NUMERIC | {ColumnType.DATE, ColumnType.DATETIME}


class NumberText(str):
    """The text of what a file stored as a number, as JSON and workbooks do. Its decimal mark is a point."""

    __slots__ = ()


def as_text(value: Value) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Decimal):
        return f"{value:f}"
    return "" if value is None else str(value)
