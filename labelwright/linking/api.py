"""Linking through the JSON API."""

from typing import Any

from django.utils.translation import gettext as _
from ninja import Field, Query, Router, Schema, Status

from labelwright.api.pages import PageIn
from labelwright.api.schemas import JobOut, Text
from labelwright.errors import LabelwrightError
from labelwright.linking import lookup, services, settings
from labelwright.linking.models import ORIGIN
from labelwright.linking.relation import relations_of
from labelwright.linking.selectors import columns_of
from labelwright.relations import columns
from labelwright.relations.api.choices import RELATION
from labelwright.relations.relation import Relation
from labelwright.web.requests import Request

router = Router(tags=["Link the same item"])

_LINKING = RELATION + "/linking"
_PAIR = _LINKING + "/pairs/{int:row_id}/{int:other_id}"
_ORIGIN = f"@{ORIGIN}"


class LinkingIn(Schema):
    """What is left out stays as it is, or as the page proposes it. Columns go by name, or as @id."""

    source: Text | None = Field(
        None, description=f"A column, {_ORIGIN} for each row's site or file, or empty."
    )
    key: list[Text] | None = Field(None, description="Rows that agree in all of these are one item.")
    ignored: list[Text] | None = None
    merge: dict[Text, Text] | None = Field(
        None, description="By column: commonest, newest, longest, lowest, highest or from:SOURCE."
    )
    comparison: Text | None = Field(None, description="The column to compare across the sources, or empty.")


class LinkingOut(Schema):
    source: str
    key: list[str]
    ignored: list[str]
    merge: dict[str, str]
    comparison: str
    up_to_date: bool = Field(description="Whether the last run was on the rows as they are.")
    rows: int
    items: int
    doubtful_pairs: int
    relations: list[str] = Field(description="The keys of the items and of the comparison.")


class PairOut(Schema):
    row: int
    other: int
    confidence: float = Field(description="That they are one item.")
    linked: bool


class PairsOut(Schema):
    items: list[PairOut]
    count: int


class ItemOut(Schema):
    rows: list[int]


class PairIn(Schema):
    same: bool


@router.put(_LINKING, response={202: JobOut})
def link_rows(request: Request, project_id: int, key: str, data: LinkingIn) -> Any:
    """Saves the settings, and starts a run."""
    base = lookup.get_base(request, project_id, key)
    now = lookup.settings_of(base, lookup.find_links(base))
    known = {column.id for column in columns_of(base)}
    now["merge"] = {own: rule for own, rule in now["merge"].items() if own in known}
    now["comparison"] = now["comparison"] if now["comparison"] in known and data.source != "" else ""
    wanted = now | _by_id(base, data)
    settings.check(base, wanted)
    services.set_up(base, request.user, wanted)
    return Status(202, services.start(base, request.user))


def _by_id(base: Relation, data: LinkingIn) -> dict[str, Any]:
    def own(name: str) -> str:
        return name and columns.find(base, columns_of(base), name).id

    if "" in (*(data.key or ()), *(data.ignored or ()), *(data.merge or ())):
        raise LabelwrightError(_("The table has no column “%s”. It may have been removed.") % "")
    found = {
        "source": ORIGIN if data.source == _ORIGIN else own(data.source or ""),
        "key": [*map(own, data.key or ())],
        "ignored": [*map(own, data.ignored or ())],
        "merge": {own(name): rule for name, rule in (data.merge or {}).items()},
        "comparison": own(data.comparison or ""),
    }
    return {name: value for name, value in found.items() if getattr(data, name) is not None}


@router.get(_LINKING, response=LinkingOut)
def get_linking(request: Request, project_id: int, key: str) -> dict[str, Any]:
    """404 until it is set up."""
    links = lookup.get_links(request, project_id, key)
    linking, names = links.linking, {column.id: column.name for column in links.columns} | {ORIGIN: _ORIGIN}
    return {
        "source": names.get(linking.source, ""),
        "key": [names[own] for own in linking.key if own in names],
        "ignored": [names[own] for own in linking.ignored if own in names],
        "merge": {column.name: settings.rule_of(column, linking.merge) for column in links.columns},
        "comparison": names.get(linking.comparison, ""),
        "up_to_date": links.is_current,
        "rows": len(links.ids),
        "items": links.item_count,
        "doubtful_pairs": len(links.items.open),
        "relations": [each.key for each in relations_of(links)],
    }


@router.get(_LINKING + "/pairs", response=PairsOut)
def list_doubtful_pairs(request: Request, project_id: int, key: str, wanted: Query[PageIn]) -> dict[str, Any]:
    """Those that wait for a decision, likeliest first."""
    links = lookup.get_links(request, project_id, key)
    pairs = [
        {"row": row, "other": other, "confidence": round(chance, 4), "linked": other in links.item_of(row)}
        for row, other, chance in links.open_pairs(wanted.offset, wanted.offset + wanted.limit)
    ]
    return {"items": pairs, "count": len(links.items.open)}


@router.get(_LINKING + "/items/{int:row_id}", response=ItemOut)
def get_item(request: Request, project_id: int, key: str, row_id: int) -> dict[str, list[int]]:
    """The ids of all the rows that are about this row's item. None, if the last run did not have it."""
    return {"rows": lookup.get_links(request, project_id, key).item_of(row_id)}


@router.put(_PAIR, response={204: None})
def decide_pair(request: Request, project_id: int, key: str, row_id: int, other_id: int, data: PairIn) -> Any:
    """Of any two rows. It holds through later runs and files."""
    lookup.decide(lookup.get_links(request, project_id, key), request.user, row_id, [other_id], data.same)
    return Status(204, None)


@router.delete(_PAIR, response={204: None})
def take_pair_decision_back(request: Request, project_id: int, key: str, row_id: int, other_id: int) -> Any:
    lookup.decide(lookup.get_links(request, project_id, key), request.user, row_id, [other_id], None)
    return Status(204, None)
