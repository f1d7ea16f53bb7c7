"""The focused cell, below the table: what it was read from, and changing it."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import reswap, retarget, trigger_client_event

from labelwright.relations import columns, edits, walking
from labelwright.relations.address import Address
from labelwright.relations.cells import OWN_FIRST, SAME_REASON, SAME_TEXT, get_cell
from labelwright.relations.forms import CellForm, EditForm
from labelwright.relations.relation import Column, Relation
from labelwright.relations.views import table as table_page
from labelwright.relations.views.grid import Grid, cell_id, in_words
from labelwright.relations.views.lookup import get_query, get_relation, get_table
from labelwright.values.flags import Cause
from labelwright.web.forms import cleaned
from labelwright.web.requests import Request, go_back


@require_GET
def show(request: Request, project_id: int, key: str) -> HttpResponse:
    address, query = get_query(request, project_id, key)
    given = cleaned(CellForm(request.GET))
    found = get_cell(query.table, given["row"], query.column(given["of"]))
    flag, relation = found.cell.flag, address.relation
    more = {"row": found.row, "of": found.column.reference, "page": request.GET.get("page", 1)}
    context: dict[str, Any] = {
        "found": found,
        "relation": relation,
        "place": relation.describe(found.origin),
        "candidates": [(text, in_words(found.column, text)) for text in found.candidates],
        "menu": address.url("column", of=found.column.reference),
        "editable": found.column in query.table.editable,
        "urls": {name: address.url(name, page=more["page"]) for name in ("edit", "take_back")},
        "open": relation.source_url(found.row, None, "", "") and address.url("open", **more),
    }
    if flag and flag.cause is Cause.SAME_KEY:
        context["same_key"] = address.unfiltered().but(same_key=found.row).url()
    elif flag:
        context |= {"same_text": found.count_alike(SAME_TEXT), "same_reason": found.count_alike(SAME_REASON)}
    return render(request, "relations/cell.html", context)


@require_POST
def edit(request: Request, project_id: int, key: str) -> HttpResponse:
    relation, given = get_relation(request, project_id, key), cleaned(EditForm(request.POST))
    column = columns.find(relation, relation.columns(), given["of"])
    if given["alike"] == OWN_FIRST:
        edits.take_first_candidates(relation, request.user, given["row"], column, version=given["version"])
        return _redrawn(request, relation, given["row"], column, whole=True)
    is_candidate = "candidate" in request.POST or given["alike"] == SAME_REASON
    count = edits.edit(
        relation,
        request.user,
        given["row"],
        column,
        given["candidate"] if is_candidate else given["value"].replace("\r\n", "\n"),
        plain=is_candidate,
        alike=given["alike"],
        version=given["version"],
    )
    return _redrawn(request, relation, given["row"], column, whole=count > 1)


@require_POST
def take_back(request: Request, project_id: int, key: str) -> HttpResponse:
    relation, given = get_relation(request, project_id, key), cleaned(CellForm(request.POST))
    column = columns.find(relation, relation.columns(), given["of"])
    edits.take_back(relation, request.user, given["row"], column, version=given["version"])
    return _redrawn(request, relation, given["row"], column, whole=False)


@require_GET
def open_source(request: Request, project_id: int, key: str) -> HttpResponse:
    """The next match is found now, as a correction may take this row out of the filter."""
    relation, given = get_relation(request, project_id, key), cleaned(CellForm(request.GET))
    address = Address.read(relation, request.GET)
    grid = Grid(get_table(request, relation), address)
    row, column = given["row"], grid.query.column(given["of"])
    place, following = walking.place_and_next(grid.query, row)
    back = address.url(page=place // grid.size + 1, cell=cell_id(row, column))
    is_filtered = address.selection.sort or address != address.unfiltered()
    then = address.url("open", row=following, of=column.reference) if following and is_filtered else ""
    if not (url := relation.source_url(row, column, back, then)):
        raise Http404
    return redirect(url)


def _redrawn(request: Request, relation: Relation, row: int, column: Column, *, whole: bool) -> HttpResponse:
    """One row is drawn alone, at a cost that does not grow with the table, and stays where it is."""
    if not request.htmx:
        return go_back(request)
    if whole or column.rules.key:
        page = table_page.draw(request, relation, request.GET.get("page"), cell_id(row, column))
        return reswap(retarget(page, "#table"), "outerHTML")
    grid = Grid(get_table(request, relation), Address.read(relation, request.GET))
    response = render(request, "relations/row.html", {"row": grid.shown(grid.selected.one(row))[0]})
    for event in ("cell-edited", f"edited-{column.id}"):
        trigger_client_event(response, event, {"target": "body"})
    return reswap(retarget(response, f"#row-{row}"), "outerHTML")
