from django.contrib import messages
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from labelwright.projects import changes, erasing, workflows
from labelwright.projects.access import (
    get_project,
    may_start_projects,
    require_starter,
    roles_from,
    visible_projects,
)
from labelwright.projects.forms import ProjectNameForm
from labelwright.projects.models import HistoryEntry, Role
from labelwright.web.forms import VersionForm, cleaned
from labelwright.web.requests import Request, go_back, go_to, page_of


@require_GET
def home(request: Request) -> HttpResponse:
    last_change = HistoryEntry.objects.filter(project=OuterRef("pk")).order_by("-id").values("created_at")[:1]
    projects = visible_projects(request.user).annotate(
        changed_at=Coalesce(Subquery(last_change), "created_at")
    )
    page = page_of(request, projects.order_by("-changed_at"), 20)
    context = {
        "workflows": workflows.registered().values() if may_start_projects(request.user) else (),
        "page": page,
        "summaries": [
            (project, workflow, workflow.summary(project), workflow.waiting(project, request.user))
            for project, workflow in zip(page, map(workflows.of, page), strict=True)
        ],
        "bin": visible_projects(request.user, Role.ADMIN, deleted=True).order_by("-deleted_at"),
    }
    return render(request, "projects/home.html", context)


def _workflow(request: Request, key: str) -> workflows.Workflow:
    require_starter(request.user)
    if key not in workflows.registered():
        raise Http404
    return workflows.get(key)


@require_POST
def create(request: Request, workflow_key: str) -> HttpResponse:
    workflow = _workflow(request, workflow_key)
    name = cleaned(ProjectNameForm(request.POST))["name"]
    return redirect(changes.create_project(request.user, name, workflow.key))


@require_POST
def create_sample(request: Request, workflow_key: str) -> HttpResponse:
    workflow = _workflow(request, workflow_key)
    project = changes.create_project(request.user, str(workflow.sample_name), workflow.key)
    return redirect(workflow.load_sample(project, request.user))


@require_GET
def front_page(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, role=Role.ANNOTATOR)
    workflow = workflows.of(project)
    for tab in workflow.tabs:
        if tab.url_name == workflow.front_page and project.role in roles_from(tab.role):
            return redirect(tab.url_name, project.pk)
    return render(request, "projects/nothing_to_do.html", {"project": project})


@require_POST
def rename(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, role=Role.ADMIN)
    name, version = (
        cleaned(ProjectNameForm(request.POST))["name"],
        cleaned(VersionForm(request.POST))["version"],
    )
    changes.rename(project, request.user, name, version)
    return go_back(request)


@require_POST
def delete(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, role=Role.ADMIN)
    changes.move_to_bin(project, request.user)
    messages.success(request, _("“%s” is in the bin, at the foot of this page.") % project.name)
    return redirect("projects:home")


@require_POST
def restore(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, role=Role.ADMIN, deleted=True)
    changes.restore(project, request.user)
    return redirect(project)


@require_POST
def erase(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, role=Role.ADMIN, deleted=True)
    erasing.erase(project)
    messages.success(request, _("“%s” is erased.") % project.name)
    return go_to(request, reverse("projects:home"))
