"""What a request's address names, if its sender may see it."""

from django.http import Http404
from django.shortcuts import get_object_or_404

from labeling.models import Column, Table
from labeling.selectors.tables import AcceptedTable, accepted_tables, columns_of
from labelwright.projects.access import get_project
from labelwright.web.requests import Request


def get_accepted(request: Request, project_id: int, table_id: int) -> AcceptedTable:
    project = get_project(request, project_id, "labeling")
    if not (found := accepted_tables(project, table__pk=table_id)):
        raise Http404
    found[0].table.project = project
    return found[0]


def get_table(request: Request, project_id: int, table_id: int) -> Table:
    return get_accepted(request, project_id, table_id).table


def get_column(request: Request, project_id: int, table_id: int, number: int) -> Column:
    return get_object_or_404(columns_of(get_table(request, project_id, table_id)), position=number - 1)
