"""The page on which a project's model and evidence are chosen."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from labeling.engine.evidence.options import SOURCES
from labeling.forms import SetupForm
from labeling.models import Setup
from labeling.selectors.documents import documents_of
from labeling.selectors.name_lists import lists_of
from labeling.selectors.setup import choices_of
from labeling.services import jobs, setup
from labelwright.jobs import queue
from labelwright.projects import history
from labelwright.projects.access import get_project
from labelwright.web.forms import errors_on
from labelwright.web.requests import Request


@require_http_methods(["GET", "POST"])
def edit(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    version, has_documents = history.version(project, Setup.thing), documents_of(project).exists()
    form = SetupForm(
        request.POST or None, version=version, choices=choices_of(project), has_documents=has_documents
    )
    if form.is_valid():
        with errors_on(form):
            setup.change(project, request.user, form.choices(), form.cleaned_data["version"])
            if "run" not in request.POST:
                messages.success(request, _("Saved. It applies from the next run."))
                return redirect("labeling:setup", project.pk)
            jobs.name_unfinished(project, request.user)
            return redirect(project)
    context = {
        "project": project,
        "form": form,
        "has_names": lists_of(project).exists(),
        "sources": SOURCES.values(),
        "job": queue.latest(project, jobs.INDEX.key),
    }
    return render(request, "labeling/setup.html", context)
