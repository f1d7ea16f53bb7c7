"""Downloading what the page shows, and the exports that are kept."""

from dataclasses import replace
from functools import partial
from typing import Any

from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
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
from labelwright.relations import bundle, catalogue, columns, connections, exports, formats
from labelwright.relations.address import Address, read_selection
from labelwright.relations.forms import DestinationForm
from labelwright.relations.models import Access
from labelwright.relations.relation import FLAGS, Column, Relation
from labelwright.relations.selected import SelectedRows, check_exportable
from labelwright.relations.selection import Selection
from labelwright.relations.views.grid import Grid
from labelwright.relations.views.lookup import get_relation, get_table
from labelwright.web.downloads import file_download
from labelwright.web.forms import cleaned
from labelwright.web.requests import Request, go_back, go_to, page_of

_EXPORTS_A_PAGE = 50
_RECENT_EXPORTS = 5


@require_GET
def choose(request: Request, project_id: int, key: str) -> HttpResponse:
    relation = get_relation(request, project_id, key)
    address = Address.read(relation, request.GET)
    grid = Grid(get_table(request, relation), address)
    shown = grid.selected.chosen
    flagged = sum(grid.query.flags.get(each.id, 0) for each in shown)
    context = _recent(relation.project, key) | {
        "project": relation.project,
        "relation": relation,
        "address": address,
        "grid": grid,
        "flagged": 0 if any(each.id == FLAGS for each in shown) else flagged,
        "trace": _missing_trace(relation, grid.selected.selection),
        "format": formats.last_chosen(request.user),
        "writers": WRITERS,
        "connections": connections.granted(relation.project, Access.WRITE),
        "table": table_name(relation.name),
        "others": relation.other_downloads(address.query),
        "saved_address": Address(relation, grid.selected.selection).download_url(_file_format(request)),
    }
    return render(request, "relations/download.html", context)


@require_POST
def start(request: Request, project_id: int, key: str) -> HttpResponse:
    relation = get_relation(request, project_id, key)
    available = columns.all_columns(relation)
    selection = Address.read(relation, request.POST).shown(available)
    destination = exports.Destination(**cleaned(DestinationForm(request.POST)))
    # A table that rows are added to has only the columns that it has.
    is_append = destination.append and destination.format not in WRITERS
    if request.POST.get("trace") and not is_append and (trace := _missing_trace(relation, selection)):
        selection = replace(selection, columns=[*(selection.columns or ()), (trace.reference, "")])
    if request.POST.get("flags") and selection.columns and available[-1].id == FLAGS:
        selection = replace(selection, columns=[*selection.columns, (available[-1].reference, "")])
    export = exports.start(relation, request.user, selection, destination)
    formats.remember(request.user, export.format)
    if not request.htmx:
        return go_to(request, reverse("relations:exports", args=[project_id]))
    return _changed({"started": export.pk})


@require_GET
def download(request: Request, project_id: int, key: str, file_format: str) -> FileResponse:
    """At once, and kept nowhere. Unless its address says otherwise: approved rows, and every column."""
    relation = get_relation(request, project_id, key)
    if file_format not in WRITERS:
        raise Http404
    check_exportable(relation.columns())
    writer, selected = WRITERS[file_format], SelectedRows.of(relation, read_selection(request.GET))
    write = partial(selected.write, file_format=file_format)
    response = file_download(relation.name, writer.extension, writer.media_type, write)
    response["Labelwright-Rows-Missing"] = relation.count_missing() + selected.left_out
    return response


@require_http_methods(["GET", "POST"])
def download_all(request: Request, project_id: int) -> FileResponse:
    project, file_format = get_project(request, project_id), request.POST.get("format", "")
    if file_format and file_format not in WRITERS:
        raise LabelwrightError(_("The format must be one of %s.") % ", ".join(WRITERS))
    formats.remember(request.user, file_format)
    write = partial(
        bundle.write_zip, relations=catalogue.of_project(project), file_format=file_format or "csv"
    )
    return file_download(project.name, "zip", "application/zip", write)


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


def _file_format(request: Request) -> str:
    last = formats.last_chosen(request.user)
    return last if last in WRITERS else "csv"


def _changed(detail: dict[str, Any]) -> HttpResponse:
    return trigger_client_event(HttpResponse(status=204), "exports-changed", {**detail, "target": "body"})


def _recent(project: Project, key: str) -> dict[str, Any]:
    own = exports.exports_of(project).filter(relation=key)
    # Jobs are read first: an export that ends meanwhile is then either finished below, or still watched.
    unfinished = [(export, export.job) for export in own.filter(finished_at=None)[:_RECENT_EXPORTS]]
    return {
        "unfinished": [(export, job) for export, job in unfinished if job and job.state != State.DONE],
        "finished": own.exclude(finished_at=None).order_by("-finished_at")[:_RECENT_EXPORTS],
    }


def _missing_trace(relation: Relation, selection: Selection) -> Column | None:
    """The column by which a row is traced to its source, unless it is among those chosen."""
    chosen = {reference for reference, _name in selection.columns or ()}
    wanted = (each for each in relation.columns() if each.id == relation.traced_by)
    return next((each for each in wanted if chosen and each.reference not in chosen), None)
