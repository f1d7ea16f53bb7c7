"""What the shared pages ask of this workflow: its sample, a line of summary, and its relations."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Q
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from extraction.models import RecordSet, Kind, Target
from extraction.services import sources, targets
from labelwright.projects.models import Project, Role, Upload
from labelwright.projects.uploads import store_upload
from labelwright.projects.workflows import Task
from labelwright.relations.relation import Relation

_SAMPLE = Path(__file__).parent / "sample"
_SAMPLE_RULES: dict[str, dict[str, Any]] = {
    "title": {"required": True},
    "author": {"required": True},
    "isbn": {"key": True},
}


def load_sample(project: Project, user: User) -> str:
    def stored(path: Path) -> Upload:
        with path.open("rb") as content:
            return store_upload(project, user, path.name, content)

    table, labelled = stored(_SAMPLE / "books.csv"), stored(_SAMPLE / "labelled.jsonl")
    sites = [stored(path) for path in sorted((_SAMPLE / "sites").iterdir())]
    found = targets.read_file(table)
    columns = tuple(replace(column, **_SAMPLE_RULES.get(column.name, {})) for column in found.columns)
    with transaction.atomic():
        target = targets.create_from_file(project, user, table, replace(found, columns=columns))
        sources.add(target, user, Kind.LABELLED, [labelled], {})
        sources.add(target, user, Kind.RECORDS, sites, {})
    return reverse("extraction:sites", args=[project.pk])


def summary(project: Project) -> str:
    record_sets = RecordSet.objects.filter(intake__target__project=project, live=True)
    counts = record_sets.aggregate(
        sites=Count("site", distinct=True), waiting=Count("site", distinct=True, filter=Q(approval=None))
    )
    if not counts["sites"]:
        return _("No sites yet")
    text = ngettext(
        "%(approved)d of %(sites)d site approved", "%(approved)d of %(sites)d sites approved", counts["sites"]
    )
    return text % {"approved": counts["sites"] - counts["waiting"], "sites": counts["sites"]}


def waiting(project: Project, user: User) -> list[Task]:
    if project.role == Role.ANNOTATOR:
        return []
    record_sets = RecordSet.objects.filter(intake__target__project=project, live=True, approval=None)
    count = record_sets.aggregate(sites=Count("site", distinct=True))["sites"]
    text = ngettext("%d site to approve", "%d sites to approve", count) % count
    return [Task(text, reverse("extraction:sites", args=[project.pk]))] if count else []


def relations(project: Project) -> list[Relation]:
    from extraction.relation import (  # It needs numpy, which the server should not wait for at its start.
        NewRows,
        RawText,
        WholeTable,
    )

    target = Target.objects.filter(project=project).first()
    if target is None:
        return []
    new_rows = [NewRows(target)] if target.example_set() else []
    return [WholeTable(target), *new_rows, RawText(target)]
