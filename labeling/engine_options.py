"""Gathers what the engine needs for one table: the project's choices, and what people approved before."""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from labeling import name_lists
from labeling.engine.memory import Remembered
from labeling.engine.options import Options, default_model
from labeling.engine.sources import HEADER_ROW, Candidate
from labeling.models import Decision, Setup, Table
from labelwright.projects.access import visible_projects
from labelwright.projects.models import Project, Role

_MOST_REMEMBERED = 2000
# The user said that these are the names, so the model's are only alternatives.
_HEADER_WEIGHT = 10_000.0


def options_for(table: Table, user: User) -> Options:
    setup = Setup.of(table.project)
    own_names = _own_names(table.project)
    named = Decision.objects.filter(column__table=table, ignored=False)
    return Options(
        model=setup.model or default_model(),
        language=setup.language,
        assignment=setup.assignment,
        labels=own_names + _header_names(table),
        only_labels=setup.only_own_names and bool(own_names),
        remembered=_remembered(table, user),
        fixed=dict(named.values_list("column__position", "name")),
    )


def _own_names(project: Project) -> list[Candidate]:
    return [
        Candidate(name, weight, reason=_("From “%s”.") % name_list.title)
        for name_list in name_lists.lists_of(project)
        for name, weight in name_list.names
    ]


def _header_names(table: Table) -> list[Candidate]:
    return [
        Candidate(header.strip(), _HEADER_WEIGHT, origin=HEADER_ROW, column=position)
        for position, header in table.columns.values_list("position", "header")
        if header.strip()
    ]


def _remembered(table: Table, user: User) -> list[Remembered]:
    projects = visible_projects(user, Role.ANALYST)
    # All members read the reasons, so these name only projects that all of them may see.
    known_to_all = projects
    for member in table.project.memberships.exclude(user=user).select_related("user"):
        known_to_all = known_to_all.filter(pk__in=visible_projects(member.user).values("pk"))
    project_names = dict(known_to_all.values_list("pk", "name"))

    def place(table_name: str, project_id: int) -> str:
        if project_id == table.project_id:
            return f"“{table_name}”"
        if project_id in project_names:
            return _("“%(table)s” in “%(project)s”") % {
                "table": table_name,
                "project": project_names[project_id],
            }
        return _("a table of another project")

    decisions = (
        Decision.objects.filter(
            ignored=False, column__table__project__in=projects.values("pk"), column__table__deleted_at=None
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
