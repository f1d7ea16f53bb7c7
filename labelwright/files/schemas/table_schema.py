"""Columns from a Table Schema (https://datapackage.org/standard/table-schema/), and back.

We add `unit` to a field, and `spellings` for what `trueValues`, `falseValues` and labels cannot say.
"""

import json
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from typing import Any

from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.schemas.narrowing import at_least, at_most, one_of
from labelwright.files.schemas.types import Column, Target, check_names
from labelwright.files.text import count_line_ends, storable
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop
from labelwright.values.rules import BadRule, Rules
from labelwright.values.types import NUMERIC, TEXTUAL, ColumnType

_SHARED_TYPES = {"integer", "number", "year", "boolean", "date", "datetime"}
_LACKING_TYPES = {"time", "yearmonth", "duration", "object", "array", "list", "geopoint", "geojson", "any"}
TYPES = {"string", *_SHARED_TYPES, *_LACKING_TYPES}
FIELD_PROPERTIES = {"name", "title", "description", "example", "type", "format", "categories", "unit"}
_BOUNDS = {
    "minimum": (at_least, False),
    "exclusiveMinimum": (at_least, True),
    "maximum": (at_most, False),
    "exclusiveMaximum": (at_most, True),
}
_EXPECTED = {
    bool: gettext_noop("“%s” must be true or false."),
    int: gettext_noop("“%s” must be a whole number, 0 or more."),
    str: gettext_noop("“%s” must be a text in quotes."),
    list: gettext_noop("“%s” must be a list in square brackets."),
    dict: gettext_noop("“%s” must be an object in curly brackets."),
}


def from_table_schema(schema: Any) -> Target:
    """For a program that has it as a dict. A rule that cannot be checked gives a warning."""
    if not isinstance(schema, dict) or not isinstance(schema.get("fields"), list):
        raise UnreadableFile(_("A Table Schema is an object with a list of “fields”."))
    target = parse_table_schema(schema)
    for problem in target.problems:
        warnings.warn(problem.message, stacklevel=3)
    return target


def parse_table_schema(schema: dict[str, Any], text: str = "") -> Target:
    """`text` is the JSON that it came from, in which the lines of problems are looked up."""
    fields = schema["fields"]
    names = [field.get("name") if isinstance(field, dict) else None for field in fields]
    check_names([name if isinstance(name, str) else "" for name in names])
    problems = []

    def leave_out(name: str, rule: str) -> None:
        message = _("“%s” is not among the rules that can be checked, so it was left out.") % storable(rule)
        problems.append(Problem(_line(text, name, rule), f"{storable(name)}: {message}" if name else message))

    try:
        columns = [_Field(field, leave_out).column(schema) for field in fields]
    except BadRule as error:
        raise UnreadableFile(storable(str(error))) from error
    primary = _key(schema.get("primaryKey") or [], "primaryKey", names)
    unique_keys = schema.get("uniqueKeys") or []
    if not isinstance(unique_keys, list):
        raise UnreadableFile(_(_EXPECTED[list]) % "uniqueKeys")
    keys = [
        ("primaryKey", primary),
        *(("uniqueKeys", _key(each, "uniqueKeys", names)) for each in unique_keys),
        *(("unique", [name]) for name, column in zip(names, columns, strict=True) if column.key),
    ]
    key = next((set(parts) for _rule, parts in keys if parts), set())
    for rule, parts in keys:
        if parts and not key <= set(parts):
            message = _("A table has one key, so “%s” is not checked for repeats.")
            problems.append(Problem(_line(text, parts[0], rule), message % storable(", ".join(parts))))
    if schema.get("foreignKeys"):
        leave_out("", "foreignKeys")
    keyed = (
        replace(column, key=name in key, required=column.required or name in primary)
        for name, column in zip(names, columns, strict=True)
    )
    return Target(tuple(keyed), problems=problems)


def _line(text: str, field: str, rule: str) -> int:
    """Where the rule is first written after the field's name."""
    field_at = max(text.find(json.dumps(field, ensure_ascii=False)), 0) if field else 0
    return count_line_ends(text[: max(text.find(f'"{rule}"', field_at), field_at)]) + 1


def _key(given: Any, rule: str, names: Sequence[Any]) -> list[Any]:
    parts = given if isinstance(given, list) else [given]
    for part in parts:
        if part not in names:
            message = _("“%(rule)s” names “%(name)s”, which is not a field.")
            raise UnreadableFile(message % {"rule": rule, "name": storable(str(part))})
    return parts


class _Field:
    """Reads one field's descriptor. Raises BadRule."""

    def __init__(self, field: dict[str, Any], leave_out: Callable[[str, str], None]) -> None:
        self._field, self._name, self._leave_out = field, storable(field["name"]), leave_out
        self._type = self._get(field, "type", str) or "any"
        self._format = (self._get(field, "format", str) or "default").removeprefix("fmt:")

    def column(self, schema: dict[str, Any]) -> Column:
        field, is_list = self._field, self._type == "list"
        kind = (self._get(field, "itemType", str) or "string") if is_list else self._type
        if kind not in TYPES:
            message = _("“%(type)s” is no type. The types are %(types)s.")
            raise self._refusal(message % {"type": kind, "types": ", ".join(sorted(TYPES))})
        unit = self._get(field, "unit", str) or ""
        column = Column(self._name, kind if kind in _SHARED_TYPES else "text", unit=unit)
        column = self._with_categories(replace(column, repeats=is_list or None))
        constraints = self._get(field, "constraints", dict) or {}
        for rule in (rule for rule, value in constraints.items() if value is not None):
            if constrained := self._constrained(column, constraints, rule):
                column = constrained
            else:
                self._leave_out(self._name, rule)
        if kind == "string" and self._format != "default":
            self._leave_out(self._name, "format")
        # Written beside "name", a constraint is no part of the standard, and would pass unnoticed.
        for rule in ("required", "unique", "enum", "pattern", "minLength", "maxLength", *_BOUNDS):
            if rule in field:
                raise self._refusal(_("“%s” must be inside “constraints”.") % rule)
        return replace(column, spellings=column.spellings + self._spellings() + self._missing(schema))

    def _missing(self, schema: dict[str, Any]) -> tuple[tuple[str, str], ...]:
        """As spellings of no value. A field's own list takes the place of the schema's."""
        rule = "missingValues"
        listed = self._get(schema if self._field.get(rule) is None else self._field, rule, list) or []
        given = (each.get("value") if isinstance(each, dict) else each for each in listed)
        texts = (str(each) if type(each) in (int, float, Decimal) else each for each in given)
        return tuple((self._checked(text, rule, str), "") for text in texts if text not in ("", None))

    def _constrained(self, column: Column, constraints: dict[str, Any], rule: str) -> Column | None:
        if rule == "required":
            return replace(column, required=self._get(constraints, rule, bool))
        if rule == "unique":
            return replace(column, key=self._get(constraints, rule, bool))
        # Of a list or a time, which we hold as text, the other rules say something else than of a text.
        if self._type in _LACKING_TYPES - {"any"}:
            return None
        if rule in _BOUNDS:
            narrow, exclusive = _BOUNDS[rule]
            return narrow(column, self._value(column, rule, constraints[rule]), exclusive)
        if rule == "enum":
            values = self._get(constraints, rule, list)
            return one_of(column, [self._value(column, rule, value) for value in values if value is not None])
        if rule == "minLength":
            return replace(column, min_length=self._get(constraints, rule, int))
        if rule == "maxLength":
            return replace(column, max_length=self._get(constraints, rule, int))
        return replace(column, pattern=self._get(constraints, rule, str)) if rule == "pattern" else None

    def _with_categories(self, column: Column) -> Column:
        """A category's label is a spelling of it."""
        listed = self._get(self._field, "categories", list)
        if not listed:
            return replace(column, type="category") if listed == [] and column.type in TEXTUAL else column
        categories = [each if isinstance(each, dict) else {"value": each} for each in listed]
        values = [self._value(column, "categories", each.get("value")) for each in categories]
        labels = [self._get(each, "label", str) for each in categories]
        spellings = tuple(
            pair for pair in zip(labels, values, strict=True) if pair[0] and pair[0] not in values
        )
        return one_of(replace(column, spellings=spellings), values)

    def _spellings(self) -> tuple[tuple[str, str], ...]:
        pairs = [
            (self._checked(spelling, rule, str), value)
            for rule, value in (("trueValues", "true"), ("falseValues", "false"))
            for spelling in self._get(self._field, rule, list) or []
            if self._type == "boolean"
        ]
        for spelling, value in (self._get(self._field, "spellings", dict) or {}).items():
            pairs.append((storable(spelling), self._checked(value, "spellings", str)))
        return tuple(pairs)

    def _value(self, column: Column, rule: str, value: Any) -> str:
        """A bound or an allowed value, written plainly. A text may stand for one of any type."""
        if isinstance(value, str):
            if "%" in self._format and column.type in (ColumnType.DATE, ColumnType.DATETIME):
                # Rules refuses what is neither in this format nor in ISO's.
                with suppress(ValueError, re.error):
                    moment = datetime.strptime(value, self._format)
                    return (moment.date() if column.type == ColumnType.DATE else moment).isoformat()
            return storable(value)
        if isinstance(value, bool) and column.type == ColumnType.BOOLEAN:
            return json.dumps(value)
        if type(value) in (int, float, Decimal) and column.type in NUMERIC | TEXTUAL:
            return str(value)
        message = _("“%(rule)s” holds %(value)s, which is not a value of the column's type.")
        raise self._refusal(message % {"rule": rule, "value": json.dumps(value, default=float)[:60]})

    def _get(self, holder: dict[str, Any], rule: str, kind: type) -> Any:
        return None if holder.get(rule) is None else self._checked(holder[rule], rule, kind)

    def _checked(self, value: Any, rule: str, kind: type) -> Any:
        if type(value) is not kind or (type(value) is int and value < 0):
            raise self._refusal(_(_EXPECTED[kind]) % rule)
        return storable(value) if isinstance(value, str) else value

    def _refusal(self, cause: str) -> BadRule:
        return BadRule(f"{self._name}: {cause}")


def as_table_schema(columns: Sequence[Rules]) -> dict[str, Any]:
    """JSON that reads back as the same rules."""
    schema: dict[str, Any] = {
        "$schema": "https://datapackage.org/profiles/2.0/tableschema.json",
        "fields": [_as_field(column) for column in columns],
    }
    key = [column.name for column in columns if column.key]
    # A primary key would make its columns required.
    if any(column.key and not column.required for column in columns):
        schema["uniqueKeys"] = [key]
    elif key:
        schema["primaryKey"] = key
    return schema


def _as_field(column: Rules) -> dict[str, Any]:
    low = "exclusiveMinimum" if column.exclusive_minimum else "minimum"
    high = "exclusiveMaximum" if column.exclusive_maximum else "maximum"
    constraints = {
        "required": column.required or None,
        low: _as_json(column, column.minimum),
        high: _as_json(column, column.maximum),
        "minLength": column.min_length,
        "maxLength": column.max_length,
        "pattern": column.pattern or None,
        "enum": [_as_json(column, value) for value in column.allowed] or None,
    }
    field: dict[str, Any] = {
        "name": column.name,
        "type": "string" if column.type in TEXTUAL else column.type,
        "unit": column.unit or None,
        "categories": [] if column.type == ColumnType.CATEGORY and not column.allowed else None,
        "constraints": {rule: value for rule, value in constraints.items() if value is not None} or None,
        "spellings": {spelling: value for spelling, value in column.spellings if value} or None,
        "missingValues": ["", *column.missing] if column.missing else None,
    }
    return {name: value for name, value in field.items() if value is not None}


def _as_json(column: Rules, text: str) -> Any:
    """A number stays a text, as the standard allows, where JSON's would read back as another text."""
    if text and column.type == ColumnType.BOOLEAN:
        return column.parse(text)
    if text and column.type in NUMERIC:
        for kind in (int, float):
            with suppress(ValueError):
                if str(kind(text)) == str(Decimal(text)) == text:
                    return kind(text)
    return text or None
