from functools import partial
from typing import Any

from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import trigger_client_event

from labelwright.errors import LabelwrightError
from labelwright.files.writers import WRITERS
from labelwright.files.writers.sql import table_name
from labelwright.jobs.models import State
from labelwright.projects.access import get_project
from labelwright.projects.models import Project
from labelwright.relations import bundle, catalogue, connections, exports, formats, forms
from labelwright.relations.column_types import TYPE_TITLES
from labelwright.relations.models import Access
from labelwright.relations.relation import Relation
from labelwright.relations.selection import SelectedRows, Selection
from labelwright.values.types import NUMERIC, as_text
from labelwright.web.downloads import file_download
from labelwright.web.requests import Request, go_back, go_to, page_of

_ROWS_A_PAGE = 100
_CELLS_A_PAGE = 10_000
_EXPORTS_A_PAGE = 50
_RECENT_EXPORTS = 5


@require_GET
def index(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    relations = catalogue.of_project(project)
    if len(relations) == 1:
        return redirect("relations:browse", project.pk, relations[0].key)
    tables = [SelectedRows(relation, Selection()) for relation in relations]
    context = {"project": project, "tables": tables, "left_out": any(each.left_out for each in tables)}
    context |= {"writers": WRITERS, "format": formats.last_chosen(request.user)}
    return render(request, "relations/index.html", context)


@require_GET
def browse(request: Request, project_id: int, key: str) -> HttpResponse:
    project = get_project(request, project_id)
    relation = catalogue.find_or_404(project, key)
    file_format = request.GET.get("format") or formats.last_chosen(request.user)
    context: dict[str, Any] = {"project": project, "relation": relation, "format": file_format}
    selection = Selection()
    try:
        selection = forms.read_selection(request.GET)
        context |= _preview(request, SelectedRows(relation, selection), file_format)
    except LabelwrightError as error:
        context["fault"] = str(error)
    if request.htmx:
        return render(request, "relations/preview.html", context)
    context |= _recent(project, key) | {
        "selection": selection,
        "choices": forms.column_choices(relation, selection),
        "writers": WRITERS,
        "connections": connections.granted(project, Access.WRITE),
        "table": request.GET.get("table") or table_name(relation.name),
    }
    return render(request, "relations/browse.html", context)


@require_GET
def download(request: Request, project_id: int, key: str, file_format: str) -> FileResponse:
    """At once, and kept nowhere. It takes the same choices in its URL as the page."""
    relation = catalogue.find_or_404(get_project(request, project_id), key)
    return _download(request, relation, file_format)


@require_http_methods(["GET", "POST"])
def download_chosen(request: Request, project_id: int, key: str) -> FileResponse:
    relation = catalogue.find_or_404(get_project(request, project_id), key)
    return _download(request, relation, _posted_format(request) or formats.last_chosen(request.user))


@require_http_methods(["GET", "POST"])
def download_all(request: Request, project_id: int) -> FileResponse:
    project = get_project(request, project_id)
    relations, file_format = catalogue.of_project(project), _posted_format(request) or "csv"
    write = partial(bundle.write_zip, relations=relations, file_format=file_format)
    return file_download(project.name, "zip", "application/zip", write)


@require_POST
def start(request: Request, project_id: int, key: str) -> HttpResponse:
    project = get_project(request, project_id)
    selected = SelectedRows(catalogue.find_or_404(project, key), forms.read_selection(request.POST))
    export = exports.start(project, request.user, selected, forms.read_destination(request.POST))
    formats.remember(request.user, export.format)
    if not request.htmx:
        return go_to(request, reverse("relations:exports", args=[project.pk]))
    return _changed({"started": export.pk})


@require_GET
def list_exports(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    if request.htmx and (key := request.GET.get("relation")):
        return render(request, "relations/recent.html", {"project": project, **_recent(project, key)})
    page = page_of(request, exports.exports_of(project), _EXPORTS_A_PAGE)
    return render(request, "relations/exports.html", {"project": project, "page": page})


@require_GET
def export_file(request: Request, project_id: int, export_id: int) -> FileResponse:
    return exports.download(get_object_or_404(get_project(request, project_id).exports, pk=export_id))


@require_POST
def remove_export(request: Request, project_id: int, export_id: int) -> HttpResponse:
    exports.remove(get_object_or_404(get_project(request, project_id).exports, pk=export_id), request.user)
    return _changed({}) if request.htmx else go_back(request)


def _posted_format(request: Request) -> str:
    file_format = request.POST.get("format", "")
    if file_format and file_format not in WRITERS:
        raise LabelwrightError(_("The format must be one of %s.") % ", ".join(WRITERS))
    formats.remember(request.user, file_format)
    return file_format


def _download(request: Request, relation: Relation, file_format: str) -> FileResponse:
    if file_format not in WRITERS:
        raise Http404
    writer, selected = WRITERS[file_format], SelectedRows(relation, forms.read_selection(request.GET))
    selected.check_exportable()
    write = partial(selected.write, file_format=file_format)
    return file_download(relation.name, writer.extension, writer.media_type, write)


def _changed(detail: dict[str, Any]) -> HttpResponse:
    return trigger_client_event(HttpResponse(status=204), "exports-changed", {**detail, "target": "body"})


def _preview(request: Request, selected: SelectedRows, file_format: str) -> dict[str, Any]:
    size = min(_ROWS_A_PAGE, max(_CELLS_A_PAGE // max(len(selected.columns), 1), 10))
    page = page_of(request, range(selected.count), size)
    first = (page.number - 1) * size
    numeric = [column.type in NUMERIC for column in selected.columns]
    rows = [
        (row.origin, list(zip(numeric, map(as_text, selected.values(row, file_format)), strict=True)))
        for row in selected.rows(first, first + size)
    ]
    heads = [(column.name, TYPE_TITLES[column.type], column.type in NUMERIC) for column in selected.columns]
    return {"selected": selected, "page": page, "heads": heads, "rows": rows}


def _recent(project: Project, key: str) -> dict[str, Any]:
    own = exports.exports_of(project).filter(relation=key)
    # Jobs are read first: an export that ends meanwhile is then either finished below, or still watched.
    unfinished = [(export, export.job) for export in own.filter(finished_at=None)[:_RECENT_EXPORTS]]
    return {
        "unfinished": [(export, job) for export, job in unfinished if job and job.state != State.DONE],
        "finished": own.exclude(finished_at=None).order_by("-finished_at")[:_RECENT_EXPORTS],
    }
