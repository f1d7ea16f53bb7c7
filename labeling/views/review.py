"""The review page, and the decisions that are taken on it."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_GET, require_POST

from labeling.engine.whole_table import GROUP
from labeling.forms import AboutForm, ColumnNameForm, ConfidentForm, HeaderForm
from labeling.models import Suggestion, Table
from labeling.selectors import approved_names, explanation
from labeling.selectors.columns import cards_of, next_undecided
from labeling.selectors.lookup import get_accepted, get_column, get_table
from labeling.selectors.name_lists import completions
from labeling.selectors.tables import AcceptedTable, next_unfinished
from labeling.services import about, decisions, jobs
from labelwright.imports import jobs as import_jobs
from labelwright.imports.models import State
from labelwright.jobs.models import Job
from labelwright.projects import history
from labelwright.web.forms import VersionForm, cleaned
from labelwright.web.requests import Request, go_back


def _context(
    request: Request, table: Table, *, focus_on: int | None = None, focus_after: int | None = None
) -> dict[str, Any]:
    """The keyboard goes to the column with the number `focus_on`, or to the next undecided after a number."""
    accepted = get_accepted(request, table.project_id, table.pk)
    table = accepted.table
    cards = cards_of(table, request.user)
    if focus_after is not None:
        focus = next_undecided(cards, focus_after)
    else:
        focus = next((card for card in cards if card.number == focus_on), None)
    number = (focus.number - 1) // GROUP + 1 if focus else request.GET.get("page")
    page = Paginator(cards, GROUP).get_page(number)
    decided = sum(card.decision is not None for card in cards)
    confident = {card.column.pk: card.proposed for card in cards if card.is_confident}
    return {
        "project": table.project,
        "table": table,
        "pending_file": accepted.pending_file,
        "page": page,
        "focus": focus,
        "page_query": QueryDict(f"page={page.number}"),
        "decided": decided,
        "confident": confident,
        "has_early_names": any(card.is_early for card in cards),
        "withheld": not approved_names.may_see_suggestions(table, request.user),
        "last_change": history.last_change(table.project, request.user, table.key),
        "next_table": next_unfinished(table.project, after=table),
        "job": _job(accepted),
        "board": {
            "revision": table.revision,
            "page": page.number,
            "width": len(cards),
            "undecided": [card.number for card in cards if not card.decision],
            "confident": confident,
            "version": max((card.version for card in cards), default=0),
            "completions": completions(table),
        },
    }


def _job(accepted: AcceptedTable) -> Job | None:
    if accepted.newest_file.state == State.IMPORTING:
        return import_jobs.latest(accepted.newest_file)
    return jobs.latest_naming(accepted.table)


def _version(request: Request) -> int | None:
    return cleaned(VersionForm(request.POST))["version"]


def _number(request: Request, name: str) -> int | None:
    given = request.GET.get(name, "")
    return int(given) if given.isdecimal() and len(given) < 10 else None


def _columns(request: Request, table: Table, **focus: Any) -> HttpResponse:
    if not request.htmx:
        return go_back(request)
    return render(request, "labeling/columns.html", _context(request, table, **focus))


@require_GET
def review(request: Request, project_id: int, table_id: int) -> HttpResponse:
    accepted = get_accepted(request, project_id, table_id)
    table = accepted.table
    if not request.htmx:
        context = _context(request, table, focus_after=None if "page" in request.GET else 0)
        return render(request, "labeling/review.html", context)
    if not accepted.pending_file and _number(request, "revision") == table.revision:
        return HttpResponse(status=204)
    return _columns(
        request, table, focus_on=_number(request, "column"), focus_after=_number(request, "after")
    )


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
    return _columns(request, column.table)


@require_POST
def ignore(request: Request, project_id: int, table_id: int, number: int) -> HttpResponse:
    column = get_column(request, project_id, table_id, number)
    decisions.ignore_column(column, request.user, _version(request))
    return _columns(request, column.table)


@require_POST
def reopen(request: Request, project_id: int, table_id: int, number: int) -> HttpResponse:
    column = get_column(request, project_id, table_id, number)
    decisions.reopen_column(column, request.user, _version(request))
    return _columns(request, column.table)


@require_POST
def approve_confident(request: Request, project_id: int, table_id: int) -> HttpResponse:
    table = get_table(request, project_id, table_id)
    count = decisions.approve_confident(table, request.user, cleaned(ConfidentForm(request.POST))["shown"])
    messages.success(request, ngettext("Approved %d name.", "Approved %d names.", count) % count)
    return _columns(request, table, focus_after=0)


@require_POST
def paste_header(request: Request, project_id: int, table_id: int) -> HttpResponse:
    table = get_table(request, project_id, table_id)
    given = cleaned(HeaderForm(request.POST))
    count = decisions.name_from_header(table, request.user, given["line"], given["version"])
    messages.success(request, ngettext("Named %d column.", "Named %d columns.", count) % count)
    return _columns(request, table, focus_after=0)


@require_POST
def undo(request: Request, project_id: int, table_id: int) -> HttpResponse:
    table = get_table(request, project_id, table_id)
    entry = history.undo_last(table.project, request.user, table.key)
    messages.success(request, _("Undone: %s") % entry.words)
    changed = table.columns.filter(pk__in=[change["column"] for change in entry.payload["changes"]])
    return _columns(request, table, focus_on=(changed[0].position or 0) + 1)


@require_POST
def run_again(request: Request, project_id: int, table_id: int) -> HttpResponse:
    table = get_table(request, project_id, table_id)
    said = cleaned(AboutForm(request.POST))["about"] if "about" in request.POST else table.about
    about.describe(table, request.user, said)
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
        "matrices": explanation.matrices(suggestion),
        "points": explanation.points(suggestion),
    }
    return render(request, "labeling/why.html", context)
