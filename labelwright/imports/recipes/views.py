from typing import BinaryIO, cast

from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from labelwright.errors import LabelwrightError
from labelwright.imports.recipes import projects
from labelwright.projects.access import get_project, require_starter
from labelwright.web.requests import Request


@require_GET
def page(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    return render(request, "imports/recipe.html", {"project": project, "recipe": projects.of(project)})


@require_GET
def download(request: Request, project_id: int) -> FileResponse:
    return projects.download(get_project(request, project_id))


@require_POST
def start(request: Request) -> HttpResponse:
    require_starter(request.user)
    if not (file := request.FILES.get("recipe")):
        raise LabelwrightError(_("Choose a file."))
    project = projects.start(request.user, cast(BinaryIO, file))
    messages.success(request, _("The project has the recipe. Add its first file."))
    return redirect(projects.of(project).page, project.pk)
