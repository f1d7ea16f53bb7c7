"""Relations and exports through the JSON API."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _
from ninja import Field, Query, Router, Schema, Status
from ninja.pagination import paginate

from labelwright.api.schemas import JobOut, Name, Text
from labelwright.errors import LabelwrightError
from labelwright.files.writers import WRITERS
from labelwright.projects.access import get_project
from labelwright.relations import catalogue, exports
from labelwright.relations.models import POSTGRES, Export
from labelwright.relations.selection import SelectedRows, Selection
from labelwright.values.types import ColumnType, Value, as_text
from labelwright.web.requests import Request

router = Router(tags=["Relations and exports"])

_RELATION = "/{int:project_id}/relations/{slug:key}"
_EXPORT = "/{int:project_id}/exports/{int:export_id}"
_Confidence = Annotated[
    float | None,
    Field(ge=0, le=1, description="Adds model rows of at least this confidence to the approved ones."),
]


class RelationColumnOut(Schema):
    name: str
    type: ColumnType


class RelationOut(Schema):
    key: str = Field(alias="relation.key")
    name: str = Field(alias="relation.name")
    columns: list[RelationColumnOut]
    approved_rows: int = Field(alias="count")
    model_rows: int = Field(alias="left_out")
    remark: str = Field(alias="relation.remark")


class RowsIn(Schema):
    min_confidence: _Confidence = None
    origin: bool = Field(False, description="Adds four columns that say where each row came from.")
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0)


class RowsOut(Schema):
    items: list[dict[str, Any]]
    count: int
    left_out: int


class ExportColumnIn(Schema):
    column: Text
    name: Name | None = Field(None, description="A new name for it.")


class ExportIn(Schema):
    format: str = Field("csv", description=", ".join([*WRITERS, POSTGRES]))
    min_confidence: _Confidence = None
    columns: list[ExportColumnIn] | None = Field(None, description="In this order. Null keeps them all.")
    origin: bool = False
    connection: Text = Field("", description="For postgres: a connection that the project may write to.")
    table: Text = Field("", description="For postgres: `books` or `shop.books`.")
    append: bool = Field(
        False,
        description="For postgres: add the rows that the table has not been sent, instead of creating it.",
    )


class ExportOut(Schema):
    id: int
    relation: str
    format: str
    user: str = Field(alias="created_by.username")
    created_at: datetime
    finished_at: datetime | None
    job: JobOut | None
    rows: int
    left_out: int
    notices: list[str]
    size: int | None = Field(None, alias="whole_file.size")
    sha256: str | None = Field(None, alias="whole_file.sha256")
    url: str | None = Field(description="Of the file, once it is whole.")

    @staticmethod
    def resolve_url(export: Export) -> str | None:
        return (
            reverse("api:download_export", args=[export.project_id, export.pk]) if export.whole_file else None
        )


@router.get("/{int:project_id}/relations", response=list[RelationOut])
@paginate
def list_relations(request: Request, project_id: int) -> list[SelectedRows]:
    project = get_project(request, project_id)
    return [SelectedRows(relation, Selection()) for relation in catalogue.of_project(project)]


@router.get(_RELATION + "/rows", response=RowsOut)
def list_rows(request: Request, project_id: int, key: str, wanted: Query[RowsIn]) -> dict[str, Any]:
    """Approved rows only, unless `min_confidence` is given."""
    relation = catalogue.find_or_404(get_project(request, project_id), key)
    selected = SelectedRows(relation, Selection(wanted.min_confidence, origin=wanted.origin))
    names, first = [column.name for column in selected.columns], min(wanted.offset, selected.count)
    items = [
        dict(zip(names, map(_for_json, selected.values(row)), strict=True))
        for row in selected.rows(first, first + wanted.limit)
    ]
    return {"items": items, "count": selected.count, "left_out": selected.left_out}


@router.post(_RELATION + "/exports", response={202: ExportOut})
def start_export(request: Request, project_id: int, key: str, data: ExportIn) -> Any:
    """Ask for the export again until its job has ended, then fetch its `url`."""
    project = get_project(request, project_id)
    pairs = (
        None if data.columns is None else [(each.column, each.name or each.column) for each in data.columns]
    )
    selected = SelectedRows(
        catalogue.find_or_404(project, key), Selection(data.min_confidence, pairs, data.origin)
    )
    destination = exports.Destination(data.format, data.connection, data.table, data.append)
    return Status(202, exports.start(project, request.user, selected, destination))


@router.get("/{int:project_id}/exports", response=list[ExportOut])
@paginate
def list_exports(request: Request, project_id: int) -> list[Export]:
    """The newest first."""
    return exports.with_jobs(get_project(request, project_id))


@router.get(_EXPORT, response=ExportOut)
def get_export(request: Request, project_id: int, export_id: int) -> Export:
    return get_object_or_404(get_project(request, project_id).exports, pk=export_id)


@router.get(_EXPORT + "/file")
def download_export(request: Request, project_id: int, export_id: int) -> FileResponse:
    export = get_export(request, project_id, export_id)
    if not export.finished_at:
        raise LabelwrightError(_("This export is not finished. Its job says why."))
    return exports.download(export)


@router.delete(_EXPORT, response={204: None})
def remove_export(request: Request, project_id: int, export_id: int) -> Any:
    exports.remove(get_export(request, project_id, export_id), request.user)
    return Status(204, None)


def _for_json(value: Value) -> object:
    """Django would write every Decimal as a string. Here only one that a float would round is."""
    if not isinstance(value, Decimal):
        return value
    return float(value) if Decimal(repr(float(value))) == value else as_text(value)
