"""The review page, and the decisions that are taken on it."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_GET, require_POST

from labeling.forms import ColumnNameForm
from labeling.models import Suggestion, Table
from labeling.selectors import approved_names, explanation
from labeling.selectors.columns import cards_of, next_undecided
from labeling.selectors.lookup import get_accepted, get_column, get_table
from labeling.selectors.name_lists import names_in_use
from labeling.selectors.tables import AcceptedTable, next_unfinished
from labeling.services import decisions, jobs
from labelwright.imports import jobs as import_jobs
from labelwright.imports.models import State
from labelwright.jobs.models import Job
from labelwright.projects import history
from labelwright.web.forms import VersionForm, cleaned
from labelwright.web.requests import Request, go_back, page_of

_COLUMNS_A_PAGE = 60


def _context(request: Request, table: Table, *, focus_after: int | None = None) -> dict[str, Any]:
    """`focus_after` moves the keyboard on to the next undecided column."""
    accepted = get_accepted(request, table.project_id, table.pk)
    table = accepted.table
    cards = cards_of(table, request.user)
    page = page_of(request, cards, _COLUMNS_A_PAGE)
    start = page.start_index() - 1
    return {
        "project": table.project,
        "table": table,
        "pending_file": accepted.pending_file,
        "page": page,
        "focus": None if focus_after is None else next_undecided(list(page), max(focus_after - start, -1)),
        "decided": sum(card.decision is not None for card in cards),
        "confident": sum(card.is_confident for card in cards),
        "withheld": not approved_names.may_see_suggestions(table, request.user),
        "last_change": history.last_change(table.project, request.user, table.key),
        "next_table": next_unfinished(table.project, after=table),
        "job": _job(accepted),
    }


def _job(accepted: AcceptedTable) -> Job | None:
    if accepted.newest_file.state == State.IMPORTING:
        return import_jobs.latest(accepted.newest_file)
    return jobs.latest_naming(accepted.table)


def _version(request: Request) -> int | None:
    return cleaned(VersionForm(request.POST))["version"]


def _columns(request: Request, table: Table, *, focus_after: int | None = None) -> HttpResponse:
    if not request.htmx:
        return go_back(request)
    return render(request, "labeling/columns.html", _context(request, table, focus_after=focus_after))


@require_GET
def review(request: Request, project_id: int, table_id: int) -> HttpResponse:
    accepted = get_accepted(request, project_id, table_id)
    table = accepted.table
    if not request.htmx:
        context = _context(request, table, focus_after=-1) | {"names": names_in_use(table.project)}
        return render(request, "labeling/review.html", context)
    if not accepted.pending_file and request.GET.get("revision") == str(table.revision):
        return HttpResponse(status=204)
    # The first columns have just arrived, so the keyboard has nowhere to be yet.
    return _columns(request, table, focus_after=-1 if request.GET.get("revision") == "0" else None)


@require_GET
def job(request: Request, project_id: int, table_id: int) -> HttpResponse:
    return render(
        request, "labeling/review.html#job", {"job": _job(get_accepted(request, project_id, table_id))}
    )


@require_POST
def name(request: Request, project_id: int, table_id: int, number: int) -> HttpResponse:
    column = get_column(request, project_id, table_id, number)
    given = cleaned(ColumnNameForm(request.POST))
    decisions.name_column(column, request.user, " ".join(given["name"].split()), given["version"])
    return _columns(request, column.table, focus_after=column.position)


@require_POST
def ignore(request: Request, project_id: int, table_id: int, number: int) -> HttpResponse:
    column = get_column(request, project_id, table_id, number)
    decisions.ignore_column(column, request.user, _version(request))
    return _columns(request, column.table, focus_after=column.position)


@require_POST
def reopen(request: Request, project_id: int, table_id: int, number: int) -> HttpResponse:
    column = get_column(request, project_id, table_id, number)
    decisions.reopen_column(column, request.user, _version(request))
    return _columns(request, column.table)


@require_POST
def approve_confident(request: Request, project_id: int, table_id: int) -> HttpResponse:
    table = get_table(request, project_id, table_id)
    count = decisions.approve_confident(table, request.user)
    messages.success(request, ngettext("Approved %d name.", "Approved %d names.", count) % count)
    return _columns(request, table, focus_after=-1)


@require_POST
def undo(request: Request, project_id: int, table_id: int) -> HttpResponse:
    table = get_table(request, project_id, table_id)
    entry = history.undo_last(table.project, request.user, table.key)
    messages.success(request, _("Undone: %s") % entry.words)
    changed = table.columns.filter(pk__in=[change["column"] for change in entry.payload["changes"]])
    return _columns(request, table, focus_after=(changed[0].position or 0) - 1)


@require_POST
def run_again(request: Request, project_id: int, table_id: int) -> HttpResponse:
    table = get_table(request, project_id, table_id)
    jobs.start_naming(table, request.user)
    return redirect(table)


@require_GET
def why(request: Request, project_id: int, table_id: int, number: int) -> HttpResponse:
    column = get_column(request, project_id, table_id, number)
    suggestion = get_object_or_404(Suggestion, column=column)
    if not approved_names.may_see_suggestions(column.table, request.user):
        raise Http404
    context = {
        "number": number,
        "suggestion": suggestion,
        "kind": explanation.kind_title(suggestion),
        "leaders": explanation.leaders(suggestion),
        "names": explanation.names_shown(suggestion),
        "matrices": explanation.matrices(suggestion),
    }
    return render(request, "labeling/why.html", context)
