"""What the pages and the API start from, and the one action that both share."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.http import Http404

from labelwright.linking import services, settings
from labelwright.linking.selectors import Links
from labelwright.relations.relation import Relation
from labelwright.relations.views.lookup import get_relation
from labelwright.web.requests import Request


def get_base(request: Request, project_id: int, key: str) -> Relation:
    """Only a relation with rows of its own is linked."""
    relation = get_relation(request, project_id, key)
    if relation.is_derived or relation.stored_as != key:
        raise Http404
    return relation


def find_links(base: Relation) -> Links | None:
    linking = base.project.linkings.filter(relation=base.key).first()
    return Links(linking, base) if linking else None


def get_links(request: Request, project_id: int, key: str) -> Links:
    if links := find_links(get_base(request, project_id, key)):
        return links
    raise Http404


def settings_of(base: Relation, links: Links | None) -> dict[str, Any]:
    return {name: getattr(links.linking, name) for name in settings.FIELDS} if links else settings.usual(base)


def decide(links: Links, user: User, row: int, others: Sequence[int], same: bool | None) -> None:
    """Of rows that are there."""
    members = links.members([row, *others]) if links.suggestion else {}
    if not members.keys() >= {row, *others}:
        raise Http404
    names = [links.base.describe(members[each].origin) for each in (row, *others[:1])]
    services.decide(links.linking, user, row, others, same, names)
