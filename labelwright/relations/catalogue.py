"""Finds relations, in one project or in all that a user may read."""

from collections.abc import Callable, Sequence

from django.contrib.auth.models import User
from django.http import Http404
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.projects import workflows
from labelwright.projects.access import visible_projects
from labelwright.projects.models import Project, Role
from labelwright.relations.relation import Relation

#: Each gives the relations that are made from a project's own.
DERIVERS: list[Callable[[Project, Sequence[Relation]], Sequence[Relation]]] = []


def of_project(project: Project) -> Sequence[Relation]:
    own = workflows.of(project).relations(project)
    return [*own, *(derived for derive in DERIVERS for derived in derive(project, own))] if own else []


def find(project: Project, key: str) -> Relation | None:
    return next((relation for relation in of_project(project) if relation.key == key), None)


def find_or_404(project: Project, key: str) -> Relation:
    relation = find(project, key)
    if relation is None:
        raise Http404
    return relation


def choices(user: User, exclude: Project | None = None) -> list[tuple[str, str]]:
    """For a menu: the reference and caption of each relation that the user may read."""
    return [
        (f"{project.pk}/{relation.key}", f"{project.name} › {relation.name}")
        for project in visible_projects(user, Role.ANALYST).order_by("name", "pk")
        if project != exclude
        for relation in of_project(project)
    ]


def resolve(user: User, reference: str) -> Relation:
    """The relation that a reference from `choices` names, if the user may still read it."""
    project_id, _slash, key = reference.partition("/")
    projects = visible_projects(user, Role.ANALYST)
    project = projects.filter(pk=int(project_id)).first() if project_id.isdecimal() else None
    relation = find(project, key) if project else None
    if relation is None:
        raise LabelwrightError(_("That table is gone, or is in a project that you cannot read."))
    return relation
