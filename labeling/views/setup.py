"""The page on which a project's candidates and evidence are chosen."""

from functools import partial

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from labeling.engine.evidence.options import SOURCES
from labeling.forms import NameListForm, SetupForm
from labeling.selectors.documents import documents_of
from labeling.selectors.name_lists import lists_of
from labeling.selectors.setup import choices_of
from labeling.services import documents, name_lists, removal, setup, tables
from labelwright.errors import LabelwrightError
from labelwright.jobs import queue
from labelwright.projects.access import get_project
from labelwright.relations import catalogue
from labelwright.relations.copies import name_for_copy
from labelwright.web.forms import cleaned
from labelwright.web.requests import Request, go_to
from labelwright.web.uploading import take_files


@require_http_methods(["GET", "POST"])
def edit(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    files = documents_of(project)
    form = SetupForm(request.POST or None, choices=choices_of(project), has_documents=bool(files))
    if form.is_valid():
        setup.change(project, request.user, form.choices())
        if "run" not in request.POST:
            messages.success(request, _("Saved. It applies from the next run."))
            return redirect("labeling:setup", project.pk)
        tables.name_unfinished(project, request.user)
        return redirect(project)
    context = {
        "project": project,
        "form": form,
        "list_form": NameListForm(relations=catalogue.choices(request.user)),
        "name_lists": lists_of(project),
        "sources": SOURCES.values(),
        "documents": files,
        "job": queue.latest(project, "labeling.index"),
    }
    return render(request, "labeling/setup.html", context)


@require_POST
def add_names(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    given = cleaned(NameListForm(request.POST, request.FILES, relations=catalogue.choices(request.user)))
    lists = []
    if given["lines"]:
        lists.append((_("Typed names"), name_lists.from_lines(given["lines"])))
    if given["schema"]:
        lists.append((_("Pasted columns"), name_lists.from_header(given["schema"])))
    if file := given["file"]:
        lists.append((file.name, name_lists.from_file(file, file.name)))
    if given["relation"]:
        relation = catalogue.resolve(request.user, given["relation"])
        title = name_for_copy(request.user, given["relation"], project)
        lists.append((title, [(column.name, 1.0) for column in relation.columns()]))
    if not lists:
        raise LabelwrightError(_("Type some names, or choose where to take them from."))
    name_lists.add(project, request.user, lists, given["weight"])
    messages.success(request, _("Added. It applies from the next run."))
    return go_to(request, reverse("labeling:setup", args=[project.pk]))


@require_POST
def remove_names(request: Request, project_id: int, list_id: int) -> HttpResponse:
    lists = lists_of(get_project(request, project_id, "labeling"))
    removal.remove(get_object_or_404(lists, pk=list_id), request.user)
    return redirect("labeling:setup", project_id)


@require_POST
def add_documents(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    if take_files(request, partial(documents.add, project, request.user)):
        messages.success(request, _("Added. It applies from the next run."))
    return redirect("labeling:setup", project.pk)


@require_POST
def remove_document(request: Request, project_id: int, document_id: int) -> HttpResponse:
    files = documents_of(get_project(request, project_id, "labeling"))
    documents.remove(get_object_or_404(files, pk=document_id), request.user)
    return redirect("labeling:setup", project_id)
