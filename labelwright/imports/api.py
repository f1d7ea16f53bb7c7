"""A project's files through the JSON API. Each workflow has its own route for uploading them."""

from typing import Literal

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from labelwright.api.root import api
from labelwright.imports import selectors
from labelwright.imports.models import File
from labelwright.imports.previews import OpenDoubt
from labelwright.projects.access import get_project
from labelwright.web.requests import Request

router = Router(tags=["Files"])


class LineProblemOut(Schema):
    line: int
    message: str
    rejected: bool = Field(description="The line was left out.")


class ImportedFileOut(Schema):
    id: int
    kind: str
    name: str
    sheet: str
    state: Literal["preview", "importing", "present", "failed", "cancelled", "removed"]
    error: str
    rows: int
    known: int = Field(description="Of its rows, those that other files had brought already.")
    rejected: int
    problems: list[LineProblemOut]
    unlisted: int = Field(description="How many more problems there are.")


@api.exception_handler(OpenDoubt)
def _in_doubt(request: HttpRequest, error: OpenDoubt) -> HttpResponse:
    choices = [{"value": value, "caption": caption} for value, caption in error.doubt.choices]
    reply = {"detail": str(error), "option": error.doubt.option, "choices": choices}
    return api.create_response(request, reply, status=422)


@router.get("/{int:project_id}/files", response=list[ImportedFileOut])
@paginate
def list_files(request: Request, project_id: int) -> QuerySet[File]:
    """The newest first, with those in the bin."""
    return selectors.files_of(get_project(request, project_id))


@router.get("/{int:project_id}/files/{int:file_id}", response=ImportedFileOut)
def get_file(request: Request, project_id: int, file_id: int) -> File:
    return get_object_or_404(selectors.files_of(get_project(request, project_id)), pk=file_id)
