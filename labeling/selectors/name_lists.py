"""The user's own candidates. A list is a file, with [name, preference weight] pairs in its details."""

from django.db.models import QuerySet

from labeling.engine.styles import styled
from labeling.models import Decision, Setup, Table
from labeling.selectors.tables import columns_in
from labelwright.imports.models import File, State
from labelwright.learning.names import vocabulary
from labelwright.projects.models import Project

_MOST_COMPLETIONS = 500


def lists_of(project: Project) -> QuerySet[File]:
    """A list counts as soon as it is accepted, since a run may start before its import does."""
    return project.files.filter(kind="names", state__in=[State.IMPORTING, State.PRESENT]).order_by("pk")


def completions(table: Table) -> list[str]:
    """The name box offers these after a column's candidates: approved names, lists, the vocabulary."""
    project = table.project
    decided = Decision.objects.filter(column__in=columns_in(project), ignored=False).order_by("-decided_at")
    listed = [name for each in lists_of(project) for name, _weight in each.details["names"]]
    style = Setup.of(project).style
    words = vocabulary.load(vocabulary.configured())
    usual = [styled(label, style) for label in words.labels(table.language)]
    return list(dict.fromkeys([*decided.values_list("name", flat=True)[:_MOST_COMPLETIONS], *listed, *usual]))
