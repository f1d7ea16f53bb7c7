"""A relation's rows, and its single cells."""

from typing import Any, Literal

from ninja import Field, Query, Router, Schema, Status
from ninja.pagination import paginate

from labelwright.api.pages import MOST_ITEMS, PageIn
from labelwright.api.schemas import Text
from labelwright.projects.access import get_project
from labelwright.relations import catalogue, columns, edits, summaries
from labelwright.relations.api.choices import RELATION, ChoicesIn, for_json, get_column
from labelwright.relations.cells import get_cell as stored_cell
from labelwright.relations.selected import SelectedRows
from labelwright.relations.table import current
from labelwright.relations.views.lookup import get_relation
from labelwright.values.types import ColumnType
from labelwright.web.requests import Request

router = Router()

_CELL = RELATION + "/rows/{int:row_id}/cells/{slug:column_id}"


class RelationColumnOut(Schema):
    id: str
    name: str
    type: ColumnType


class RelationOut(Schema):
    key: str
    name: str
    columns: list[RelationColumnOut]
    approved_rows: int
    model_rows: int
    remark: str


class RowsIn(PageIn, ChoicesIn):
    pass


class FlagOut(Schema):
    row: int
    column: str = Field(description="Its id.")
    raw: str
    reason: str


class RowsOut(Schema):
    items: list[dict[str, Any]]
    ids: list[int] = Field(description="Of the items. A row keeps its id for life.")
    flags: list[FlagOut] = Field(description="The flagged cells among the items.")
    count: int
    left_out: int


class SummaryIn(ChoicesIn):
    by: Text = Field("", description="A column. By default the first.")
    of: Text = Field("", description="A column of numbers. Without it, rows are only counted.")
    limit: int = Field(100, ge=1, le=MOST_ITEMS)


class GroupOut(Schema):
    value: str | None
    rows: int
    numbers: int = Field(description="Those of its rows that have a number.")
    median: float | None
    mean: float | None
    lowest: float | None
    highest: float | None
    left_out: int = Field(description="Its flagged cells that have no number, which the figures lack.")


class SummaryOut(Schema):
    items: list[GroupOut]
    count: int


class CellOut(Schema):
    value: Any
    raw: str
    flag: str | None
    edited: bool
    candidates: list[str]
    version: str


class CellIn(Schema):
    value: Text = Field(description="Written plainly, with a point for decimals. Empty for no value.")
    alike: Literal["", "text", "reason"] = Field(
        "", description="Also the column's cells that are flagged for this text, or for this reason."
    )
    version: Text = Field("", description="With it, the answer is 409 if the cell has changed since.")


class EditedOut(Schema):
    cells: int


@router.get("/{int:project_id}/relations", response=list[RelationOut])
@paginate
def list_relations(request: Request, project_id: int) -> list[dict[str, Any]]:
    return [
        {
            "key": relation.key,
            "name": relation.name,
            "columns": columns.all_columns(relation),
            "remark": relation.remark(),
            **dict(zip(("approved_rows", "model_rows"), relation.counts(), strict=True)),
        }
        for relation in catalogue.of_project(get_project(request, project_id))
    ]


@router.get(RELATION + "/rows", response=RowsOut)
def list_rows(request: Request, project_id: int, key: str, wanted: Query[RowsIn]) -> dict[str, Any]:
    """Approved rows only, unless `min_confidence` is given.

    Filter with `is:COLUMN=value`, which may repeat, `from:COLUMN=least` and `to:COLUMN=greatest`.
    """
    selected = SelectedRows.of(get_relation(request, project_id, key), wanted.with_filters(request))
    names = [column.name for column in selected.columns]
    rows = list(selected.some(wanted.offset, wanted.offset + wanted.limit))
    flagged = (
        (row.id, column.id, selected.reader.cell(row, column))
        for row, _values in rows
        for column in selected.table.flaggable
        if selected.reader.is_flagged(row, column)
    )
    return {
        "items": [dict(zip(names, map(for_json, values), strict=True)) for _row, values in rows],
        "ids": [row.id for row, _values in rows],
        "flags": [
            {"row": row, "column": column, "raw": cell.raw, "reason": cell.flag.reason}
            for row, column, cell in flagged
            if cell.flag
        ],
        "count": selected.count,
        "left_out": selected.left_out,
    }


@router.get(RELATION + "/summary", response=SummaryOut)
def sum_up(request: Request, project_id: int, key: str, wanted: Query[SummaryIn]) -> dict[str, Any]:
    """Of the rows that `/rows` gives with the same choices and filters."""
    selected = SelectedRows.of(get_relation(request, project_id, key), wanted.with_filters(request))
    query = selected.query
    by = query.column(wanted.by or next((column.reference for column in selected.chosen), ""))
    groups, count = summaries.sum_up(query, by, query.column(wanted.of) if wanted.of else None, wanted.limit)
    return {"items": [group._asdict() for group in groups], "count": count}


@router.get(_CELL, response=CellOut)
def get_cell(request: Request, project_id: int, key: str, row_id: int, column_id: str) -> dict[str, Any]:
    relation = get_relation(request, project_id, key)
    found = stored_cell(current(relation), row_id, get_column(relation, column_id))
    return {
        "value": for_json(found.cell.value),
        "raw": found.cell.raw,
        "flag": found.cell.flag and found.cell.flag.reason,
        "edited": found.edited,
        "candidates": found.candidates,
        "version": found.version,
    }


@router.put(_CELL, response=EditedOut)
def edit_cell(request: Request, project_id: int, key: str, row_id: int, column_id: str, data: CellIn) -> Any:
    """The edit beats every tag and mapping, and outlasts a new run."""
    relation = get_relation(request, project_id, key)
    current(relation)
    column, how = get_column(relation, column_id), data.model_dump(exclude={"value"})
    return {"cells": edits.edit(relation, request.user, row_id, column, data.value, plain=True, **how)}


@router.delete(_CELL, response={204: None})
def take_edit_back(request: Request, project_id: int, key: str, row_id: int, column_id: str) -> Any:
    relation = get_relation(request, project_id, key)
    current(relation)
    edits.take_back(relation, request.user, row_id, get_column(relation, column_id))
    return Status(204, None)
