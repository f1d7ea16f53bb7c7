"""Column types, and reading a column's texts as one of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum

from labelwright.files.values.dates import learn_dates, parse_date
from labelwright.files.values.numbers import NumberConvention, learn_numbers, parse_number

Value = str | int | Decimal | bool | date | None

# What people and programs write, in lower case, for a value that is missing.
PLACEHOLDERS = frozenset([
    "-", "–", "—", "?", "na", "n/a", "n/d", "nan", "none", "null", "unknown", "#n/a", "#n/d", "#div/0!",
    "#name?", "#num!", "#ref!", "#value!",
])  # fmt: skip
_BOOLEANS = {
    **dict.fromkeys(["true", "yes", "y", "t", "1", "verdadeiro", "sim", "s", "v", "✓", "✔"], True),
    **dict.fromkeys(["false", "no", "n", "f", "0", "falso", "não", "nao", "✗", "✘"], False),
}


class ColumnType(StrEnum):
    TEXT = "text"
    INTEGER = "integer"
    NUMBER = "number"
    BOOLEAN = "boolean"
    DATE = "date"


def parse_boolean(text: str) -> bool | None:
    return _BOOLEANS.get(text.strip().rstrip(".!").lower())


@dataclass(frozen=True)
class ValueParser:
    """A column's type and conventions. `dataclasses.asdict` gives JSON from which it can be made again."""

    type: ColumnType = ColumnType.TEXT
    decimal: str = ""
    date_order: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "type", ColumnType(self.type))

    @classmethod
    def learn(cls, column_type: ColumnType | str, texts: Iterable[str]) -> "ValueParser":
        kind = ColumnType(column_type)
        if kind in {ColumnType.INTEGER, ColumnType.NUMBER}:
            return cls(kind, decimal=learn_numbers(texts).decimal)
        return cls(kind, date_order=learn_dates(texts) if kind is ColumnType.DATE else "")

    def parse(self, text: str) -> Value:
        """None for an empty text, and for one that is not of the type. Nothing is rounded."""
        if not text or self.type is ColumnType.TEXT:
            return text or None
        if self.type is ColumnType.BOOLEAN:
            return parse_boolean(text)
        if self.type is ColumnType.DATE:
            return self._date(text)
        number = self._number(text)
        if self.type is ColumnType.NUMBER or number is None:
            return number
        return int(number) if number == number.to_integral_value() else None

    def _number(self, text: str) -> Decimal | None:
        plain = text.replace(self.decimal, "", 1) if self.decimal else text
        if plain.isascii() and plain.isdigit() and len(text) < 100:
            return Decimal(text.replace(",", "."))
        return parse_number(text, NumberConvention(self.decimal))

    def _date(self, text: str) -> date | None:
        if len(text) == 10 and text[4] == text[7] == "-" and text[:4].isdigit():
            try:
                return date.fromisoformat(text)
            except ValueError:
                return None
        return parse_date(text, self.date_order)
