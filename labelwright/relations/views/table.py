"""The table page."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh, replace_url

from labelwright.errors import LabelwrightError
from labelwright.files.writers import WRITERS
from labelwright.projects import history
from labelwright.projects.access import get_project
from labelwright.relations import catalogue, columns, edits, formats, walking
from labelwright.relations.address import Address
from labelwright.relations.query import Query
from labelwright.relations.relation import Relation
from labelwright.relations.selected import chosen
from labelwright.relations.selection import ANY, CONFIDENCE
from labelwright.relations.table import at_once
from labelwright.relations.views import filters
from labelwright.relations.views.grid import Grid, cell_id
from labelwright.relations.views.lookup import changed, get_relation, get_table
from labelwright.web.forms import cleaned
from labelwright.web.requests import Request

_MOST_SOURCES = 500
# The form above the table has fields of its own for these.
_IN_THE_FORM = {"search", "rows", "min_confidence", "max_confidence", "source", "state"}


class _RowForm(forms.Form):
    row = forms.IntegerField(required=False, min_value=0, max_value=2**63 - 1)


class _NextForm(forms.Form):
    after = forms.IntegerField(required=False, min_value=0, max_value=2**63 - 1)
    page = forms.IntegerField(required=False, min_value=1, max_value=2**31)


@require_GET
def index(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    relations = catalogue.of_project(project)
    if len({relation.stored_as for relation in relations}) == 1:
        return redirect("relations:table", project.pk, relations[0].key)
    context = {"project": project, "relations": relations, "writers": WRITERS}
    return render(request, "relations/index.html", context | {"format": formats.last_chosen(request.user)})


@require_GET
@ensure_csrf_cookie
def page(request: Request, project_id: int, key: str) -> HttpResponse:
    relation = get_relation(request, project_id, key)
    if request.htmx.trigger == "waiting":
        return HttpResponseClientRefresh()
    if row := cleaned(_RowForm(request.GET))["row"]:
        grid = Grid(get_table(request, relation), Address.read(relation, request.GET))
        place = walking.place_and_next(grid.query, row)[0]
        focused = next((cell_id(row, column) for column in grid.selected.chosen), "")
        return draw(request, relation, place // grid.size + 1, focused)
    return draw(request, relation, request.GET.get("page"), request.GET.get("cell", ""))


@require_GET
def counts(request: Request, project_id: int, key: str) -> HttpResponse:
    relation = get_relation(request, project_id, key)
    address = Address.read(relation, request.GET)
    context = {"grid": Grid(get_table(request, relation), address), "address": address, "relation": relation}
    return render(request, "relations/table_head.html#counts", context)


@require_GET
def next_flagged(request: Request, project_id: int, key: str) -> HttpResponse:
    relation, given = get_relation(request, project_id, key), cleaned(_NextForm(request.GET))
    grid = Grid(get_table(request, relation), Address.read(relation, request.GET))
    start = ((given["page"] or 1) - 1) * grid.size
    found = walking.next_flagged(grid.query, grid.walked, given["after"] or 0, start)
    if found is None:
        return draw(request, relation, given["page"])
    return draw(request, relation, found.place // grid.size + 1, cell_id(found.row, found.column))


@require_GET
def choose_columns(request: Request, project_id: int, key: str) -> HttpResponse:
    relation = get_relation(request, project_id, key)
    address, available = Address.read(relation, request.GET), columns.all_columns(relation)
    kept = chosen(relation, available, address.shown(available))
    others = [column for column in available if column.id not in {each.id for each, _name in kept}]
    choices = [(column, "" if name == column.name else name, True) for column, name in kept]
    context = {
        "address": address,
        "others": address.but(columns=None, origin=False).pairs,
        "choices": choices + [(column, "", False) for column in others],
    }
    return render(request, "relations/choose_columns.html", context)


@require_POST
def undo(request: Request, project_id: int, key: str) -> HttpResponse:
    relation = get_relation(request, project_id, key)
    entry = history.undo_last(relation.project, request.user, edits.subject_of(relation))
    return changed(request, _("Undone: %s") % entry.words)


def draw(request: Request, relation: Relation, page_number: Any, focused: str = "") -> HttpResponse:
    """The whole page, or for htmx the rows and the head. `focused` is a cell's id."""
    table, job = at_once(relation, request.user)
    address, context = (
        Address.plain(relation),
        {"project": relation.project, "relation": relation, "job": job},
    )
    shown: dict[str, Any] = {}
    try:
        address = Address.read(relation, request.GET)
        if table and table.columns:
            shown = _shown(Grid(table, address, page_number, focused), whole=not request.htmx)
    except LabelwrightError as error:
        shown = {"fault": str(error)}
    hidden = [pair for pair in address.pairs if pair[0] not in _IN_THE_FORM]
    shown |= context | {"address": address, "table": table, "hidden": hidden}
    shown["remark"] = "" if relation.template else relation.remark()
    others = catalogue.of_project(relation.project)
    shown["views"] = [each for each in others if each.stored_as == relation.stored_as]
    number = shown["grid"].page.number if "grid" in shown else 1
    shown["here"] = address.url(page=number) if number > 1 else address.url()
    if request.htmx and table is None:
        return HttpResponseClientRefresh()
    if request.htmx:
        return replace_url(render(request, "relations/table_update.html", shown), shown["here"])
    return render(request, "relations/table.html", shown)


def _shown(grid: Grid, *, whole: bool) -> dict[str, Any]:
    address, page = grid.address, grid.page
    numbers = {
        "first": 1,
        "previous": page.number - 1,
        "next": page.number + 1,
        "last": page.paginator.num_pages,
    }
    return {
        "grid": grid,
        "rows": grid.rows(),
        "filters": filters.in_words(address, grid.query),
        "sources": _sources(grid) if whole else [],
        "pages": {name: address.url(page=number) for name, number in numbers.items()},
        "links": {
            "unfiltered": address.unfiltered().url(),
            "flagged": address.but(flagged=ANY).url(),
            "least_sure": address.but(sort=CONFIDENCE, descending=False).url(),
            "model_rows": address.but(min_confidence=0).url(),
        },
    }


def _sources(grid: Grid) -> list[str]:
    query = Query(grid.table, grid.address.unfiltered().but(min_confidence=0).selection)
    found = query.remembered(f"SELECT DISTINCT source FROM {query.rows} ORDER BY 1 LIMIT ?", _MOST_SOURCES)
    return [source for (source,) in found]
