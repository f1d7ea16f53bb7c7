"""Checking a sample of cells."""

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from labelwright.relations import columns, edits, samples
from labelwright.relations.cells import get_cell
from labelwright.relations.forms import EditForm
from labelwright.relations.relation import Relation
from labelwright.relations.views.grid import shown_text
from labelwright.relations.views.lookup import get_relation, get_table
from labelwright.web.forms import cleaned
from labelwright.web.requests import Request

_MOST_COLUMNS = 40


@require_http_methods(["GET", "POST"])
def check(request: Request, project_id: int, key: str) -> HttpResponse:
    """`only` keeps to one column. Without it, the column with the fewest verdicts is next."""
    relation = get_relation(request, project_id, key)
    if request.method == "POST":
        _judge(request, relation)
    table = get_table(request, relation)
    only = columns.find(relation, table.flaggable, wanted) if (wanted := request.GET.get("only")) else None
    listed = [each for at, each in enumerate(table.flaggable) if at < _MOST_COLUMNS or each == only]
    found = samples.samples_of(table, listed)
    waiting = [each for each in found if each.next_row is not None and only in (None, each.column)]
    sample = min(waiting, key=lambda each: each.checked, default=None)
    cell = get_cell(table, sample.next_row, sample.column) if sample and sample.next_row is not None else None
    context = {"relation": relation, "samples": found, "found": cell, "only": only}
    return render(request, "relations/sample.html", context | {"text": cell and shown_text(cell.cell.value)})


@transaction.atomic
def _judge(request: Request, relation: Relation) -> None:
    """A value that is typed says that the cell is wrong, and mends it."""
    given = cleaned(EditForm(request.POST))
    column = columns.find(relation, relation.columns(), given["of"])
    right = request.POST.get("verdict") == "right"
    samples.judge(relation, request.user, given["row"], column, right=right, version=given["version"])
    if given["value"] and not right:
        edits.edit(relation, request.user, given["row"], column, given["value"])
