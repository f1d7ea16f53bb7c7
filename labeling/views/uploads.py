"""The list of tables, and each one's upload and preview."""

import io
from typing import IO, Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from labeling import tables
from labeling.models import Table
from labeling.views.lookup import get_table
from labelwright.errors import LabelwrightError
from labelwright.files.errors import UnreadableFile
from labelwright.jobs.models import ACTIVE_STATES
from labelwright.projects.access import get_project
from labelwright.projects.forms import TableOptionsForm
from labelwright.projects.models import Project
from labelwright.web.requests import Request, go_to

_PREVIEW_COLUMNS = 40


@require_GET
def index(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    context = {
        "project": project,
        "tables": tables.with_counts(tables.tables_of(project)),
        "busy": set(project.jobs.filter(state__in=ACTIVE_STATES).values_list("subject", flat=True)),
    }
    return render(request, "labeling/tables.html" + ("#list" if request.htmx else ""), context)


@require_POST
def upload(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    files: list[tuple[str, IO[bytes]]] = [(file.name or "", file) for file in request.FILES.getlist("files")]
    if request.POST.get("pasted", "").strip():
        files.append((_("Pasted table"), io.BytesIO(request.POST["pasted"].encode("utf-8", "replace"))))
    if not files:
        raise LabelwrightError(_("Choose a file, or paste some rows."))
    added = 0
    for name, content in files:
        try:
            tables.add_table(project, request.user, name, content)
            added += 1
        except UnreadableFile as error:
            messages.error(request, f"{name}: {error}")
    return redirect("labeling:preview" if added else "labeling:tables", project.pk)


@require_POST
def add_samples(request: Request, project_id: int) -> HttpResponse:
    return redirect(tables.load_samples(get_project(request, project_id, "labeling"), request.user))


def _in_preview(project: Project) -> list[Table]:
    return list(tables.tables_of(project).filter(stage=Table.Stage.PREVIEW).select_related("upload"))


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
    return render(request, "labeling/preview.html", {"project": project, "previews": previews})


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
