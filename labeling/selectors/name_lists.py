"""The user's own candidates."""

from django.db.models import QuerySet

from labeling.models import Decision, NameList
from labelwright.projects.models import Project

_MOST_COMPLETIONS = 500


def lists_of(project: Project) -> QuerySet[NameList]:
    return project.name_lists.filter(deleted_at=None).order_by("pk")


def names_in_use(project: Project) -> list[str]:
    """The names that the project has approved or listed, so that a typed one can be spelt the same way."""
    decided = Decision.objects.filter(
        column__table__project=project, column__table__deleted_at=None, ignored=False
    )
    names = set(decided.order_by("-decided_at").values_list("name", flat=True)[:_MOST_COMPLETIONS])
    return sorted(names.union(name for each in lists_of(project) for name, _weight in each.names))
