"""Changing a project's choices for the engine, and undoing that."""

from dataclasses import asdict, replace
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from labeling.engine.evidence.options import EvidenceOptions
from labeling.models import Setup
from labeling.selectors.setup import choices_of
from labelwright.projects import history
from labelwright.projects.models import HistoryEntry, Project


@transaction.atomic
def change(project: Project, user: User, choices: dict[str, Any]) -> None:
    before = choices_of(project)
    Setup.objects.update_or_create(project=project, defaults=choices)
    if (after := choices_of(project)) != before:
        summary = _("Changed how names are found")
        history.record(project, user, "labeling.setup", summary, {"before": before, "after": after})


def add_source(project: Project, user: User, key: str) -> None:
    evidence = EvidenceOptions(**Setup.of(project).sources)
    change(project, user, {"sources": asdict(replace(evidence, sources=[*evidence.sources, key]))})


def undo(entry: HistoryEntry) -> None:
    if choices_of(entry.project) != entry.payload["after"]:
        raise history.CannotUndo(_("These settings have been changed again since."))
    Setup.objects.filter(project=entry.project).update(**entry.payload["before"])
