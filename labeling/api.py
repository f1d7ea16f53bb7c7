"""Naming columns through the JSON API."""

from dataclasses import asdict
from typing import Any, Literal

from ninja import Field, File, Form, Router, Schema, Status
from ninja.files import UploadedFile
from ninja.pagination import paginate

from labeling.selectors.columns import Card, cards_of
from labeling.selectors.lookup import get_accepted, get_column, get_table
from labeling.selectors.tables import AcceptedTable, accepted_tables
from labeling.services import decisions, name_lists, tables
from labeling.services.about import describe
from labeling.services.file_kinds import TABLES
from labelwright.api.schemas import ApprovedOut, JobOut, Name, TableOptionsIn
from labelwright.imports import services as imports
from labelwright.imports.api import LaterIn, LineProblemOut
from labelwright.projects.access import get_project
from labelwright.web.requests import Request

router = Router(tags=["Name columns"])

_TABLES = "/{int:project_id}/labeling/tables"
_TABLE = _TABLES + "/{int:table_id}"
_DECISION = _TABLE + "/columns/{int:number}/decision"


class TableIn(TableOptionsIn, LaterIn):
    pass


class TableOut(Schema):
    id: int = Field(alias="table.pk")
    name: str = Field(alias="table.name")
    state: Literal["preview", "importing", "ready", "failed", "cancelled"]
    error: str = Field(alias="file.error", description="Why its import failed.")
    rows: int
    file_id: int = Field(alias="file.pk")
    rejected: int = Field(alias="file.rejected", description="The lines that were left out.")
    problems: list[LineProblemOut] = Field(
        alias="file.problems", description="Lines that were left out or need a look, once it is read."
    )
    unlisted: int = Field(alias="file.unlisted", description="How many more problems there are.")
    relation: str = Field(alias="table.key", description="The key of the relation that it becomes.")
    without_model: bool = Field(
        alias="table.without_model", description="No language model could be had, so its names are guesses."
    )


class CandidateOut(Schema):
    name: str = Field(alias="label")
    score: float = Field(description="What all the evidence comes to, from 0 to 1.")
    laa: float | None = Field(
        None, description="Its Label-Attribute Affinity, from 0 to 1, if a source gave one."
    )


class ColumnOut(Schema):
    id: int = Field(alias="column.pk", description="It outlasts a rename, and reading the table again.")
    version: int = Field(description="Send it with a decision, which is refused if the column has changed.")
    number: int
    examples: list[str] = Field(alias="column.examples")
    proposed: str
    confidence: float | None = Field(None, alias="suggestion.confidence")
    early: bool = Field(False, alias="suggestion.early", description="The model has yet to improve the name.")
    candidates: list[CandidateOut] = Field([], alias="suggestion.candidates")
    name: str | None = Field(None, alias="decision.name", description="Null until a person decides.")
    ignored: bool = Field(False, alias="decision.ignored")


class ColumnDecisionIn(Schema):
    name: Name | None = Field(description="Null ignores the column.")
    version: int | None = Field(None, description="The column's, as you last read it.")


class NamesIn(Schema):
    title: Name
    weights: dict[Name, float] = Field(description="Each name's preference. 1 is neutral.", min_length=1)


@router.get(_TABLES, response=list[TableOut])
@paginate
def list_tables(request: Request, project_id: int) -> list[AcceptedTable]:
    return accepted_tables(get_project(request, project_id, "labeling"))


@router.post(_TABLES, response={201: TableOut})
def upload_table(request: Request, project_id: int, file: File[UploadedFile], how: Form[TableIn]) -> Any:
    """Starts the jobs that read the table and name its columns. The same file again gives the same table."""
    project = get_project(request, project_id, "labeling")
    added = imports.add(
        project, request.user, TABLES, file.name or "", file, asdict(how.options()), how.choices()
    )
    return Status(201, get_accepted(request, project_id, added.table_file.table_id))


@router.delete(_TABLE, response={204: None})
def remove_table(request: Request, project_id: int, table_id: int) -> Any:
    """Moves it to the bin."""
    tables.remove(get_table(request, project_id, table_id), request.user)
    return Status(204, None)


@router.get(_TABLE + "/columns", response=list[ColumnOut])
@paginate
def list_columns(request: Request, project_id: int, table_id: int) -> list[Card]:
    return cards_of(get_table(request, project_id, table_id), request.user)


@router.put(_DECISION, response={204: None})
def decide_column(
    request: Request, project_id: int, table_id: int, number: int, data: ColumnDecisionIn
) -> Any:
    column = get_column(request, project_id, table_id, number)
    if data.name:
        decisions.name_column(column, request.user, data.name, data.version)
    else:
        decisions.ignore_column(column, request.user, data.version)
    return Status(204, None)


@router.delete(_DECISION, response={204: None})
def reopen_column(
    request: Request, project_id: int, table_id: int, number: int, version: int | None = None
) -> Any:
    decisions.reopen_column(get_column(request, project_id, table_id, number), request.user, version)
    return Status(204, None)


@router.post(_TABLE + "/approve-confident", response=ApprovedOut)
def approve_confident_names(request: Request, project_id: int, table_id: int) -> dict[str, int]:
    return {"approved": decisions.approve_confident(get_table(request, project_id, table_id), request.user)}


@router.post(_TABLE + "/run", response={202: JobOut})
def name_again(request: Request, project_id: int, table_id: int, about: Name | None = None) -> Any:
    """Decisions stay as they are. `about` says what the table is about, for this run and later ones."""
    table = get_table(request, project_id, table_id)
    return Status(202, describe(table, request.user, about or table.about))


@router.post("/{int:project_id}/labeling/names", response={204: None})
def add_names(request: Request, project_id: int, data: NamesIn) -> Any:
    """Adds candidates of your own, for the next run."""
    project = get_project(request, project_id, "labeling")
    name_lists.add(project, request.user, [name_lists.from_pairs(data.title, data.weights.items())], 1)
    return Status(204, None)
