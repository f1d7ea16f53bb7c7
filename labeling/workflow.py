"""What the shared pages ask of this workflow: its sample, a line of summary, and what waits."""

import io

from django.contrib.auth.models import User
from django.db.models import Count
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from labeling.selectors.tables import columns_in
from labeling.services.file_kinds import SAMPLE, TABLES
from labelwright.imports import services as imports
from labelwright.projects.models import Project, Role
from labelwright.projects.workflows import Task


def load_sample(project: Project, user: User) -> str:
    samples = sorted(SAMPLE.glob("*.csv"))
    files = [imports.add(project, user, TABLES, each.name, io.BytesIO(each.read_bytes())) for each in samples]
    return files[0].table_file.table.get_absolute_url()


def summary(project: Project) -> str:
    counts = columns_in(project).aggregate(
        tables=Count("table", distinct=True), width=Count("pk"), decided=Count("decision")
    )
    if not counts["tables"]:
        return _("No tables yet")
    tables = ngettext("%(tables)d table", "%(tables)d tables", counts["tables"]) % counts
    return f"{tables} · " + _("%(decided)d of %(width)d columns decided") % counts


def waiting(project: Project, user: User) -> list[Task]:
    if project.role == Role.ANNOTATOR:
        return []
    undecided = columns_in(project).filter(decision=None).select_related("table")
    if not (count := undecided.count()):
        return []
    text = ngettext("%d column to name", "%d columns to name", count) % count
    return [Task(text, undecided.earliest("table_id").table.get_absolute_url())]
