"""Names that were approved before, and who may be shown those of another project."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db.models import F
from django.utils.translation import gettext as _

from labeling.engine.memory import Remembered, recognise
from labeling.engine.sampling import Sample
from labeling.models import Decision, Suggestion, Table
from labelwright.projects.access import roles_from, visible_projects
from labelwright.projects.models import Project, Role

_MOST_REMEMBERED = 2000


def approved_before(table: Table, user: User) -> list[Remembered]:
    """From the projects that everyone who reads this one's suggestions may read, the newest first."""
    projects = visible_projects(user, Role.ANALYST)
    readers = table.project.memberships.filter(role__in=roles_from(Role.ANALYST)).exclude(user=user)
    for reader in readers.select_related("user"):
        projects = projects.filter(pk__in=visible_projects(reader.user, Role.ANALYST).values("pk"))
    project_names = dict(projects.values_list("pk", "name"))

    def place(table_name: str, project_id: int) -> str:
        if project_id == table.project_id:
            return f"“{table_name}”"
        return _("“%(table)s” in “%(project)s”") % {"table": table_name, "project": project_names[project_id]}

    decisions = (
        Decision.objects.filter(
            ignored=False, column__table__project__in=list(project_names), column__table__deleted_at=None
        )
        .exclude(column__table=table)
        .order_by("-decided_at")
        .values_list(
            "name", "column__fingerprint", "column__table", "column__table__name", "column__table__project"
        )
    )
    return [
        Remembered(name, fingerprint, str(table_id), place(table_name, project_id))
        for name, fingerprint, table_id, table_name, project_id in decisions[:_MOST_REMEMBERED]
    ]


def lenders(table: Table, sample: Sample, remembered: Sequence[Remembered]) -> list[Project]:
    """The other projects whose names a run on this sample brings back."""
    table_ids = {found.remembered.table for found in recognise(sample, remembered).values()}
    return list(Project.objects.filter(tables__in=table_ids).exclude(pk=table.project_id).distinct())


def may_see_suggestions(table: Table, user: User) -> bool:
    """Teams change after a run. It is all or none, as one name is evidence for the others."""
    readable = user.memberships.filter(role__in=roles_from(Role.ANALYST)).values("project")
    return not table.remembered_from.exclude(pk__in=readable).exists()


def forget(instance: Project, **signal: Any) -> None:
    """A project that is erased takes its names out of the others' suggestions."""
    Suggestion.objects.filter(column__table__remembered_from=instance).delete()
    Table.objects.filter(remembered_from=instance).update(revision=F("revision") + 1)
