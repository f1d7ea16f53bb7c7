"""Changing a column's rules from the table page."""

import io
import json

from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from labelwright.errors import LabelwrightError, OutOfDate
from labelwright.files import schemas
from labelwright.files.limits import FILE_SIZE
from labelwright.files.text import storable
from labelwright.relations import columns, proposals, rules
from labelwright.relations.forms import RulesForm
from labelwright.relations.profiles import commonest
from labelwright.relations.query import Query
from labelwright.relations.relation import Column, Relation
from labelwright.relations.selection import Selection
from labelwright.relations.views.lookup import changed, get_relation, get_table
from labelwright.values.spellings import CLEAR, Merge, Reason
from labelwright.web.downloads import file_download
from labelwright.web.requests import Request

_MOST_MERGES = 300
_REASONS = {
    Reason.SAME: gettext_lazy("The same but for case, accents, signs or order"),
    Reason.TYPO: gettext_lazy("Spelt nearly alike"),
    Reason.SHORT: gettext_lazy("A short form"),
    Reason.PHRASE: gettext_lazy("A phrase that holds it"),
}


@require_POST
def save(request: Request, project_id: int, key: str) -> HttpResponse:
    relation, column = _column(request, project_id, key)
    wanted = RulesForm(column, request.POST).rules()
    rules.set_rules(relation, request.user, column, wanted, request.POST.get("version", ""))
    return changed(request, _("Saved the rules of “%s”.") % column.name)


@require_POST
def accept(request: Request, project_id: int, key: str) -> HttpResponse:
    relation, column = _column(request, project_id, key)
    seen = request.POST.get("proposal")
    if seen != rules.version_of(column.rules):  # Or else it was sent twice.
        proposed = proposals.propose(get_table(request, relation), column)
        if proposed is None or seen != rules.version_of(proposed.rules):
            raise OutOfDate(_("Nothing was saved, because the column has changed. Open its menu again."))
        rules.set_rules(relation, request.user, column, proposed.rules, rules.version_of(column.rules))
    return changed(request, _("Saved the rules of “%s”.") % column.name)


@require_http_methods(["GET", "POST"])
def merges(request: Request, project_id: int, key: str) -> HttpResponse:
    relation, column = _column(request, project_id, key)
    if request.method == "POST":
        numbers = request.POST.getlist("merge") + ["own"] * bool(request.POST.get("spelling-own"))
        pairs = ((f"spelling-{number}", f"value-{number}") for number in numbers)
        given = [[storable(request.POST.get(name, "")).strip() for name in pair] for pair in pairs]
        if not all(spelling and value for spelling, value in given):
            raise LabelwrightError(_("Each spelling that is ticked needs a value to stand for."))
        rules.merge(relation, request.user, column, {pair[0]: pair[1] for pair in given})
        return changed(request, _("Merged. This holds for later files too."))
    table = get_table(request, relation)
    found = proposals.merges(table, column)[:_MOST_MERGES]
    listed = [(merge, _REASONS[merge.reason], _is_clear(merge)) for merge in found]
    values = commonest(Query(table, Selection(min_confidence=0)), column, _MOST_MERGES)
    return render(request, "relations/merges.html", {"column": column, "merges": listed, "values": values})


@require_http_methods(["GET", "POST"])
def load(request: Request, project_id: int, key: str) -> HttpResponse:
    relation = get_relation(request, project_id, key)
    if request.method == "GET":
        return render(
            request, "relations/load_rules.html", {"project": relation.project, "relation": relation}
        )
    found = _schema(request)
    unknown = rules.load(relation, request.user, found.columns)
    for problem in found.problems:
        messages.warning(request, problem.message)
    if unknown:
        messages.warning(request, _("The table has no column for: %s.") % ", ".join(unknown))
    return changed(request, _("Loaded the rules."))


@require_GET
def as_schema(request: Request, project_id: int, key: str) -> FileResponse:
    relation = get_relation(request, project_id, key)
    schema = schemas.as_table_schema([rules.plain(column) for column in relation.columns() if column.own])
    content = json.dumps(schema, ensure_ascii=False, indent=2).encode()
    return file_download(relation.name, "schema.json", "application/json", lambda out: out.write(content))


def _is_clear(merge: Merge) -> bool:
    """A phrase may hold several values, or deny the one that it holds."""
    return merge.score >= CLEAR and merge.reason is not Reason.PHRASE


def _schema(request: Request) -> schemas.Target:
    table = request.POST.get("table", "").strip()
    if file := request.FILES.get("file"):
        FILE_SIZE.check(file.size or 0)
        return schemas.read_rules(io.BytesIO(file.read()), file.name or "", table)
    if pasted := storable(request.POST.get("pasted", "")).strip():
        return schemas.read_rules(io.BytesIO(pasted.encode()), "", table)
    raise LabelwrightError(_("Choose a file, or paste some text."))


def _column(request: Request, project_id: int, key: str) -> tuple[Relation, Column]:
    relation = get_relation(request, project_id, key)
    return relation, columns.find(relation, relation.columns(), request.GET.get("of", ""))
