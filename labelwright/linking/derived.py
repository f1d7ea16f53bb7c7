"""Adds each linked relation's items and comparison to its project's relations."""

from collections.abc import Sequence

from labelwright.projects.models import Project
from labelwright.relations.relation import Relation


def relations(project: Project, own: Sequence[Relation]) -> list[Relation]:
    bases = {each.key: each for each in own}
    linkings = [each for each in project.linkings.order_by("pk") if each.relation in bases]
    if not linkings:
        return []
    # It needs numpy, which the server should not wait for at its start.
    from labelwright.linking.relation import relations_of
    from labelwright.linking.selectors import Links

    return [found for each in linkings for found in relations_of(Links(each, bases[each.relation]))]
