"""The list of tables, and each one's upload and preview."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from labeling import workflow
from labeling.models import Table
from labeling.selectors.lookup import get_table
from labeling.selectors.setup import privacy_warnings
from labeling.selectors.tables import latest_jobs, next_unfinished, tables_of, with_counts
from labeling.services import tables
from labelwright.projects.access import get_project
from labelwright.projects.models import Project
from labelwright.web.requests import Request, go_to
from labelwright.web.table_options import TableOptionsForm
from labelwright.web.uploading import take_files

_PREVIEW_COLUMNS = 40


@require_GET
def index(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    jobs = latest_jobs(project)
    context = {
        "project": project,
        "tables": [(table, jobs.get(table.key)) for table in with_counts(tables_of(project))],
        "busy": any(job.is_active for job in jobs.values()),
        "next_table": next_unfinished(project),
    }
    return render(request, "labeling/tables.html" + ("#list" if request.htmx else ""), context)


@require_POST
def upload(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    added = take_files(request, partial(tables.add_table, project, request.user), _("Pasted table"))
    return redirect("labeling:preview" if added else "labeling:tables", project.pk)


@require_POST
def add_samples(request: Request, project_id: int) -> HttpResponse:
    return redirect(workflow.load_sample(get_project(request, project_id, "labeling"), request.user))


def _in_preview(project: Project) -> list[Table]:
    return list(tables_of(project).filter(stage=Table.Stage.PREVIEW).select_related("upload"))


def _preview_context(table: Table) -> dict[str, Any]:
    preview = tables.preview(table)
    width = min(preview.reading.width, _PREVIEW_COLUMNS) if preview.reading else 0
    return {
        "table": table,
        "preview": preview,
        "numbers": range(1, width + 1),
        "header": ((preview.reading and preview.reading.header) or [])[:width],
        "rows": [(row.line, row.padded(width)[:width]) for row in preview.rows],
        "form": TableOptionsForm(
            table=preview.reading, options=table.reading_options, auto_id=f"{table.key}-%s"
        ),
    }


@require_GET
def preview(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    previews = [_preview_context(table) for table in _in_preview(project)]
    if not previews:
        return redirect(project)
    previews.sort(key=lambda item: not item["preview"].needs_a_look)
    context = {
        "project": project,
        "previews": previews,
        "doubtful": sum(item["preview"].needs_a_look for item in previews),
        "warnings": privacy_warnings(project),
    }
    return render(request, "labeling/preview.html", context)


@require_POST
def set_options(request: Request, project_id: int, table_id: int) -> HttpResponse:
    table = get_table(request, project_id, table_id)
    tables.set_options(table, TableOptionsForm(request.POST).options())
    return render(request, "labeling/preview.html#table", {"item": _preview_context(table)})


@require_POST
def accept(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    accepted = []
    for table in _in_preview(project):
        preview = tables.preview(table)
        if preview.reading is None or preview.error:
            messages.error(request, f"{table.upload.name}: {preview.error}")
            continue
        tables.accept(table, request.user, preview.reading)
        accepted.append(table)
    return redirect(accepted[0]) if accepted else redirect("labeling:preview", project.pk)


@require_POST
def read_again(request: Request, project_id: int, table_id: int) -> HttpResponse:
    return redirect(tables.copy_for_preview(get_table(request, project_id, table_id)))


@require_POST
def remove(request: Request, project_id: int, table_id: int) -> HttpResponse:
    table = get_table(request, project_id, table_id)
    tables.remove(table, request.user)
    messages.success(request, _("“%s” is in the bin, under History.") % table.name)
    back = "labeling:preview" if table.stage == Table.Stage.PREVIEW else "labeling:tables"
    return go_to(request, reverse(back, args=[project_id]))
