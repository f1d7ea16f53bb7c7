"""The list of tables."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from labeling.selectors.tables import is_importing, latest_jobs, next_unfinished, tables_of, with_counts
from labelwright.projects import workflows
from labelwright.projects.access import get_project
from labelwright.web.requests import Request


@require_GET
def index(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    importing, jobs = is_importing(project), latest_jobs(project)
    context = {
        "project": project,
        "tables": [(table, jobs.get(table.key)) for table in with_counts(tables_of(project))],
        "importing": importing,
        "busy": importing or any(job.is_active for job in jobs.values()),
        "next_table": next_unfinished(project),
    }
    # A list of files has an id, and picks itself out of the whole page.
    is_poll = request.htmx and not request.htmx.trigger
    return render(request, "labeling/tables.html" + ("#list" if is_poll else ""), context)


@require_POST
def add_samples(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    return redirect(workflows.of(project).load_sample(project, request.user))


@require_GET
def go_to_next(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    return redirect(next_unfinished(project) or tables_of(project).last() or project)
