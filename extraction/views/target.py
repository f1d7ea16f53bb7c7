"""Setting the target, and editing it."""

from dataclasses import asdict

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from extraction import targets, upkeep, workflow
from extraction.forms import ColumnFormSet, DatabaseTableForm, RelationForm, TargetForm
from extraction.models import Kind, Target
from extraction.views.lookup import store_files, url, with_target
from labelwright.errors import LabelwrightError
from labelwright.files import schemas
from labelwright.files.text import storable
from labelwright.projects.access import get_project
from labelwright.relations import catalogue, connections, remote_tables
from labelwright.relations.models import Access
from labelwright.web.forms import cleaned
from labelwright.web.requests import Request, go_to


@require_http_methods(["GET", "POST"])
def edit(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "extraction")
    target = Target.objects.filter(project=project).first()
    columns = [{"id": column.pk, **asdict(column.plain())} for column in target.columns()] if target else []
    initial = {"name": target.name, "model": target.model} if target else {"name": project.name}
    form = TargetForm(request.POST or None, initial=initial)
    formset = ColumnFormSet(request.POST or None, initial=columns)
    if form.is_valid() and formset.is_valid():
        name, model, listed = form.cleaned_data["name"], form.cleaned_data["model"], formset.columns()
        if target is None:
            target = targets.create(project, request.user, name, [column for _id, column in listed], model)
            return go_to(request, url("sources", target))
        if {line.cleaned_data.get("id") for line in formset.initial_forms} != {c["id"] for c in columns}:
            raise LabelwrightError(_("The target was edited meanwhile, so this was not saved. Look again."))
        targets.edit(target, request.user, name, model, listed)
        if "onward" in request.POST:
            return go_to(request, url("sources", target))
        messages.success(request, _("The target is saved."))
        return go_to(request, url("target", target))
    context = {"project": project, "target": target, "form": form, "formset": formset}
    if target is None:
        context |= {
            "relations": catalogue.choices(request.user, exclude=project),
            "connections": connections.granted(project, Access.READ),
        }
        return render(request, "extraction/target_new.html", context)
    context |= {
        "jobs": upkeep.jobs(target, upkeep.READ),
        "has_sites": target.sites.filter(live=True).exists(),
    }
    own = target.batches().filter(intake__kind=Kind.ROWS).values_list("size", flat=True)
    return render(request, "extraction/target.html", {**context, "own_rows": sum(own)})


@require_POST
def take(request: Request, project_id: int) -> HttpResponse:
    """From a file, a pasted CREATE TABLE, another project's relation, or a table in PostgreSQL."""
    project, user = get_project(request, project_id, "extraction"), request.user
    problems = []
    if "relation" in request.POST:
        targets.create_from_relation(project, user, cleaned(RelationForm(request.POST))["relation"])
    elif "connection" in request.POST:
        targets.create_from_database(project, user, **cleaned(DatabaseTableForm(request.POST)))
    elif "sql" in request.POST:
        found = schemas.parse_create_table(storable(request.POST["sql"]))
        targets.create(project, user, found.name, found.columns)
        problems = found.problems
    else:
        for upload in store_files(request, project)[:1]:
            found = targets.read_file(upload)
            targets.create_from_file(project, user, upload, found)
            problems = [] if found.rows else found.problems  # With rows, the job that reads them lists these.
    for problem in problems:
        messages.warning(request, problem.message)
    return go_to(request, reverse("extraction:target", args=[project_id]))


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
