"""The user's own candidates. A list is a file, with [name, preference weight] pairs in its details."""

from django.db.models import QuerySet

from labeling.models import Decision
from labeling.selectors.tables import columns_in
from labelwright.imports.models import File, State
from labelwright.projects.models import Project

_MOST_COMPLETIONS = 500


def lists_of(project: Project) -> QuerySet[File]:
    """A list counts as soon as it is accepted, since a run may start before its import does."""
    return project.files.filter(kind="names", state__in=[State.IMPORTING, State.PRESENT]).order_by("pk")


def names_in_use(project: Project) -> list[str]:
    """The names that the project has approved or listed, so that a typed one can be spelt the same way."""
    decided = Decision.objects.filter(column__in=columns_in(project), ignored=False)
    names = set(decided.order_by("-decided_at").values_list("name", flat=True)[:_MOST_COMPLETIONS])
    return sorted(names.union(name for each in lists_of(project) for name, _weight in each.details["names"]))
