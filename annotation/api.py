"""Tagging ads through the JSON API."""

from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, Status
from ninja.errors import HttpError
from ninja.files import UploadedFile
from ninja.pagination import paginate
from pydantic import StringConstraints

from annotation.models import Attribute, Corpus, Report, State
from annotation.selectors import payloads, reports, schema, words
from annotation.selectors.corpus import get_corpus
from annotation.services import attributes, jobs, saving
from annotation.services.files import ADS
from annotation.services.picks import hand
from labelwright.api.schemas import Constraints, JobOut, Name, TableOptionsIn, Text
from labelwright.errors import LabelwrightError
from labelwright.files.errors import Problem
from labelwright.imports import models as imported
from labelwright.imports import presence
from labelwright.imports import services as imports
from labelwright.imports.api import LaterIn
from labelwright.imports.selectors import files_of
from labelwright.jobs.models import Job
from labelwright.projects.models import Role
from labelwright.values.types import ColumnType
from labelwright.web.requests import Request

router = Router(tags=["Tag ads"])

_ROOT = "/{int:project_id}/annotation"


class AdOptionsIn(TableOptionsIn, LaterIn):
    """How to read a file of ads. What is left empty is guessed."""

    format: Literal["", "lines", "paragraphs", "table", "json", "conll", "zip"] = ""
    column: Text = Field("", description="The column or JSON key that holds the text.")
    offsets: Literal["", "code-points", "utf-16"] = ""
    random: bool = Field(False, description="The file's tagged ads were drawn at random from the corpus.")


class AdFileOut(Schema):
    id: int
    name: str
    state: Literal["preview", "waiting", "done", "failed", "removed"]
    error: str
    kept: int = Field(alias="added")
    known: int = Field(description="Ads that the project had already.")
    rejected: int
    tagged: int = Field(0, alias="details.tagged")
    flagged: int = Field(0, alias="details.flagged")
    duplicates: int = Field(0, alias="details.duplicates")
    problems: list[str]

    @staticmethod
    def resolve_state(file: imported.File) -> str:
        return {"importing": "waiting", "present": "done", "cancelled": "failed"}.get(file.state, file.state)

    @staticmethod
    def resolve_error(file: imported.File) -> str:
        return "The import was cancelled." if file.state == imported.State.CANCELLED else file.error

    @staticmethod
    def resolve_problems(file: imported.File) -> list[str]:
        problems = [*(str(Problem(**each)) for each in file.problems), *file.details.get("remarks", [])]
        return [*problems, f"{file.unlisted} more problems are not listed."] if file.unlisted else problems


class AttributeIn(Schema):
    name: Annotated[Name, StringConstraints(max_length=100)]
    type: ColumnType = ColumnType.TEXT
    constraints: Constraints = Field(default_factory=lambda: Constraints.model_validate({}))
    guideline: Annotated[Text, StringConstraints(max_length=2000)] = ""
    values: list[Text] = Field([], description="Some that it is known to have. They pre-tag ads.")
    words: list[Text] = Field([], description="Its metadata words. They pre-tag ads.")
    field: Text = Field("", description="The one of the ads' own fields that gives it too.")


class AttributeOut(AttributeIn):
    id: int


class SpanIn(Schema):
    start: int = Field(description="In code points.")
    end: int
    attribute: Name
    meta: bool = False


class SpanOut(SpanIn):
    suggested: bool
    confidence: float | None


class AdOut(Schema):
    id: int
    number: int
    text: str
    state: State
    note: str
    spans: list[SpanOut]
    unchecked: list[str] = Field(description="The attributes that nobody has looked for in a tagged ad.")
    revision: int


class TagsIn(Schema):
    spans: list[SpanIn] = Field([], description="A flag or a skip with none leaves the tags as they are.")
    state: Literal["tagged", "empty", "skipped", "flagged"] = "tagged"
    unchecked: list[Name] = Field([], description="The attributes that you did not look for.")
    note: Annotated[Text, StringConstraints(max_length=2000)] = ""
    revision: int = Field(0, description="As it came with the ad. If the ad has been saved since, 409.")


class Interval(Schema):
    """A figure from 0 to 1, with its 95% interval."""

    value: float
    low: float
    high: float


class CurvePoint(Interval):
    tagged: int


class AttributeScores(Schema):
    name: str
    precision: float | None
    recall: float | None
    f1: float | None
    spans: int
    ads: int
    ads_to_tell: int | None = Field(None, description="More tagged ads, before `f1` can be trusted.")
    gain: float | None = Field(None, description="What twenty more tagged ads would likely add to `f1`.")


class WordIn(Schema):
    attribute: Name
    words: Annotated[Name, StringConstraints(max_length=200)]
    accept: bool


class WordOut(Schema):
    attribute: str = Field(alias="attribute.name")
    words: str
    count: int = Field(alias="times")
    source: Literal["tagged", "listed", "model"] = Field(description="`model`: found in untagged ads.")


class TaggingQualityOut(Schema):
    model: str
    up_to_date: bool
    tagged: int
    scored: int = Field(description="The tagged ads behind `f1`, `accuracy` and `curve`.")
    unbiased: bool = Field(description="The scored ads were drawn at random.")
    f1: Interval
    accuracy: Interval
    curve: list[CurvePoint] = Field(description="F1 by the number of tagged ads.")
    attributes: list[AttributeScores]


@router.get(_ROOT + "/files", response=list[AdFileOut])
@paginate
def list_ad_files(request: Request, project_id: int) -> QuerySet[imported.File]:
    return files_of(get_corpus(request, project_id).project).order_by("pk")


@router.post(_ROOT + "/files", response={201: AdFileOut})
def upload_ads(request: Request, project_id: int, file: File[UploadedFile], how: Form[AdOptionsIn]) -> Any:
    """Starts the import. Once it is done, the list of files says what it brought, or why it failed."""
    project = get_corpus(request, project_id).project
    options = how.model_dump(exclude=set(LaterIn.model_fields))
    return Status(201, imports.add(project, request.user, ADS, file.name or "", file, options, how.choices()))


@router.delete(_ROOT + "/files/{int:file_id}", response={204: None})
def remove_ad_file(request: Request, project_id: int, file_id: int) -> Any:
    """Moves it to the bin."""
    project = get_corpus(request, project_id).project
    presence.remove(get_object_or_404(files_of(project), pk=file_id), request.user)
    return Status(204, None)


@router.get(_ROOT + "/attributes", response=list[AttributeOut])
@paginate
def list_attributes(request: Request, project_id: int) -> list[Attribute]:
    return schema.Schema(get_corpus(request, project_id, Role.ANNOTATOR)).attributes


@router.post(_ROOT + "/attributes", response={201: AttributeOut})
def add_attribute(request: Request, project_id: int, data: AttributeIn) -> Any:
    return Status(
        201, attributes.add(get_corpus(request, project_id), request.user, **data.model_dump(mode="json"))
    )


@router.post(_ROOT + "/next", response={200: AdOut, 204: None})
def next_ad(request: Request, project_id: int) -> Any:
    """Your next ad, with the model's suggestions. It stays the same until you save it. 204: none is left."""
    corpus = get_corpus(request, project_id, Role.ANNOTATOR)
    picks = hand(corpus, request.user)
    return (
        _ad_out(corpus, payloads.one_ad(corpus, request.user, picks[0].ad_id)) if picks else Status(204, None)
    )


@router.get(_ROOT + "/ads/{int:ad_id}", response=AdOut)
def get_ad(request: Request, project_id: int, ad_id: int) -> Any:
    """An annotator gets their own tags; an analyst, those that count."""
    corpus = get_corpus(request, project_id, Role.ANNOTATOR)
    return _ad_out(corpus, payloads.one_ad(corpus, request.user, get_object_or_404(corpus.ads, pk=ad_id).pk))


@router.put(_ROOT + "/ads/{int:ad_id}/tags", response=AdOut)
def save_tags(request: Request, project_id: int, ad_id: int, data: TagsIn) -> Any:
    corpus = get_corpus(request, project_id, Role.ANNOTATOR)
    overrules = payloads.one_ad(corpus, request.user, get_object_or_404(corpus.ads, pk=ad_id).pk)["overrules"]
    known, spans = schema.Schema(corpus), []
    for span in data.spans:
        spans.append([span.start, span.end, _named(known, span.attribute).pk, span.meta])
    checked = set(known.attributes) - {_named(known, name) for name in data.unchecked}
    # Spans that are sent are all that the ad has. A flag or a skip with none changes no tag.
    own, revision = sorted(spans) or None, saving.new_revision()
    decision = saving.Decision(
        data.state,
        own,
        data.note,
        data.revision,
        revision,
        overrules,
        suggestions=[] if spans else None,
        checked=[each.pk for each in checked],
    )
    try:
        saving.save(corpus, request.user, ad_id, decision)
    except saving.Conflict as error:
        raise HttpError(409, str(error)) from error
    return _ad_out(corpus, payloads.one_ad(corpus, request.user, ad_id))


@router.post(_ROOT + "/extract", response={202: JobOut})
def extract_the_rest(request: Request, project_id: int) -> Status[Job]:
    """The rows are then in the relation `ads`."""
    return Status(202, jobs.extract(get_corpus(request, project_id), request.user))


@router.post(_ROOT + "/quality", response={202: JobOut})
def measure_tagging_quality(request: Request, project_id: int) -> Status[Job]:
    return Status(202, jobs.measure(get_corpus(request, project_id), request.user))


@router.get(_ROOT + "/quality", response=TaggingQualityOut)
def get_tagging_quality(request: Request, project_id: int) -> dict[str, Any]:
    """The latest estimate, its learning curve, and each attribute's scores. 404 until there is one."""
    corpus = get_corpus(request, project_id)
    report = get_object_or_404(Report, corpus=corpus)
    scores = reports.findings(report, schema.Schema(corpus))["scores"]
    return {
        **report.details,
        **report.details["estimate"],
        "up_to_date": report.at_change == corpus.changes,
        "scored": report.details["estimate"]["ads"],
        "attributes": [each | {"name": each["attribute"].name} for each in scores],
    }


@router.get(_ROOT + "/words", response=list[WordOut])
@paginate
def list_metadata_words(request: Request, project_id: int) -> list[words.Word]:
    """The model's are those of the latest measurement of quality."""
    corpus = get_corpus(request, project_id)
    return words.up_to_date(corpus, schema.Schema(corpus))


@router.put(_ROOT + "/words", response={204: None})
def rule_on_metadata_word(request: Request, project_id: int, data: WordIn) -> Any:
    corpus = get_corpus(request, project_id)
    attribute = _named(schema.Schema(corpus), data.attribute)
    attributes.rule_on_word(corpus, request.user, attribute, data.words, accept=data.accept)
    return Status(204, None)


def _named(known: schema.Schema, name: str) -> Attribute:
    if attribute := known.named(name):
        return attribute
    raise LabelwrightError(f"There is no attribute named “{name}”. Add it first.")


def _ad_out(corpus: Corpus, ad: dict[str, Any]) -> dict[str, Any]:
    known = schema.Schema(corpus).known
    spans = [
        {
            "confidence": None,
            **span,
            "attribute": known[span["attribute"]].name,
            "suggested": "confidence" in span,
        }
        for span in ad["spans"]
    ]
    return ad | {"spans": spans}
