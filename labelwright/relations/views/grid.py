"""A page of the selected rows, as its template wants them."""

from collections.abc import Iterable
from functools import cached_property
from html import escape
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from labelwright.files import writers
from labelwright.relations.address import Address
from labelwright.relations.reading import StoredRow
from labelwright.relations.relation import FLAGS, Column, Origin
from labelwright.relations.selected import SelectedRows
from labelwright.relations.selection import ANY
from labelwright.relations.table import Table
from labelwright.values.types import NUMERIC, ColumnType, Value, as_text

_ROWS_A_PAGE, _CELLS_A_PAGE = 50, 5000
_SHOWN_CHARACTERS = 200


class Head(NamedTuple):
    name: str
    is_numeric: bool
    #: None for `flags` and the origin, which are put into words only as a row is read.
    column: Column | None


class Grid:
    def __init__(self, table: Table, address: Address, page: Any = 1, focused: str = "") -> None:
        """`focused` is a cell's id."""
        self.table, self.address, self._page, self._focused = table, address, page, focused
        self.selected = SelectedRows(table, address.shown(table.columns), with_hits=True)
        self.query = self.selected.query
        self.size = min(_ROWS_A_PAGE, max(_CELLS_A_PAGE // max(len(self.selected.columns), 1), 5))

    @cached_property
    def page(self) -> Any:
        return Paginator(range(self.selected.count), self.size).get_page(self._page)

    @cached_property
    def heads(self) -> list[Head]:
        stored = iter(self.selected.chosen)
        return [self._head(each, next(stored) if each.rules else None) for each in self.selected.columns]

    @cached_property
    def walked(self) -> list[Column]:
        """The columns whose flags are counted, and gone through."""
        flagged, flaggable = self.address.selection.flagged, {column.id for column in self.table.flaggable}
        shown = [column for column in self.selected.chosen if column.id in flaggable]
        return [column for column in shown if flagged in ("", ANY, column.reference)]

    @cached_property
    def _walked_ids(self) -> set[str]:
        return {column.id for column in self.walked}

    @property
    def flagged(self) -> int:
        return sum(self.query.flags[column.id] for column in self.walked)

    def rows(self) -> list[dict[str, Any]]:
        first = (self.page.number - 1) * self.size
        return self.shown(self.selected.some(first, first + self.size))

    def shown(self, rows: Iterable[tuple[StoredRow, list[Value]]]) -> list[dict[str, Any]]:
        relation = self.table.relation
        named = relation.states.keys() - set(relation.plain_states)
        return [
            {
                "id": row.id,
                "origin": row.origin,
                "place": _shortened(relation.describe(row.origin), row.origin),
                "states": [relation.states[key] for key in row.origin.states.split() if key in named],
                "cells": self._cells(row, values),
                "width": len(values) + 1,
                "hits": self.selected.hits(row),
            }
            for row, values in rows
        ]

    def _head(self, each: writers.Column, column: Column | None) -> Head:
        return Head(each.name, each.type in NUMERIC, None if column is None or column.id == FLAGS else column)

    def _cells(self, row: StoredRow, values: list[Value]) -> SafeString:
        """Not in the template, which takes several times as long over a page's hundreds of cells."""
        cells = (self._cell(row, head, value) for head, value in zip(self.heads, values, strict=True))
        return mark_safe("".join(cells))

    def _cell(self, row: StoredRow, head: Head, value: Value) -> str:
        text, classes = escape(shown_text(value)[:_SHOWN_CHARACTERS]), ["number"] * head.is_numeric
        if (column := head.column) is None:
            return f'<td class="{" ".join(classes)}">{text}</td>'
        if self.selected.reader.is_edited(row, column):
            classes.append("edited")
        if self.selected.reader.is_flagged(row, column):
            classes += ["flagged", "walked"] if column.id in self._walked_ids else ["flagged"]
            if value is None:
                text = f"<s>{escape(self.selected.reader.cell(row, column).raw[:_SHOWN_CHARACTERS])}</s>"
        if mark := self.table.relation.mark(row.origin, column):
            text = f'<span class="badge success">{escape(mark)}</span> {text}'
        own_id = cell_id(row.id, column)
        focus = " data-autofocus" if own_id == self._focused else ""
        return f'<td id="{own_id}" class="{" ".join(classes)}" data-item tabindex="-1"{focus}>{text}</td>'


def _shortened(place: str, origin: Origin) -> str:
    """Without the site, where the file is named after it."""
    return place.removeprefix(f"{origin.source} · ") if origin.file.startswith(origin.source) else place


def cell_id(row: int, column: Column) -> str:
    return f"cell_{row}_{column.id}"


def shown_text(value: Value) -> str:
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    return as_text(value)


def in_words(column: Column, text: str) -> str:
    """A value that is written plainly, as its cell shows it."""
    return shown_text(text == "true") if text and column.type == ColumnType.BOOLEAN else text
