"""Tells a relation's parts which of their rows have changed. Call these in the change's own transaction."""

from collections.abc import Collection

from labelwright.projects.models import Project
from labelwright.relations.models import ChangedRows

_MOST_LISTED = 500


def mark(project: Project, relation: str, ids: Collection[int]) -> None:
    """`relation` is its `stored_as`."""
    if len(ids) > _MOST_LISTED:
        mark_range(project, relation, min(ids), max(ids))
    else:
        rows = (ChangedRows(project=project, relation=relation, first=each, last=each) for each in ids)
        ChangedRows.objects.bulk_create(rows)


def mark_range(project: Project, relation: str, first: int, last: int) -> None:
    project.changed_rows.create(relation=relation, first=first, last=last)
