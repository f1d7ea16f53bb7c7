"""A project's files through the JSON API. Each workflow has its own route for uploading them."""

from typing import Any, Literal

from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from labelwright.api.root import api
from labelwright.api.schemas import Text
from labelwright.imports import selectors
from labelwright.imports.choices import FILE, Choices
from labelwright.imports.models import File
from labelwright.imports.previews import OpenDoubt
from labelwright.imports.recipes import projects as recipes
from labelwright.later_files.drift import in_words
from labelwright.later_files.types import Mode
from labelwright.projects.access import get_project
from labelwright.web.requests import Request

router = Router(tags=["Files"])


class LineProblemOut(Schema):
    line: int
    message: str
    rejected: bool = Field(description="The line was left out.")


class LaterIn(Schema):
    """For a later file of a known source. What is left empty is as it was chosen for that source."""

    later_of: str = Field(
        "",
        pattern=r"^(auto|new|[0-9]{1,18})?$",
        description="The id of an earlier file of its source; `auto` to have that recognised; or `new`.",
    )
    mode: Literal["", "add", "update", "replace"] = ""
    key: list[Text] = Field([], description="The columns by which `update` and `replace` know a row.")

    def choices(self) -> Choices:
        of = FILE + self.later_of if self.later_of.isdecimal() else self.later_of
        return Choices(of, Mode(self.mode) if self.mode else "", self.key)


class ChangedCellOut(Schema):
    column: str
    before: str
    now: str


class ChangedRowOut(Schema):
    line: int
    cells: list[ChangedCellOut]


class DoubledKeyOut(Schema):
    key: str
    lines: list[int]


class ComparisonOut(Schema):
    """Each list has only the first of its kind."""

    sources: list[str]
    counts: dict[str, int] = Field(description="Of the rows: new, changed, gone, same, doubled and keyless.")
    changed: list[ChangedRowOut]
    doubled: list[DoubledKeyOut]
    keyless: list[int] = Field(description="The lines that have no key.")
    drift: list[str]

    @staticmethod
    def resolve_drift(comparison: dict[str, Any]) -> list[str]:
        return list(map(in_words, comparison["drift"]))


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
    comparison: ComparisonOut | None = Field(description="Of a later file, with the rows before it.")

    @staticmethod
    def resolve_comparison(file: File) -> dict[str, Any] | None:
        return file.comparison if "counts" in file.comparison else None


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


@router.get("/{int:project_id}/recipe")
def download_recipe(request: Request, project_id: int) -> FileResponse:
    """The file that `labelwright apply` takes."""
    return recipes.download(get_project(request, project_id))


@router.get("/{int:project_id}/files/{int:file_id}", response=ImportedFileOut)
def get_file(request: Request, project_id: int, file_id: int) -> File:
    return get_object_or_404(selectors.files_of(get_project(request, project_id)), pk=file_id)
