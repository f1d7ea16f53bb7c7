from django.shortcuts import get_object_or_404

from labeling.models import Column, Table
from labeling.selectors.tables import tables_of
from labelwright.projects.access import get_project
from labelwright.web.requests import Request


def get_table(request: Request, project_id: int, table_id: int) -> Table:
    return get_object_or_404(tables_of(get_project(request, project_id, "labeling")), pk=table_id)


def get_column(request: Request, project_id: int, table_id: int, number: int) -> Column:
    return get_object_or_404(get_table(request, project_id, table_id).columns, position=number - 1)
