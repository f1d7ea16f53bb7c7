"""Finds the Table Schema in a JSON file: bare, or in a Data Resource or a Data Package."""

import json
import re
from dataclasses import replace
from decimal import Decimal
from typing import Any

from labelwright.files import limits
from labelwright.files.errors import UnreadableFile
from labelwright.files.schemas.table_schema import FIELD_PROPERTIES, TYPES, parse_table_schema
from labelwright.files.schemas.types import Target, choose_table
from labelwright.files.text import TextFile, storable
from labelwright.translation import gettext as _

_MAY_BE_ONE = re.compile(r'\s*(?:(?://|/\*|#)[^\n]*\n\s*)*\{.*?"(?:fields|resources|schema)"\s*:', re.DOTALL)
_SURELY_ONE = re.compile(rf'"constraints"\s*:\s*\{{|"primaryKey"\s*:|"type"\s*:\s*"(?:{"|".join(TYPES)})"')
_NOT_ROWS = {"fields", "missingValues", "uniqueKeys", "foreignKeys", "resources"}
_METADATA = {"licenses", "sources", "contributors", "examples"}


def read_descriptor(file: TextFile, name: str, table: str) -> Target | None:
    """None for any other file, such as rows in JSON. `name` is for a schema that has none."""
    if not _MAY_BE_ONE.match(file.head):
        return None
    try:
        text = file.read(limits.LINE_LENGTH)
        descriptor = json.loads(text, parse_float=Decimal)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" or not _SURELY_ONE.search(file.head):
            return None
        message = _("The Table Schema is not valid JSON at line %(line)s, column %(column)s.")
        raise UnreadableFile(message % {"line": error.lineno, "column": error.colno}) from error
    except (limits.OverLimit, RecursionError, ValueError, ArithmeticError):
        return None
    if not (resources := _resources(descriptor)):
        return None
    names = [storable(str(resource.get("name") or name)) for resource in resources]
    chosen = choose_table(names, table)
    schema = resources[chosen].get("schema")
    if not isinstance(schema, dict):
        message = _(
            "The Table Schema of “%s” is not in this file. Give the file that holds it, or the table."
        )
        raise UnreadableFile(message % names[chosen])
    return replace(parse_table_schema(schema, text), name=names[chosen])


def _resources(descriptor: dict[str, Any]) -> list[dict[str, Any]]:
    if _is_resource(descriptor):
        return [descriptor]
    if _holds_rows(descriptor):
        return []
    if _is_schema(descriptor):
        return [{"name": descriptor.get("name"), "schema": descriptor}]
    listed = descriptor.get("resources")
    return list(filter(_is_resource, listed)) if isinstance(listed, list) else []


def _is_resource(resource: Any) -> bool:
    """pandas writes a schema beside its rows, but with no name: that file is a table."""
    if not isinstance(resource, dict) or ("name" not in resource and _holds_rows(resource)):
        return False
    schema = resource.get("schema")
    return _is_schema(schema) or (isinstance(schema, str) and {"name", "path"} <= resource.keys())


def _holds_rows(descriptor: dict[str, Any]) -> bool:
    others = (value for key, value in descriptor.items() if key not in _NOT_ROWS | _METADATA)
    return any(isinstance(value, list) and value and isinstance(value[0], dict | list) for value in others)


def _is_schema(schema: Any) -> bool:
    """Rows, too, may be listed under "fields", so something else must be of the standard."""
    if not isinstance(schema, dict) or not isinstance(schema.get("fields"), list):
        return False
    fields = [field for field in schema["fields"] if isinstance(field, dict)]
    if any("value" in field for field in fields):
        return False
    return (
        bool({"$schema", "primaryKey", "uniqueKeys", "missingValues"} & schema.keys())
        or not schema["fields"]
        or any("constraints" in field or str(field.get("type")) in TYPES for field in fields)
        or (bool(fields) and all("name" in field and field.keys() <= FIELD_PROPERTIES for field in fields))
    )
