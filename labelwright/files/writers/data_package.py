"""A zipped Data Package (https://datapackage.org): the rows as CSV, and a Table Schema that they meet."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, BinaryIO, cast
from zipfile import ZIP_DEFLATED, ZipFile

from labelwright.files.schemas.table_schema import as_table_schema
from labelwright.files.writers.columns import Batch, Batches, Columns, distinct_names, texts, types_in
from labelwright.files.writers.plain import all_defused, defused, write_csv
from labelwright.translation import gettext as _
from labelwright.values.rules import Rules
from labelwright.values.types import TEXTUAL, ColumnType, Value

_DATA = "data.csv"


def write_data_package(out: BinaryIO, columns: Columns, batches: Batches, name: str) -> list[str]:
    names = [defused(" ".join(each.split())) for each in distinct_names(columns)]
    named = [column._replace(name=each) for column, each in zip(columns, names, strict=True)]
    named = [column._replace(name=each) for column, each in zip(named, distinct_names(named), strict=True)]
    seen = _Seen(named)
    with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(_DATA, "w", force_zip64=True) as member:
            write_csv(cast(BinaryIO, member), named, map(seen.noting, batches))
        descriptor = {"name": "table", "title": name, "resources": [_resource(seen.rules())]}
        archive.writestr("datapackage.json", json.dumps(descriptor, ensure_ascii=False, indent=2))
    notice = _("In “%s”, an apostrophe stands before each text that a spreadsheet would run.")
    return [notice % named[place].name for place in sorted(seen.defused)]


class _Seen:
    """Which of the columns' rules the rows meet."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._key = [place for place, column in enumerate(columns) if column.rules and column.rules.key]
        self._keys: set[int] = set()
        self._has_repeats = False
        self._empty: set[int] = set()
        self.defused: set[int] = set()

    def noting(self, batch: Batch) -> Batch:
        if self._key and not self._has_repeats:
            count = len(self._keys) + len(batch[0])
            self._keys.update(map(hash, zip(*(batch[place] for place in self._key), strict=True)))
            self._has_repeats = len(self._keys) < count
        written = [texts(_in_iso_format(values)) for values in batch]
        for place, cells in enumerate(written):
            if not all(cells):
                self._empty.add(place)
            if list(all_defused(cells)) != list(cells):
                self.defused.add(place)
        return written

    def rules(self) -> list[Rules]:
        has_key = not self._has_repeats and self._empty.isdisjoint(self._key)
        found = []
        for place, column in enumerate(self._columns):
            rules = column.rules or Rules("", column.type)
            # The apostrophe is no part of what the rules were checked on, nor is a time's zone.
            if place in self.defused or rules.type == ColumnType.DATETIME:
                rules = Rules("", rules.type, rules.required, rules.key)
            if rules.type not in TEXTUAL:  # The standard has these for text only.
                rules = replace(rules, min_length=None, max_length=None, pattern="")
            is_key = rules.key and has_key
            required = is_key or (rules.required and place not in self._empty)
            found.append(replace(rules, name=column.name, key=is_key, required=required))
        return found


def _in_iso_format(values: Sequence[Value]) -> Sequence[Value]:
    if datetime not in types_in(values):
        return values
    return [value.isoformat() if isinstance(value, datetime) else value for value in values]


def _resource(rules: Sequence[Rules]) -> dict[str, Any]:
    """In the standard's first version, which more tools read."""
    schema = as_table_schema(rules)
    del schema["$schema"]
    for field in schema["fields"]:
        field.pop("categories", None)
        constraints = field.get("constraints", {})
        for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
            if exclusive in constraints:
                constraints[bound] = constraints.pop(exclusive)
    about = {"name": "data", "path": _DATA, "format": "csv", "mediatype": "text/csv", "encoding": "utf-8"}
    dialect = {"delimiter": ",", "quoteChar": '"', "doubleQuote": True, "skipInitialSpace": False}
    dialect["skipBlankRows"] = True  # Or a row in which every cell is empty would make it invalid.
    return about | {"profile": "tabular-data-resource", "dialect": dialect, "schema": schema}
