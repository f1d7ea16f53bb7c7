"""Lays rows out as the table that `labelwright tag` writes."""

import json
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from annotation.engine.rows.maker import Fields, Row, RowMaker
from labelwright.files.ads.types import UNCHECKED, Ad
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
    has_unchecked: bool = False

    def columns(self) -> list[Column]:
        columns = [Column("id")] if self.has_ids else []
        for rules in self.maker.rules.values():
            columns.append(Column(rules.name, ColumnType(rules.type)))
            columns += [] if rules.type == ColumnType.TEXT else [Column(f"{rules.name}_raw")]
        columns += [Column("extra"), Column("confidence", ColumnType.NUMBER)]
        columns += map(Column, ["text", *self.fields])
        columns += [Column(UNCHECKED)] * self.has_unchecked
        names = distinct_names(columns)
        return with_flags([Column(name, column.type) for name, column in zip(names, columns, strict=True)])

    def values(self, ad: Ad, fields: Fields, row: Row, confidence: float | None) -> list[Value]:
        values: list[Value] = [field_text(ad.id)] if self.has_ids else []
        for attribute, rules in self.maker.rules.items():
            cell = row.cells.get(attribute, _ABSENT)
            values += [cell.value] if rules.type == ColumnType.TEXT else [cell.value, cell.raw]
        values += [row.extra, None if confidence is None else Decimal(str(confidence)), ad.text]
        values += [field_text(fields.get(name)) for name in self.fields]
        values += [", ".join(ad.unchecked) or None] * self.has_unchecked
        return [*values, flags_text(self.maker.flagged(row))]


def field_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
