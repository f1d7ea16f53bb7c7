"""Rows from JSON: lists of cells, or objects whose keys name the columns."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from labelwright.files import limits
from labelwright.files.errors import Problem
from labelwright.files.json_items import JsonItem, is_json_lines, json_items, wrapped_items
from labelwright.files.tables.source import Row, Source, check_cells
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _
from labelwright.values.types import NumberText


class JsonRows(Source):
    """In a JSON document a row's line is its number, since the whole document may be on one line."""

    may_have_titles = False
    text: TextFile

    def __init__(self, text: TextFile) -> None:
        super().__init__(text)
        self.format = "jsonl" if is_json_lines(text) else "json"
        self._places: dict[str, int] = {}
        self._longest = limits.CELL_LENGTH.value
        first = next((item for item in self._items() if isinstance(item, JsonItem)), None)
        if first and isinstance(first.value, dict):
            self.keys, self.is_grid = [], True

    def rows(self) -> Iterator[Row | Problem]:
        for item in self._items():
            if isinstance(item, Problem):
                yield item
            elif isinstance(item.value, dict) != (self.keys is not None):
                yield self.problems.add(
                    item.line, _("Objects are mixed with other kinds of row."), rejected=True
                )
            else:
                cells = self._cells(item.value)
                if len("".join(cells)) > self._longest:
                    check_cells(item.line, cells)
                yield Row(item.line, cells)

    def _items(self) -> Iterator[JsonItem | Problem]:
        if self.format == "jsonl":
            return json_items(self.text, numbers_as_text=True)
        return (JsonItem(*numbered) for numbered in enumerate(self._document_rows(), 1))

    def _document_rows(self) -> Iterator[Any]:
        items = json_items(self.text, numbers_as_text=True)
        if not re.match(r"(?:\s|(?://|#).*)*+\{", self.text.head):
            return _values(items)
        try:
            start = list(_values(islice(items, 2)))
        except limits.OverLimit:
            return _values(wrapped_items(self.text, numbers_as_text=True))
        return iter(self._unwrapped(start[0])) if len(start) == 1 else chain(start, _values(items))

    def _unwrapped(self, document: dict[str, Any]) -> list[Any]:
        """The rows of a lone object: {"data": [rows]}, its columns, its records, or itself."""
        lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
        tables = [key for key, value in lists.items() if all(isinstance(row, dict | list) for row in value)]
        if not tables:
            return _from_columns(document) or _from_records(document) or [document]
        key = max(tables, key=lambda key: len(lists[key]))
        rows, names = lists[key], [_text(name) for name in lists.get("columns", [])]
        named = len(set(names)) == len(names) and all(
            type(row) is list and len(row) == len(names) for row in rows
        )
        if len(document) > 1 + named:
            self.problems.add(
                1, _("Only the rows under %(key)s were read, not the keys beside it.") % {"key": repr(key)}
            )
        return [dict(zip(names, row, strict=True)) for row in rows] if named else rows

    def _cells(self, value: Any) -> list[str]:
        if type(value) is dict and value and list(value) == self.keys:
            try:  # The usual row, without a call for each cell. No decoded text holds a NUL.
                return "\0".join(value.values()).split("\0")
            except TypeError:
                pass
        if self.keys is None:
            return [_text(each) for each in value] if isinstance(value, list) else [_text(value)]
        cells = [""] * len(self.keys)
        for key, each in _flattened(value, ""):
            if key not in self._places:
                limits.COLUMNS.check(len(self.keys) + 1)
                self._places[key] = len(self.keys)
                self.keys.append(key)
                cells.append("")
            cells[self._places[key]] = _text(each)
        return cells


def _values(items: Iterator[JsonItem | Problem]) -> Iterator[Any]:
    return (item.value for item in items if isinstance(item, JsonItem))


def _from_columns(document: dict[str, Any]) -> list[Any]:
    """{"make": ["Ford", "Fiat"]}, or as pandas writes it, {"make": {"0": "Ford", "1": "Fiat"}}."""
    columns = list(document.values())
    if all(isinstance(each, dict) and list(each) == list(columns[0]) for each in columns):
        columns = [list(each.values()) for each in columns if "".join(each).isdigit()]
    if len(columns) < len(document) or not all(isinstance(each, list) for each in columns):
        return []
    rows = zip(*columns, strict=True) if len(set(map(len, columns))) == 1 else iter(())
    return [dict(zip(document, row, strict=True)) for row in rows]


def _from_records(document: dict[str, Any]) -> list[Any]:
    """{"a1": {"make": "Ford"}, "a2": {"make": "Fiat"}}"""
    records = list(document.values())
    if len(records) < 2 or not all(isinstance(each, dict) and "key" not in each for each in records):
        return []
    return [{"key": key} | each for key, each in document.items()] if records[0].keys() & records[1] else []


def _flattened(value: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, each in value.items():
        if isinstance(each, dict) and each and not any(other.startswith(f"{key}.") for other in value):
            yield from _flattened(each, f"{prefix}{key}.")
        else:
            yield prefix + key, each


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else _as_json(value)


def _as_json(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_as_json, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_json(key)}: {_as_json(each)}" for key, each in value.items()) + "}"
    return value if isinstance(value, NumberText) else json.dumps(value, ensure_ascii=False)
