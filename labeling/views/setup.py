"""The page on which a project's model and evidence are chosen."""

from dataclasses import asdict

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from labeling.engine.evidence.options import other_sources
from labeling.forms import SetupForm, SourceForm
from labeling.selectors.documents import documents_of
from labeling.selectors.name_lists import lists_of
from labeling.selectors.setup import choices_of, evidence_of
from labeling.services import jobs, setup
from labelwright.jobs import queue
from labelwright.projects.access import get_project
from labelwright.web.forms import cleaned
from labelwright.web.requests import Request


@require_GET
def edit(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    evidence = evidence_of(project)
    context = {
        "project": project,
        "form": SetupForm(initial=choices_of(project) | asdict(evidence)),
        "has_names": lists_of(project).exists(),
        "has_documents": documents_of(project).exists(),
        "sources": other_sources(),
        "chosen": evidence.sources,
        "job": queue.latest(project, jobs.INDEX.key),
    }
    return render(request, "labeling/setup.html", context)


@require_POST
def save(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    name, value = request.POST.get("name", ""), request.POST.get("value", "")
    if name in SetupForm.base_fields:
        setup.change(project, request.user, cleaned(SetupForm({name: value}).only(name)))
    else:
        given = cleaned(SourceForm({"source": name, "is_chosen": value}))
        setup.choose_source(project, request.user, given["source"], is_chosen=given["is_chosen"])
    return HttpResponse(status=204)


@require_POST
def run_unfinished(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    jobs.name_unfinished(project, request.user)
    return redirect(project)
