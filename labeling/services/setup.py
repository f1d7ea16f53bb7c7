"""Changing a project's choices for the engine."""

from dataclasses import asdict, replace
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from labeling.engine.evidence.options import EvidenceOptions
from labeling.models import Setup
from labeling.selectors.setup import choices_of
from labelwright.projects import history
from labelwright.projects.kinds import Kind, register
from labelwright.projects.models import HistoryEntry, Project


@transaction.atomic
def change(project: Project, user: User, choices: dict[str, Any], version: int | None = None) -> None:
    """A form that is sent twice asks for what is so already, and is not out of date."""
    history.lock(project)
    before = choices_of(project)
    after = before | choices
    if _meaning(after) == _meaning(before):
        return
    history.require_version(project, version, Setup.thing)
    Setup.objects.update_or_create(project=project, defaults=after)
    history.record(project, user, CHANGE, {}, {"before": before, "after": after}, changed=[Setup.thing])


@transaction.atomic
def add_source(project: Project, user: User, key: str) -> None:
    history.lock(project)
    evidence = EvidenceOptions(**Setup.of(project).sources)
    change(project, user, {"sources": asdict(replace(evidence, sources=[*evidence.sources, key]))})


def _meaning(choices: dict[str, Any]) -> dict[str, Any]:
    return choices | {"sources": EvidenceOptions(**choices["sources"])}


def _put_back(entry: HistoryEntry) -> None:
    Setup.objects.filter(project=entry.project).update(**entry.payload["before"])


CHANGE = register(Kind("labeling.setup", _("Advanced"), _("Changed how names are found"), _put_back))
