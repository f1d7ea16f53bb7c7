"""Changing a project's choices for the engine, and undoing that."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.forms.models import model_to_dict
from django.utils.translation import gettext as _

from labeling.models import Setup
from labelwright.projects import history
from labelwright.projects.models import HistoryEntry, Project


def current(project: Project) -> dict[str, Any]:
    return model_to_dict(Setup.of(project), exclude=["id", "project"])


@transaction.atomic
def change(project: Project, user: User, choices: dict[str, Any]) -> None:
    before = current(project)
    Setup.objects.update_or_create(project=project, defaults=choices)
    if (after := current(project)) != before:
        summary = _("Changed how names are found")
        history.record(project, user, "labeling.setup", summary, {"before": before, "after": after})


def undo(entry: HistoryEntry) -> None:
    if current(entry.project) != entry.payload["after"]:
        raise history.CannotUndo(_("These settings have been changed again since."))
    Setup.objects.filter(project=entry.project).update(**entry.payload["before"])
