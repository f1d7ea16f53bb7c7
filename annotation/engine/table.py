"""Lays rows out as the table that `labelwright tag` writes."""

import json
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from annotation.engine.rows import Cell, Conventions, Rule, Value, build_row
from annotation.engine.types import Prediction
from labelwright.files.ads.types import Ad
from labelwright.files.writers.columns import Column, distinct_names

_ABSENT = Cell(None, "")


@dataclass(frozen=True)
class Table:
    """A column for each attribute, and beside each typed one its raw text."""

    rules: dict[str, Rule]
    conventions: Conventions
    has_ids: bool
    fields: list[str]

    def columns(self) -> list[Column]:
        names = ["id"] if self.has_ids else []
        for attribute, rule in self.rules.items():
            names += [attribute] if rule.type == "text" else [attribute, f"{attribute}_raw"]
        names += ["extra", "confidence", "text", *self.fields]
        return [Column(name) for name in distinct_names([Column(name) for name in names])]

    def row(self, ad: Ad, prediction: Prediction) -> list[Value]:
        row = build_row(ad.text, prediction.spans, self.rules, self.conventions)
        values: list[Value] = [_as_text(ad.id)] if self.has_ids else []
        for attribute, rule in self.rules.items():
            cell = row.cells.get(attribute, _ABSENT)
            values += [cell.value] if rule.type == "text" else [cell.value, cell.raw]
        values += [row.extra, Decimal(str(prediction.confidence)), ad.text]
        return values + [_as_text(ad.fields.get(name)) for name in self.fields]


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
