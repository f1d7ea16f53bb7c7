"""What the table page's views start from, and how they answer a change."""

from django.contrib import messages
from django.http import HttpResponse
from django.utils.translation import gettext as _
from django_htmx.http import trigger_client_event

from labelwright.errors import LabelwrightError
from labelwright.projects.access import get_project
from labelwright.relations import catalogue
from labelwright.relations.address import Address
from labelwright.relations.query import Query
from labelwright.relations.relation import Relation
from labelwright.relations.table import Table, at_once
from labelwright.web.requests import Request, go_back


def get_relation(request: Request, project_id: int, key: str) -> Relation:
    return catalogue.find_or_404(get_project(request, project_id), key)


def get_table(request: Request, relation: Relation) -> Table:
    """As the page shows it: the old one, while a job makes the new."""
    table, _job = at_once(relation, request.user)
    if table is None:
        raise LabelwrightError(_("The table is still being made."))
    return table


def get_query(request: Request, project_id: int, key: str) -> tuple[Address, Query]:
    relation = get_relation(request, project_id, key)
    address = Address.read(relation, request.GET)
    return address, Query(get_table(request, relation), address.selection)


def changed(request: Request, message: str) -> HttpResponse:
    messages.success(request, message)
    if not request.htmx:
        return go_back(request)
    return trigger_client_event(HttpResponse(status=204), "table-changed", {"target": "body"})
