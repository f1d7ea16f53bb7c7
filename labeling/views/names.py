"""The names that a project expects."""

import io

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from labeling.forms import NameListForm
from labeling.selectors.name_lists import lists_of
from labeling.services import name_lists
from labeling.services.name_lists import NameList
from labelwright.errors import LabelwrightError
from labelwright.projects.access import get_project
from labelwright.relations import catalogue
from labelwright.relations.copies import columns_of, name_for_copy
from labelwright.web.forms import cleaned
from labelwright.web.requests import Request, go_to


@require_GET
def index(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, "labeling")
    form = NameListForm(relations=catalogue.choices(request.user))
    context = {"project": project, "list_form": form, "has_names": lists_of(project).exists()}
    return render(request, "labeling/own_names.html", context)


@require_POST
def add(request: Request, project_id: int) -> HttpResponse:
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
        lists.append(name_lists.from_pairs(title, [(column.name, 1.0) for column in columns_of(relation)]))
    if not lists:
        raise LabelwrightError(_("Type some names, or choose where to take them from."))
    name_lists.add(project, request.user, lists, given["weight"])
    messages.success(request, _("Added. It applies from the next run."))
    return go_to(request, reverse("labeling:names", args=[project.pk]))
