"""Typed values, derived from text that is always kept as it came."""

from labelwright.files.values.dates import learn_dates, parse_date
from labelwright.files.values.inference import TypeInference
from labelwright.files.values.numbers import NumberConvention, learn_numbers, parse_number
from labelwright.files.values.parser import PLACEHOLDERS, ColumnType, Value, ValueParser, parse_boolean

__all__ = [
    "PLACEHOLDERS",
    "ColumnType",
    "NumberConvention",
    "TypeInference",
    "Value",
    "ValueParser",
    "learn_dates",
    "learn_numbers",
    "parse_boolean",
    "parse_date",
    "parse_number",
]
