"""Setting the target, and editing it."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from extraction import workflow
from extraction.forms import ChosenTableForm, ColumnFormSet, DatabaseTableForm, RelationForm, TargetForm
from extraction.models import Kind, Target
from extraction.services import jobs, targets, things
from extraction.views.lookup import store_files, url, with_target
from labelwright.files import schemas
from labelwright.files.text import storable
from labelwright.projects import history
from labelwright.projects.access import get_project
from labelwright.projects.models import Project, Upload
from labelwright.projects.uploads import store_text
from labelwright.relations import catalogue, connections, remote_tables
from labelwright.relations.models import Access
from labelwright.web.forms import cleaned
from labelwright.web.requests import Request, go_to


@require_http_methods(["GET", "POST"])
def edit(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "extraction")
    target = Target.objects.filter(project=project).first()
    if target is None and "upload" in request.GET:
        return _ask_for_table(request, project)
    version = history.version(project, things.TARGET)  # First, so that it is never newer than the columns.
    columns = targets.snapshot(target)["columns"] if target else []
    initial = {"name": target.name, "model": target.model} if target else {"name": project.name}
    form = TargetForm(request.POST or None, initial={**initial, "version": version})
    formset = ColumnFormSet(request.POST or None, initial=columns)
    if form.is_valid() and formset.is_valid():
        try:
            return _save(request, project, target, form.cleaned_data, formset.columns())
        except history.OutOfDate as error:  # With the form, so that what was typed can still be read.
            form.add_error(None, str(error))
    context = {"project": project, "target": target, "form": form, "formset": formset}
    if target is None:
        context |= {
            "relations": catalogue.choices(request.user, exclude=project),
            "connections": connections.granted(project, Access.READ),
        }
        return render(request, "extraction/target_new.html", context)
    context |= {
        "jobs": jobs.latest(target, jobs.READ),
        "has_sites": target.sites.filter(live=True).exists(),
    }
    own = target.record_sets().filter(intake__kind=Kind.ROWS).values_list("size", flat=True)
    return render(request, "extraction/target.html", {**context, "own_rows": sum(own)})


def _save(
    request: Request, project: Project, target: Target | None, given: dict[str, Any], listed: targets.Listed
) -> HttpResponse:
    name, model = given["name"], given["model"]
    if target is None:
        target = targets.create(project, request.user, name, [column for _id, column in listed], model)
        return go_to(request, url("sources", target))
    targets.edit(target, request.user, name, model, listed, given["version"] or 0)
    if "onward" in request.POST:
        return go_to(request, url("sources", target))
    messages.success(request, _("The target is saved."))
    return go_to(request, url("target", target))


@require_POST
def take(request: Request, project_id: int) -> HttpResponse:
    """From a file, a pasted CREATE TABLE, another project's relation, or a table in PostgreSQL."""
    project, user = get_project(request, project_id, "extraction"), request.user
    page = reverse("extraction:target", args=[project_id])
    if "relation" in request.POST:
        targets.create_from_relation(project, user, cleaned(RelationForm(request.POST))["relation"])
    elif "connection" in request.POST:
        targets.create_from_database(project, user, **cleaned(DatabaseTableForm(request.POST)))
    elif upload := _uploaded(request, project):
        try:
            found = targets.read_file(upload, request.POST.get("table", ""))
        except schemas.SeveralTables:
            return go_to(request, f"{page}?upload={upload.pk}")
        targets.create_from_file(project, user, upload, found)
        for problem in (
            [] if found.rows else found.problems
        ):  # With rows, the job that reads them lists these.
            messages.warning(request, problem.message)
    return go_to(request, page)


def _uploaded(request: Request, project: Project) -> Upload | None:
    if "upload" in request.POST:
        return get_object_or_404(project.uploads, pk=cleaned(ChosenTableForm(request.POST))["upload"])
    if "sql" in request.POST:
        return store_text(project, request.user, "pasted.sql", storable(request.POST["sql"]))
    return next(iter(store_files(request, project)), None)


def _ask_for_table(request: Request, project: Project) -> HttpResponse:
    upload = get_object_or_404(project.uploads, pk=cleaned(ChosenTableForm(request.GET))["upload"])
    try:
        targets.read_file(upload)
    except schemas.SeveralTables as several:
        context = {"project": project, "upload": upload, "names": several.names}
        return render(request, "extraction/target_tables.html", context)
    return redirect("extraction:target", project.pk)


@require_GET
def database_tables(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "extraction")
    connection = request.GET.get("connection", "")
    context = {"connection": connection, "tables": remote_tables.list_tables(project, connection)}
    return render(request, "extraction/target_new.html#tables", context)


@require_POST
@with_target
def add_rows(request: Request, target: Target) -> HttpResponse:
    for upload in store_files(request, target.project):
        targets.add_rows(target, request.user, upload)
    return go_to(request, url("target", target))


@require_POST
def load_sample(request: Request, project_id: int) -> HttpResponse:
    return go_to(request, workflow.load_sample(get_project(request, project_id, "extraction"), request.user))
