"""Mapping records through the JSON API."""

from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Field, File, Form, Router, Schema, Status
from ninja.files import UploadedFile
from ninja.pagination import paginate

from extraction.engine import CONFIDENT, DEFAULT_MODEL, MODELS
from extraction.engine.reshaping.learning import constant
from extraction.engine.reshaping.rules import as_json
from extraction.models import Column, Report, Target
from extraction.selectors import sites
from extraction.selectors.reshaping import Reshaper
from extraction.selectors.review import Review
from extraction.services import approvals, decisions, files, jobs, reshapes, targets
from extraction.views.lookup import get_status
from labelwright.api.schemas import ApprovedOut, Constraints, JobOut, Name, Text
from labelwright.errors import LabelwrightError
from labelwright.files import schemas
from labelwright.files.errors import Problem
from labelwright.imports import models as imported
from labelwright.imports import presence
from labelwright.imports import services as imports
from labelwright.imports.api import LaterIn
from labelwright.jobs import queue
from labelwright.projects.access import get_project
from labelwright.values.types import ColumnType
from labelwright.web.requests import Request

router = Router(tags=["Map records"])

_APP = "/{int:project_id}/extraction"
_SITE = _APP + "/sites/{int:site_id}"
_STATES = {"importing": "waiting", "present": "done", "failed": "failed", "cancelled": "failed"}


class TargetColumn(Schema):
    id: int | None = Field(None, description="Keep it to rename a column. Without it, the name tells which.")
    name: Name
    type: ColumnType = ColumnType.TEXT
    required: bool = False
    repeats: bool | None = Field(None, description="Null lets the model tell.")
    key: bool = False
    constraints: Constraints | None = Field(None, description="Left out, a column keeps those that it has.")


class TargetTable(Schema):
    name: Name
    model: Literal[MODELS] = DEFAULT_MODEL  # type: ignore[valid-type]
    columns: list[TargetColumn]


class ReadingIn(Schema):
    """Each is guessed if it is left out. Where a guess would be unsafe, the answer is 422 and names it."""

    encoding: Text = ""
    separator: Text = ""
    sheet: Text = ""
    start_line: int | None = Field(None, ge=1)
    totals: Literal["", "skip", "keep"] = ""


class TargetFileIn(ReadingIn):
    table: Text = Field("", description="Which one, if the file holds several.")


class SourceIn(ReadingIn, LaterIn):
    labelled: bool = Field(False, description="Labelled records teach the model, and do not become rows.")
    source: Text = Field(
        "", max_length=200, description="The site of records that name none. By default a new one."
    )
    selector: Text = Field("", max_length=500, description="For a page: the CSS selector of a record.")
    first_row: Literal["", "header", "data"] = ""
    decimal: Literal["", ".", ","] = Field(
        "", description="The decimal mark, where the values do not show it."
    )
    date_order: Literal["", "dmy", "mdy"] = ""


class SourceOut(Schema):
    id: int
    name: str
    kind: Literal["records", "labelled", "rows"]
    state: Literal["waiting", "done", "failed"]
    error: str
    selector: str
    kept: int
    known: int = Field(description="Records that their site had already.")
    rejected: int
    problems: list[str]

    @staticmethod
    def resolve_state(file: imported.File) -> str:
        return _STATES[file.state]

    @staticmethod
    def resolve_error(file: imported.File) -> str:
        return _("Cancelled: nothing was imported") if file.state == imported.State.CANCELLED else file.error

    @staticmethod
    def resolve_selector(file: imported.File) -> str:
        return str(file.details.get("selector", ""))

    @staticmethod
    def resolve_kept(file: imported.File) -> int:
        return file.added if file.state == imported.State.PRESENT else 0

    @staticmethod
    def resolve_problems(file: imported.File) -> list[str]:
        found = [str(Problem(each["line"], each["message"])) for each in file.problems]
        more = [_("And %d more.") % file.unlisted] if file.unlisted else []
        return [*found, *more, *files.notes(file)]


class SiteOut(Schema):
    id: int = Field(alias="site.id")
    name: str = Field(alias="site.name")
    records: int = Field(alias="size")
    open_records: int = Field(alias="pending_size", description="Those that wait for approval.")
    has_proposal: bool = Field(alias="is_suggested")
    confidence: float = Field(description="That of its weakest field.")
    layout_changes: list[str] = Field(alias="changes")


class SiteRuleIn(Schema):
    constant: Text = Field("", max_length=1000)
    examples: dict[Annotated[int, Field(gt=0, lt=2**63)], Annotated[Text, Field(max_length=1000)]] = Field(
        {}, max_length=100, description="What the cell should be, by the id of its row in the table."
    )


class SiteRuleOut(Schema):
    column: str
    rule: str = Field(description="In words.")


class SiteFieldOut(Schema):
    id: int
    name: str
    examples: list[str]
    share: float = Field(description="Of the records that have it.")
    column: str | None
    confidence: float
    decided: bool = Field(description="False while the column is only the model's suggestion.")
    runner_up: str | None


class SiteFieldIn(Schema):
    column: Name | None = Field(description="Null leaves the field out.")


class ConfidenceIn(Schema):
    min_confidence: float = Field(CONFIDENT, ge=0, le=1)


class SiteApprovalOut(Schema):
    rows: int = Field(description="Those that it added to the table: 0 if the site was approved already.")


class ColumnQualityOut(Schema):
    name: str
    precision: float | None
    recall: float | None
    f1: float | None
    support: int = Field(description="The elements that belong to it.")


class SiteQualityOut(Schema):
    name: str
    records: int
    accuracy: float | None = Field(description="The share of its elements that were right.")
    whole_record: float = Field(description="The share of its records with every element right.")


class ConfidentElementsOut(Schema):
    count: int
    right: int


class MappingQualityOut(Schema):
    """Shares run from 0 to 1, and are null where there is nothing to divide by."""

    model: str
    up_to_date: bool
    records: int
    macro_f1: float | None
    accuracy: float | None
    whole_record: float
    confident: ConfidentElementsOut = Field(description="Those suggested with a confidence above 0.9.")
    columns: list[ColumnQualityOut]
    sites: list[SiteQualityOut]


def _target(request: Request, project_id: int) -> Target:
    project = get_project(request, project_id, "extraction")
    if target := Target.objects.filter(project=project).first():
        return target
    raise LabelwrightError(_("This project has no target yet. Set one first."))


@router.get(_APP + "/target", response=TargetTable)
def get_target(request: Request, project_id: int) -> Any:
    """404 until one is set."""
    return targets.snapshot(get_object_or_404(Target, project=get_project(request, project_id, "extraction")))


@router.put(_APP + "/target", response=TargetTable)
def set_target(request: Request, project_id: int, data: TargetTable) -> Any:
    """Sets the target, or edits it. Columns that are not listed are removed."""
    project = get_project(request, project_id, "extraction")
    if target := Target.objects.filter(project=project).first():
        kept: dict[int | None, Any] = dict(target.all_columns.values_list("id", "constraints"))
        ids = targets.ids_of(target, [(column.id, column.name) for column in data.columns])
        listed = [(own, _column(c, kept.get(own, {}))) for own, c in zip(ids, data.columns, strict=True)]
        targets.edit(target, request.user, data.name, data.model, listed)
    else:
        columns = [_column(column, {}) for column in data.columns]
        target = targets.create(project, request.user, data.name, columns, data.model)
    return targets.snapshot(target)


def _column(given: TargetColumn, kept: dict[str, Any]) -> schemas.Column:
    constraints = kept if given.constraints is None else given.constraints.model_dump()
    return schemas.Column(
        given.name, given.type, given.required, given.key, repeats=given.repeats, **constraints
    )


@router.post(_APP + "/target", response={201: TargetTable})
def upload_target(
    request: Request, project_id: int, file: File[UploadedFile], which: Form[TargetFileIn]
) -> Any:
    """From a table with a header, a CREATE TABLE or a Table Schema."""
    project = get_project(request, project_id, "extraction")
    options = which.model_dump(exclude={"table"})
    stored = imports.upload(project, request.user, files.ROWS, file.name or "", file, options)
    with targets.discarding_if_refused(stored, request.user):
        found = targets.read_file(stored, which.table)
        target = targets.create_from_file(stored, request.user, found, has_rows=bool(found.rows))
    return Status(201, targets.snapshot(target))


@router.get(_APP + "/sources", response=list[SourceOut])
@paginate
def list_sources(request: Request, project_id: int) -> QuerySet[imported.File]:
    return _target(request, project_id).project.files.filter(state__in=_STATES).order_by("id")


@router.post(_APP + "/sources", response={201: SourceOut})
def upload_source(request: Request, project_id: int, file: File[UploadedFile], how: Form[SourceIn]) -> Any:
    """Starts the jobs that read the records and suggest a mapping for each site."""
    project, options = (
        _target(request, project_id).project,
        how.model_dump(exclude={"labelled", *LaterIn.model_fields}),
    )
    kind = files.LABELLED if how.labelled else files.RECORDS
    return Status(
        201, imports.add(project, request.user, kind, file.name or "", file, options, how.choices())
    )


@router.delete(_APP + "/sources/{int:source_id}", response={204: None})
def remove_source(request: Request, project_id: int, source_id: int) -> Any:
    """Moves it to the bin. One that was never imported is deleted."""
    file = get_object_or_404(_target(request, project_id).project.files, pk=source_id)
    if file.state in {imported.State.PRESENT, imported.State.REMOVED}:
        presence.remove(file, request.user)
    else:
        imports.discard(file, request.user)
    return Status(204, None)


@router.get(_APP + "/sites", response=list[SiteOut])
@paginate
def list_sites(request: Request, project_id: int) -> list[sites.SiteStatus]:
    return sites.of_sites(_target(request, project_id))


@router.get(_SITE + "/fields", response=list[SiteFieldOut])
@paginate
def list_site_fields(request: Request, project_id: int, site_id: int) -> list[dict[str, Any]]:
    """Doubtful ones first."""
    target = _target(request, project_id)
    review = Review(target, get_status(target, site_id))
    names: dict[int | None, str] = {column.pk: column.name for column in review.columns}
    return [
        {
            "id": field.slot,
            "name": field.name,
            "examples": field.samples,
            "share": field.share,
            "column": names.get(field.column_id),
            "confidence": field.chance,
            "decided": bool(field.decided_by),
            "runner_up": field.runner_up and field.runner_up.name,
        }
        for field in review.fields
    ]


@router.put(_SITE + "/fields/{int:field_id}", response={204: None})
def change_site_field(
    request: Request, project_id: int, site_id: int, field_id: int, data: SiteFieldIn
) -> Any:
    target = _target(request, project_id)
    review = Review(target, get_status(target, site_id))
    field = review.field(field_id)
    if field is None:
        raise Http404
    column = targets.columns_named(target, [data.column])[0] if data.column else None
    decisions.choose(target, request.user, review.site, field.slot, column, field.own_title)
    return Status(204, None)


@router.get(_SITE + "/rules", response=list[SiteRuleOut])
@paginate
def list_site_rules(request: Request, project_id: int, site_id: int) -> list[dict[str, Any]]:
    target = _target(request, project_id)
    found = Review(target, get_status(target, site_id)).reshapes
    return [{"column": column.name, "rule": words} for column, words in found]


@router.put(_SITE + "/rules/{int:column_id}", response=SiteRuleOut)
def set_site_rule(request: Request, project_id: int, site_id: int, column_id: int, data: SiteRuleIn) -> Any:
    """Gives the site a constant, or the simplest rule that gives the examples."""
    target = _target(request, project_id)
    status, column = get_status(target, site_id), _column_of(target, column_id)
    reshaper = Reshaper(target, status, column, data.examples)
    if bool(data.constant.strip()) == bool(reshaper.typed):
        raise LabelwrightError(_("Give a constant or examples, and not both."))
    rule = reshaper.fitting[0] if reshaper.typed else constant(column.plain(), data.constant.strip())
    reshapes.set_rule(target, request.user, status.site, column, as_json(rule))
    return {"column": column.name, "rule": reshaper.in_words(rule)}


@router.delete(_SITE + "/rules/{int:column_id}", response={204: None})
def remove_site_rule(request: Request, project_id: int, site_id: int, column_id: int) -> Any:
    target = _target(request, project_id)
    reshapes.set_rule(
        target, request.user, get_status(target, site_id).site, _column_of(target, column_id), None
    )
    return Status(204, None)


def _column_of(target: Target, column_id: int) -> Column:
    return get_object_or_404(target.all_columns, pk=column_id, removed=False)


@router.put(_SITE + "/approval", response=SiteApprovalOut)
def approve_site(request: Request, project_id: int, site_id: int) -> dict[str, int]:
    """Approves its fields as they stand."""
    target = _target(request, project_id)
    status = get_status(target, site_id)
    last_set = status.shown[-1].pk
    return {"rows": approvals.approve(target, request.user, status.site, status.mapping(), last_set)}


@router.delete(_SITE + "/approval", response={204: None})
def reopen_site(request: Request, project_id: int, site_id: int) -> Any:
    target = _target(request, project_id)
    approvals.reopen(target, request.user, get_status(target, site_id).site)
    return Status(204, None)


@router.post(_APP + "/approve-confident", response=ApprovedOut)
def approve_confident_sites(
    request: Request, project_id: int, data: ConfidenceIn | None = None
) -> dict[str, int]:
    target, least = _target(request, project_id), data.min_confidence if data else CONFIDENT
    site_ids = set(target.sites.values_list("id", flat=True))
    return {"approved": len(approvals.approve_confident(target, request.user, least, site_ids))}


@router.post(_APP + "/quality", response={202: JobOut})
def measure_mapping_quality(request: Request, project_id: int) -> Any:
    return Status(202, queue.start(_target(request, project_id).project, request.user, jobs.MEASURE))


@router.get(_APP + "/quality", response=MappingQualityOut)
def get_mapping_quality(request: Request, project_id: int) -> dict[str, Any]:
    """The last measurement, leaving one site out at a time; 404 before the first."""
    target = _target(request, project_id)
    report = get_object_or_404(Report, target=target)
    return {
        "model": report.model,
        "up_to_date": report.training_version == target.training_version,
        **report.figures,
    }
