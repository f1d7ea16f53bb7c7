from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from labelwright.projects import history
from labelwright.projects.access import get_project
from labelwright.projects.history_filter import HistoryFilter
from labelwright.web.requests import Request, go_back, page_of


@require_GET
def index(request: Request, project_id: int, only_bin: bool = False) -> HttpResponse:
    project = get_project(request, project_id)
    entries = history.in_bin(project) if only_bin else project.history.all()
    form = HistoryFilter(request.GET, entries)
    entries = form.entries().select_related("user", "undone_by").defer("payload").order_by("-id")
    page = page_of(request, entries, 50)
    rows = [(e, history.can_undo(e) and history.may_undo(project.role, e, request.user)) for e in page]
    context = {"project": project, "page": page, "entries": rows, "only_bin": only_bin, "form": form}
    return render(request, "projects/history.html", context)


@require_POST
def undo(request: Request, project_id: int, entry_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    entry = get_object_or_404(project.history, pk=entry_id)
    history.undo_as(project.role, entry, request.user)
    messages.success(request, _("Undone: %s") % entry.words)
    return go_back(request)
