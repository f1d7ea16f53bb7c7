"""Changing a project's choices for the engine."""

from dataclasses import asdict, replace
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from labeling.engine.evidence.options import EvidenceOptions
from labeling.models import Setup
from labeling.selectors.setup import choices_of
from labeling.selectors.tables import unfinished_tables
from labeling.services import suggestions
from labelwright.projects import history
from labelwright.projects.kinds import Kind, register
from labelwright.projects.models import HistoryEntry, Project

_OWN_FIELDS = {"language", "model", "assignment", "style", "only_own_names"}


@transaction.atomic
def change(project: Project, user: User, choices: dict[str, Any]) -> None:
    """Only these choices, so a page that is out of date reverts none of the others."""
    history.lock(project)
    before = choices_of(project)
    of_evidence = {name: value for name, value in choices.items() if name not in _OWN_FIELDS}
    evidence = replace(EvidenceOptions(**before["sources"]), **of_evidence)
    after = before | {name: choices[name] for name in _OWN_FIELDS & choices.keys()}
    after["sources"] = asdict(evidence)
    if _meaning(after) == _meaning(before):
        return
    Setup.objects.update_or_create(project=project, defaults=after)
    history.record(project, user, CHANGE, {}, {"before": before, "after": after}, changed=[Setup.thing])
    _restyle(project, before, after)


@transaction.atomic
def choose_source(project: Project, user: User, key: str, *, is_chosen: bool = True) -> None:
    history.lock(project)
    others = [each for each in EvidenceOptions(**Setup.of(project).sources).sources if each != key]
    change(project, user, {"sources": [*others, key] if is_chosen else others})


def _meaning(choices: dict[str, Any]) -> dict[str, Any]:
    return choices | {"sources": EvidenceOptions(**choices["sources"])}


def _put_back(entry: HistoryEntry) -> None:
    Setup.objects.filter(project=entry.project).update(**entry.payload["before"])
    _restyle(entry.project, entry.payload["after"], entry.payload["before"])


def _restyle(project: Project, before: dict[str, Any], after: dict[str, Any]) -> None:
    """The naming style needs no new run."""
    for table in unfinished_tables(project) if before.get("style") != after.get("style") else ():
        table.touch()
        suggestions.rank_again(table)


CHANGE = register(Kind("labeling.setup", _("Advanced"), _("Changed how names are found"), _put_back))
