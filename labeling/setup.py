"""Changing a project's choices for the engine, and undoing that."""

from dataclasses import asdict, replace
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.forms.models import model_to_dict
from django.utils.translation import gettext as _

from labeling.engine.counts.options import SOURCES, EvidenceOptions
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


def privacy_warnings(project: Project) -> list[str]:
    """One for each chosen source that is sent cell values off this machine."""
    chosen = (SOURCES[key] for key in EvidenceOptions(**Setup.of(project).sources).sources)
    return [source.privacy for source in chosen if source.enabled and source.leaves_machine]


def add_source(project: Project, user: User, key: str) -> None:
    evidence = EvidenceOptions(**Setup.of(project).sources)
    change(project, user, {"sources": asdict(replace(evidence, sources=[*evidence.sources, key]))})


def undo(entry: HistoryEntry) -> None:
    if current(entry.project) != entry.payload["after"]:
        raise history.CannotUndo(_("These settings have been changed again since."))
    Setup.objects.filter(project=entry.project).update(**entry.payload["before"])
