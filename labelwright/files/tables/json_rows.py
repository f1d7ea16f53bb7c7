"""Rows from JSON: lists of cells, or objects whose keys name the columns."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from labelwright.files import limits
from labelwright.files.errors import Problem
from labelwright.files.json_items import (
    JsonItem,
    is_json_lines,
    is_large_object,
    json_items,
    numbered,
    starts_with_object,
)
from labelwright.files.json_lists import choose_list, lists_in, named_values, streamed_lists, streamed_rows
from labelwright.files.tables.source import Row, Source, check_cells
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _
from labelwright.values.types import NumberText

_TEXTS = {str, NumberText}


class JsonRows(Source):
    """In a JSON document a row's line is its number, since the whole document may be on one line."""

    may_have_titles = False
    text: TextFile

    def __init__(self, text: TextFile, sheet: str) -> None:
        super().__init__(text)
        self.format = "jsonl" if is_json_lines(text) else "json"
        self._places: dict[str, int] = {}
        self._longest = limits.CELL_LENGTH.value
        self._rows: list[Any] | None = None
        self._is_large = is_large_object(text)
        if self.format == "json" and starts_with_object(text):
            self._find_rows(sheet)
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
        if self._is_large:
            return numbered(streamed_rows(self.text, self.sheet))
        if self._rows is not None:
            return numbered(self._rows)
        return numbered(_values(json_items(self.text, numbers_as_text=True)))

    def _find_rows(self, wanted: str) -> None:
        """Each list in a lone object, as in {"data": [rows]}, is a sheet."""
        if self._is_large:
            lists = streamed_lists(self.text)
        else:
            start = list(_values(islice(json_items(self.text, numbers_as_text=True), 2)))
            lists = lists_in(start[0]) if len(start) == 1 else {}
        if not lists:
            return
        self.sheet, doubt = choose_list(lists, wanted)
        self.sheets, self._rows = [key for key in lists if key], lists[self.sheet]
        self.remarks = [problem.message for problem in self.problems]
        if doubt:
            self.doubts[doubt.option] = doubt
        elif self.sheet and not wanted:
            message = _("Only the rows under %(key)s were read, not the keys beside it.")
            self.remarks.append(message % {"key": repr(self.sheet)})

    def _cells(self, value: Any) -> list[str]:
        if type(value) is dict and list(value) == self.keys and _TEXTS.issuperset(map(type, value.values())):
            return list(value.values())  # The usual row, without a call for each cell.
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


def _flattened(value: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, each in value.items():
        if isinstance(each, dict) and each and not any(other.startswith(f"{key}.") for other in value):
            yield from _flattened(each, f"{prefix}{key}.")
        elif isinstance(each, list) and (pairs := named_values(each)) and len(dict(pairs)) == len(pairs):
            yield from _flattened(dict(pairs), f"{prefix}{key}.")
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
