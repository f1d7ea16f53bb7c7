"""Setting the target, and editing it."""

from io import BytesIO
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from extraction.forms import ChosenTableForm, ColumnFormSet, DatabaseTableForm, RelationForm, TargetForm
from extraction.models import Kind, Target
from extraction.selectors import things
from extraction.services import files, sample, targets
from extraction.views.lookup import url
from labelwright.errors import LabelwrightError
from labelwright.files import schemas
from labelwright.files.errors import UnreadableFile
from labelwright.files.text import storable
from labelwright.imports import services as imports
from labelwright.imports.models import File, State
from labelwright.projects import history
from labelwright.projects.access import get_project
from labelwright.projects.models import Project
from labelwright.relations import catalogue, connections, remote_tables
from labelwright.relations.models import Access
from labelwright.web.forms import cleaned, errors_on
from labelwright.web.requests import Request, go_to


@require_http_methods(["GET", "POST"])
def edit(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "extraction")
    target = Target.objects.filter(project=project).first()
    if target is None and "file" in request.GET:
        return _ask_for_table(request, project)
    version = history.version(project, things.TARGET)  # First, so that it is never newer than the columns.
    columns = targets.snapshot(target)["columns"] if target else []
    initial = {"name": target.name if target else project.name, "version": version}
    form = TargetForm(request.POST or None, initial=initial)
    formset = ColumnFormSet(request.POST or None, initial=columns)
    if form.is_valid() and formset.is_valid():
        with errors_on(form):
            return _save(request, project, target, form.cleaned_data, formset.columns())
    context = {"project": project, "target": target, "form": form, "formset": formset}
    if target is None:
        context |= {
            "relations": catalogue.choices(request.user, exclude=project),
            "connections": connections.granted(project, Access.READ),
        }
        return render(request, "extraction/target_new.html", context)
    own = target.record_sets().filter(file__kind=Kind.ROWS).values_list("size", flat=True)
    context |= {"has_sites": target.sites.filter(live=True).exists(), "own_rows": sum(own)}
    return render(request, "extraction/target.html", context)


def _save(
    request: Request, project: Project, target: Target | None, given: dict[str, Any], listed: targets.Listed
) -> HttpResponse:
    name = given["name"]
    if target is None:
        target = targets.create(project, request.user, name, [column for _id, column in listed])
        return go_to(request, url("sources", target))
    targets.edit(target, request.user, name, target.model, listed, given["version"] or 0)
    if "onward" in request.POST:
        return go_to(request, url("sources", target))
    messages.success(request, _("The target is saved."))
    return go_to(request, url("target", target))


@require_POST
def take(request: Request, project_id: int) -> HttpResponse:
    """From a file, a pasted CREATE TABLE, another project's relation, or a table in PostgreSQL."""
    project, user = get_project(request, project_id, "extraction"), request.user
    if "relation" in request.POST:
        targets.create_from_relation(project, user, cleaned(RelationForm(request.POST))["relation"])
    elif "connection" in request.POST:
        targets.create_from_database(project, user, **cleaned(DatabaseTableForm(request.POST)))
    else:
        return go_to(request, _take_file(request, _sent(request, project)))
    return go_to(request, reverse("extraction:target", args=[project_id]))


def _sent(request: Request, project: Project) -> File:
    if "file" in request.POST:
        return _waiting(project, request.POST)
    if "sql" in request.POST:
        content = BytesIO(storable(request.POST["sql"]).encode())
        return imports.upload(project, request.user, files.ROWS, "pasted.sql", content)
    if sent := request.FILES.get("files"):
        return imports.upload(project, request.user, files.ROWS, sent.name or "", sent)
    raise LabelwrightError(_("Choose a file."))


def _take_file(request: Request, file: File) -> str:
    """A table with rows goes to the preview, and sets the target as it is imported. Returns the next URL."""
    page = reverse("extraction:target", args=[file.project_id])
    with targets.discarding_if_refused(file, request.user):
        try:
            found = targets.read_file(file, request.POST.get("table", ""))
        except schemas.SeveralTables:
            return f"{page}?file={file.pk}"
        except UnreadableFile:
            if not files.is_table(file):
                raise
            found = None  # Another sheet, start line or separator may mend it.
        if found and not found.rows:
            targets.create_from_file(file, request.user, found, has_rows=False)
            for problem in found.problems:
                messages.warning(request, problem.message)
            return page
    return imports.receive(file, request.user).get_absolute_url()


def _waiting(project: Project, data: QueryDict) -> File:
    waiting = project.files.filter(kind=Kind.ROWS, state=State.PREVIEW)
    return get_object_or_404(waiting, pk=cleaned(ChosenTableForm(data))["file"])


def _ask_for_table(request: Request, project: Project) -> HttpResponse:
    file = _waiting(project, request.GET)
    try:
        targets.read_file(file)
    except schemas.SeveralTables as several:
        context = {"project": project, "file": file, "names": several.names}
        return render(request, "extraction/target_tables.html", context)
    return redirect("extraction:target", project.pk)


@require_GET
def database_tables(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "extraction")
    connection = request.GET.get("connection", "")
    context = {"connection": connection, "tables": remote_tables.list_tables(project, connection)}
    return render(request, "extraction/target_new.html#tables", context)


@require_POST
def load_sample(request: Request, project_id: int) -> HttpResponse:
    return go_to(request, sample.load(get_project(request, project_id, "extraction"), request.user))
