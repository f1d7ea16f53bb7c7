"""Creating, renaming and deleting a project."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from labelwright.projects import history
from labelwright.projects.models import HistoryEntry, Project, Role


@transaction.atomic
def create_project(user: User, name: str, workflow_key: str) -> Project:
    project = Project.objects.create(name=name, workflow_key=workflow_key)
    project.memberships.create(user=user, role=Role.ADMIN)
    project.role = Role.ADMIN
    return project


@transaction.atomic
def rename(project: Project, user: User, name: str) -> None:
    if name == project.name:
        return
    summary = _("Renamed the project to “%s”") % name
    history.record(project, user, "projects.rename", summary, {"before": project.name, "after": name})
    project.name = name
    project.save(update_fields=["name"])


def undo_rename(entry: HistoryEntry) -> None:
    unchanged = Project.objects.filter(pk=entry.project_id, name=entry.payload["after"])
    if not unchanged.update(name=entry.payload["before"]):
        raise history.CannotUndo(_("The project has been renamed again since."))


@transaction.atomic
def move_to_bin(project: Project, user: User) -> None:
    project.deleted_at = timezone.now()
    project.save(update_fields=["deleted_at"])
    history.record(project, user, "projects.delete", _("Moved the project to the bin"), {})


@transaction.atomic
def restore(project: Project, user: User) -> None:
    project.deleted_at = None
    project.save(update_fields=["deleted_at"])
    history.record(project, user, "projects.restore", _("Restored the project"), {})
