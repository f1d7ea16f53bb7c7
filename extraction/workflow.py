"""What the shared pages ask of this workflow: a line of summary, what waits, and its relations."""

from django.contrib.auth.models import User
from django.db.models import Count
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from extraction.models import OPEN, RecordSet, Target
from labelwright.projects.models import Project, Role
from labelwright.projects.workflows import Task
from labelwright.relations.relation import Relation


def summary(project: Project) -> str:
    record_sets = RecordSet.objects.filter(target__project=project, size__gt=0)
    counts = record_sets.aggregate(
        sites=Count("site", distinct=True), waiting=Count("site", distinct=True, filter=OPEN)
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
    record_sets = RecordSet.objects.filter(OPEN, target__project=project, size__gt=0)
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
    target.project = project
    new_rows = [NewRows(target)] if target.example_set() else []
    return [WholeTable(target), *new_rows, RawText(target)]
