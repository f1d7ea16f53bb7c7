"""The page on which a project's candidates and evidence are chosen."""

import io

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from labeling.engine.evidence.options import SOURCES
from labeling.forms import NameListForm, SetupForm
from labeling.models import Setup
from labeling.selectors.documents import documents_of
from labeling.selectors.name_lists import lists_of
from labeling.selectors.setup import choices_of
from labeling.services import jobs, name_lists, setup
from labeling.services.name_lists import NameList
from labelwright.errors import LabelwrightError
from labelwright.jobs import queue
from labelwright.projects import history
from labelwright.projects.access import get_project
from labelwright.relations import catalogue
from labelwright.relations.copies import name_for_copy
from labelwright.web.forms import cleaned, errors_on
from labelwright.web.requests import Request, go_to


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
        "list_form": NameListForm(relations=catalogue.choices(request.user)),
        "has_names": lists_of(project).exists(),
        "sources": SOURCES.values(),
        "job": queue.latest(project, jobs.INDEX.key),
    }
    return render(request, "labeling/setup.html", context)


@require_POST
def add_names(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    given = cleaned(NameListForm(request.POST, request.FILES, relations=catalogue.choices(request.user)))
    lists = []
    if given["lines"]:
        lists.append(NameList(_("Typed names"), io.BytesIO(given["lines"].encode()), "lines"))
    if given["schema"]:
        lists.append(NameList(_("Pasted columns"), io.BytesIO(given["schema"].encode()), "header"))
    if file := given["file"]:
        lists.append(NameList(file.name, file))
    if given["relation"]:
        relation = catalogue.resolve(request.user, given["relation"])
        title = name_for_copy(request.user, given["relation"], project)
        lists.append(name_lists.from_pairs(title, [(column.name, 1.0) for column in relation.columns()]))
    if not lists:
        raise LabelwrightError(_("Type some names, or choose where to take them from."))
    name_lists.add(project, request.user, lists, given["weight"])
    messages.success(request, _("Added. It applies from the next run."))
    return go_to(request, reverse("labeling:setup", args=[project.pk]))
