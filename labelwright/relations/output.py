"""The columns of a page or an export: what SQL selects for each, and the values that this gives."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from labelwright.files.writers.columns import Batch
from labelwright.relations.parts import fields
from labelwright.relations.relation import FLAGS, Column, Origin, Relation
from labelwright.values.flags import Cell, flags_text
from labelwright.values.types import ColumnType, Value

_AS_UPLOADED = {"csv", "exact-csv"}


class Output:
    """`flags` tells of the `flaggable` columns, under these names. `origin_at` is the origin's place."""

    def __init__(
        self,
        relation: Relation,
        columns: Sequence[Column],
        flaggable: Sequence[tuple[Column, str]],
        origin_at: int | None,
        file_format: str = "",
    ) -> None:
        self._relation, self._columns, self._flaggable = relation, columns, flaggable
        self._origin_at, self._format = origin_at, file_format
        self.selected = [*map(self._select, columns), *(() if origin_at is None else fields.ORIGIN)]

    def batch(self, stored: Sequence[Sequence[Any]]) -> Batch:
        """Of some rows, given as columns that start with what is `selected`."""
        found = list(map(self._values, self._columns, stored))
        if self._origin_at is not None:
            origins = map(Origin, *stored[len(self._columns) : len(self.selected)])
            found[self._origin_at : self._origin_at] = zip(*map(self._of_origin, origins), strict=True)
        return found

    def _select(self, column: Column) -> str:
        if column.id == FLAGS:
            return self._select_flags()
        if column.raw_of:
            return fields.raw(column.raw_of)
        value, edited = fields.name(column.id, "value"), fields.name(column.id, "edited")
        if self._is_as_uploaded(column):
            return f"CASE WHEN {edited} THEN {value} ELSE {fields.raw(column.id)} END"
        return value

    def _select_flags(self) -> str:
        """Null for most rows. For the others, each column's flag and raw text, or two empty texts."""
        if not self._flaggable:
            return "NULL"
        flags = {column.id: fields.name(column.id, "flag") for column, _name in self._flaggable}
        pairs = (
            f"coalesce({flags[column.id]}, ''), if({flags[column.id]} IS NULL, '', {fields.raw(column.id)})"
            for column, _name in self._flaggable
        )
        return f"CASE WHEN coalesce({', '.join(flags.values())}) IS NOT NULL THEN [{', '.join(pairs)}] END"

    def _values(self, column: Column, stored: Sequence[Any]) -> Sequence[Value]:
        if column.id == FLAGS:
            return [None if pairs is None else self._flags(pairs) for pairs in stored]
        if column.raw_of:
            return [text or column.if_empty for text in stored]
        return fields.values_of(ColumnType.TEXT if self._is_as_uploaded(column) else column.type, stored)

    def _is_as_uploaded(self, column: Column) -> bool:
        return column.as_uploaded and self._format in _AS_UPLOADED

    def _flags(self, pairs: Sequence[str]) -> str | None:
        cells = zip(self._flaggable, pairs[::2], pairs[1::2], strict=True)
        return flags_text(
            [(name, Cell(None, raw, fields.flag_of(flag))) for (_column, name), flag, raw in cells if flag]
        )

    def _of_origin(self, origin: Origin) -> list[Value]:
        confidence = None if origin.confidence is None else Decimal(f"{origin.confidence:.4f}")
        decided_by = "person" if origin.reviewed else "model"
        return [self._relation.describe(origin), decided_by, confidence, origin.approver or None]
