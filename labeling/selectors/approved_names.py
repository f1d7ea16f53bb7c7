"""Names that were approved before, and who may be shown those of another project."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from labeling.engine.approved_names import ApprovedName, recognise
from labeling.engine.sampling import Sample
from labeling.models import Decision, Table
from labelwright.imports.models import State
from labelwright.projects.access import roles_from, visible_projects
from labelwright.projects.models import Project, Role

_MOST_APPROVED = 2000


def approved_before(table: Table, user: User) -> list[ApprovedName]:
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
        Decision.objects.filter(column__table__project__in=list(project_names))
        .filter(column__table__file__state=State.PRESENT, column__position__isnull=False)
        .exclude(column__table=table)
        .order_by("-decided_at")
        .values_list(
            "name", "column__fingerprint", "column__table", "column__table__name", "column__table__project"
        )
    )
    return [
        ApprovedName(
            name, fingerprint, str(table_id), place(table_name, project_id), project_id != table.project_id
        )
        for name, fingerprint, table_id, table_name, project_id in decisions[:_MOST_APPROVED]
    ]


def source_projects(table: Table, sample: Sample, approved: Sequence[ApprovedName]) -> list[Project]:
    """The other projects whose names a run on this sample brings back."""
    table_ids = {found.approved.table for found in recognise(sample, approved).values()}
    return list(Project.objects.filter(tables__in=table_ids).exclude(pk=table.project_id).distinct())


def may_see_suggestions(table: Table, user: User) -> bool:
    """Teams change after a run. It is all or none, as one name is evidence for the others."""
    readable = user.memberships.filter(role__in=roles_from(Role.ANALYST)).values("project")
    return not table.names_from.exclude(pk__in=readable).exists()
