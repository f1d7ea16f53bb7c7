"""Lays rows out as the table that `labelwright tag` writes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import accumulate
from typing import Any

from annotation.engine.rows.maker import Row, RowMaker
from labelwright.files.ads.types import Ad
from labelwright.files.writers.columns import Column, distinct_names, with_flags
from labelwright.values.flags import Cell, flags_text
from labelwright.values.types import ColumnType, Value

_ABSENT = Cell()


@dataclass(frozen=True)
class Table:
    """A column for each attribute, and beside each typed one its raw text."""

    maker: RowMaker
    has_ids: bool
    fields: list[str]
    #: The caller's own columns of text, which come before `flags`.
    more: Sequence[str] = ()

    def columns(self) -> list[Column]:
        columns = [Column("id")] if self.has_ids else []
        for rules in self.maker.rules.values():
            columns.append(Column(rules.name, ColumnType(rules.type)))
            columns += [] if rules.type == ColumnType.TEXT else [Column(f"{rules.name}_raw")]
        columns += [Column("extra"), Column("confidence", ColumnType.NUMBER)]
        columns += map(Column, ["text", *self.fields, *self.more])
        names = distinct_names(columns)
        return with_flags([Column(name, column.type) for name, column in zip(names, columns, strict=True)])

    def values(self, ad: Ad, row: Row, confidence: float | None, more: Sequence[str] = ()) -> list[Value]:
        values: list[Value] = [_as_text(ad.id)] if self.has_ids else []
        for attribute, rules in self.maker.rules.items():
            cell = row.cells.get(attribute, _ABSENT)
            values += [cell.value] if rules.type == ColumnType.TEXT else [cell.value, cell.raw]
        values += [row.extra, None if confidence is None else Decimal(str(confidence)), ad.text]
        values += [_as_text(ad.fields.get(name)) for name in self.fields]
        return [*values, *more, flags_text(self.maker.flagged(row))]

    def flagged(self, row: Row) -> dict[int, str]:
        """By the place of its column, the raw text of each flagged cell."""
        return {self._places[attribute]: cell.raw for attribute, cell in row.cells.items() if cell.flag}

    @cached_property
    def _places(self) -> dict[str, int]:
        widths = (1 if rules.type == ColumnType.TEXT else 2 for rules in self.maker.rules.values())
        return dict(zip(self.maker.rules, accumulate(widths, initial=int(self.has_ids)), strict=False))


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
