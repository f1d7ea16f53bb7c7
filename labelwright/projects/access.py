"""Who may see a project. Every view reaches its project, and all that is in it, through here."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404

from labelwright.projects.models import Project, Role
from labelwright.web.requests import Request


def roles_from(role: str) -> list[str]:
    """`role` and those above it."""
    return Role.values[: Role.values.index(role) + 1]


def visible_projects(user: User, role: str = Role.ANNOTATOR, *, deleted: bool = False) -> QuerySet[Project]:
    """The projects in which the user has at least `role`."""
    return Project.objects.filter(
        memberships__user=user, memberships__role__in=roles_from(role), deleted_at__isnull=not deleted
    ).annotate(**{"role": F("memberships__role")})


def get_project(
    request: Request, project_id: int, workflow: str = "", role: str = Role.ANALYST, *, deleted: bool = False
) -> Project:
    """404 for an outsider, who must not learn that the project exists; 403 for a member below `role`."""
    projects = visible_projects(request.user, deleted=deleted)
    project = get_object_or_404(
        projects.filter(workflow_key=workflow) if workflow else projects, pk=project_id
    )
    if project.role not in roles_from(role):
        raise PermissionDenied
    return project


def may_start_projects(user: User) -> bool:
    """Whoever starts a project can invite people, so someone who only annotates may not."""
    return user.is_superuser or user.memberships.filter(role__in=roles_from(Role.ANALYST)).exists()


def require_starter(user: User) -> None:
    if not may_start_projects(user):
        raise PermissionDenied


def require_site_admin(user: User) -> None:
    if not user.is_superuser:
        raise PermissionDenied
