"""Creating, renaming and deleting a project."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from labelwright.projects import history
from labelwright.projects.kinds import Kind, register
from labelwright.projects.models import HistoryEntry, Project, Role

NAME_THING = "project/name"


def _put_name_back(entry: HistoryEntry) -> None:
    Project.objects.filter(pk=entry.project_id).update(name=entry.payload["before"])


_TITLE = _("Project")
RENAME = register(
    Kind("projects.rename", _TITLE, _("Renamed the project to “%(name)s”"), _put_name_back, admins_only=True)
)
DELETE = register(Kind("projects.delete", _TITLE, _("Moved the project to the bin")))
RESTORE = register(Kind("projects.restore", _TITLE, _("Restored the project")))


@transaction.atomic
def create_project(user: User, name: str, workflow_key: str) -> Project:
    project = Project.objects.create(name=name, workflow_key=workflow_key)
    project.memberships.create(user=user, role=Role.ADMIN)
    project.role = Role.ADMIN
    return project


@transaction.atomic
def rename(project: Project, user: User, name: str, version: int | None = None) -> None:
    history.lock(project)
    project.refresh_from_db(fields=["name"])
    if name == project.name:
        return
    history.require_version(project, version, NAME_THING)
    history.record(project, user, RENAME, {"name": name}, {"before": project.name}, changed=[NAME_THING])
    project.name = name
    project.save(update_fields=["name"])


@transaction.atomic
def move_to_bin(project: Project, user: User) -> None:
    project.deleted_at = timezone.now()
    if Project.objects.filter(pk=project.pk, deleted_at=None).update(deleted_at=project.deleted_at):
        history.record(project, user, DELETE)


@transaction.atomic
def restore(project: Project, user: User) -> None:
    project.deleted_at = None
    if Project.objects.filter(pk=project.pk, deleted_at__isnull=False).update(deleted_at=None):
        history.record(project, user, RESTORE)
