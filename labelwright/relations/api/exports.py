"""Exports of a relation."""

from datetime import datetime
from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from labelwright.api.schemas import JobOut, Name, Text
from labelwright.errors import LabelwrightError
from labelwright.files.writers import WRITERS
from labelwright.projects.access import get_project
from labelwright.relations import exports
from labelwright.relations.api.choices import RELATION, ChoicesIn
from labelwright.relations.models import POSTGRES, Export
from labelwright.relations.selection import Filter
from labelwright.relations.views.lookup import get_relation
from labelwright.web.requests import Request

router = Router()

_EXPORT = "/{int:project_id}/exports/{int:export_id}"


class FilterIn(Schema):
    column: Text
    values: list[Text] = Field(
        [], description="Any of these, written plainly. An empty one is an empty cell."
    )
    minimum: Text = ""
    maximum: Text = ""


class ExportColumnIn(Schema):
    column: Text
    name: Name | None = Field(None, description="A new name for it.")


class ExportIn(ChoicesIn):
    format: str = Field("csv", description=", ".join([*WRITERS, POSTGRES]))
    columns: list[ExportColumnIn] | None = Field(None, description="In this order. Null keeps them all.")
    filters: list[FilterIn] = []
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


@router.post(RELATION + "/exports", response={202: ExportOut})
def start_export(request: Request, project_id: int, key: str, data: ExportIn) -> Any:
    """Ask for the export again until its job has ended, then fetch its `url`."""
    relation = get_relation(request, project_id, key)
    pairs = None if data.columns is None else [(each.column, each.name or "") for each in data.columns]
    selection = data.selection(columns=pairs, filters=[Filter(**each.model_dump()) for each in data.filters])
    destination = exports.Destination(data.format, data.connection, data.table, data.append)
    return Status(202, exports.start(relation, request.user, selection, destination))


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
