"""What the shared pages ask of this workflow: its sample, a line of summary, and what waits."""

import io
from importlib import resources

from django.contrib.auth.models import User
from django.db.models import Count
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from labeling.models import Column
from labeling.selectors.tables import tables_of
from labeling.services.tables import accept, add_table, read
from labelwright.projects.models import Project, Role
from labelwright.projects.workflows import Task


def load_sample(project: Project, user: User) -> str:
    files = sorted(resources.files("labeling").joinpath("sample").iterdir(), key=lambda file: file.name)
    tables = [add_table(project, user, file.name, io.BytesIO(file.read_bytes())) for file in files]
    for table in tables:
        accept(table, user, read(table))
    return tables[0].get_absolute_url()


def summary(project: Project) -> str:
    counts = tables_of(project).aggregate(
        tables=Count("pk", distinct=True), width=Count("columns"), decided=Count("columns__decision")
    )
    if not counts["tables"]:
        return _("No tables yet")
    tables = ngettext("%(tables)d table", "%(tables)d tables", counts["tables"]) % counts
    return f"{tables} · " + _("%(decided)d of %(width)d columns decided") % counts


def waiting(project: Project, user: User) -> list[Task]:
    if project.role == Role.ANNOTATOR:
        return []
    undecided = Column.objects.filter(table__in=tables_of(project), decision=None).select_related("table")
    if not (count := undecided.count()):
        return []
    text = ngettext("%d column to name", "%d columns to name", count) % count
    return [Task(text, undecided.earliest("table_id").table.get_absolute_url())]
