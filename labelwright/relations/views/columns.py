"""A column's profile, its menu, and summing up by it."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from labelwright.relations import profiles, proposals, summaries
from labelwright.relations import rules as column_rules
from labelwright.relations.address import Address
from labelwright.relations.column_types import TYPE_TITLES, describe_rules
from labelwright.relations.forms import RulesForm
from labelwright.relations.query import Query
from labelwright.relations.relation import FLAGS, Column
from labelwright.relations.views.grid import in_words
from labelwright.relations.views.lookup import get_query
from labelwright.values.types import ORDERED, QUANTITIES
from labelwright.web.requests import Request

_VALUES_IN_A_MENU, _MOST_GROUPS = 100, 200
_WIDTH, _HEIGHT = 120, 34


@require_GET
def profile(request: Request, project_id: int, key: str) -> HttpResponse:
    address, query = get_query(request, project_id, key)
    column = query.column(request.GET.get("of", ""))
    found = profiles.profile(query, column)
    most = max((count for _value, count in found.values), default=0)
    is_editable = column in query.table.editable
    kind = proposals.proposed_type(query.table, column) if is_editable and query.table.is_current else None
    context = {
        "column": column,
        "profile": found,
        "bars": _bars(address, column, found.bars),
        # Where no value comes twice, the first three say nothing.
        "values": [
            (in_words(column, value), count, count / most, address.with_filter(column, values=[value]).url())
            for value, count in (found.values if most > 1 else [])
        ],
        "flagged": address.but(flagged=column.reference).url(),
        "proposed": kind and TYPE_TITLES[kind],
        "menu": address.url("column", of=column.reference),
        # $399 and $399.00 need no merging once they are numbers.
        "merges": is_editable and not kind and len(proposals.merges(query.table, column)),
        "merge": address.url("merges", of=column.reference),
    }
    return render(request, "relations/profile.html", context)


@require_GET
def menu(request: Request, project_id: int, key: str) -> HttpResponse:
    address, query = get_query(request, project_id, key)
    column = query.column(request.GET.get("of", ""))
    without, wanted = address.with_filter(column), address.filter_of(column)
    counts = dict.fromkeys(filter(None, wanted.values), 0)
    if column.type not in ORDERED:
        counts |= profiles.commonest(Query(query.table, without.selection), column, _VALUES_IN_A_MENU)
    context: dict[str, Any] = {
        "address": address,
        "column": column,
        "is_ordered": column.type in ORDERED,
        "filter": wanted,
        "others": without.pairs,
        "values": [(value, in_words(column, value), count) for value, count in counts.items()],
        "urls": {name: address.url(name, of=column.reference) for name in ("rules", "accept", "merges")},
        "summary": address.url("summary", by=column.reference),
        "up": address.but(sort=column.reference, descending=False).url(),
        "down": address.but(sort=column.reference, descending=True).url(),
        "flagged": address.but(flagged=column.reference).url(),
    }
    if column in query.table.editable and query.table.is_current:
        context["form"] = RulesForm(column)
        if proposed := proposals.propose(query.table, column):
            context |= {"proposed": describe_rules(proposed.rules), "remarks": proposed.remarks}
            context["proposal"] = column_rules.version_of(proposed.rules)
    return render(request, "relations/column.html", context)


@require_GET
def summary(request: Request, project_id: int, key: str) -> HttpResponse:
    address, query = get_query(request, project_id, key)
    listed = [column for column in query.table.columns if column.id != FLAGS]
    numeric = [column for column in listed if column.is_numeric]
    by = query.column(request.GET.get("by") or next(c for c in (*query.table.flaggable, *listed)).reference)
    usual = next((c.reference for c in numeric if c.own and c.type in QUANTITIES and c != by), "")
    of = query.column(wanted) if (wanted := request.GET.get("of", usual)) else None
    groups, count = summaries.sum_up(query, by, of, _MOST_GROUPS)
    sizes = [abs(group.median or 0) if of else group.rows for group in groups]
    rows = [
        {
            "group": group,
            "name": in_words(by, group.value or ""),
            "share": size / (max(sizes) or 1),
            "url": address.with_filter(by, values=[group.value or ""]).url(),
            "left_out": of and _without_value(address.with_filter(by, values=[group.value or ""]), of),
        }
        for group, size in zip(groups, sizes, strict=True)
    ]
    context: dict[str, Any] = {"address": address, "by": by, "of": of, "columns": listed, "numeric": numeric}
    context |= {"rows": rows, "more": count - len(groups)}
    if of:
        context["left_out"] = summaries.count_withheld(query, of)
        context["left_out_url"] = _without_value(address, of)
    if by != of:
        context["ungrouped"] = summaries.count_withheld(query, by)
        context["ungrouped_url"] = _without_value(address, by)
    return render(request, "relations/summary.html", context)


def _without_value(address: Address, column: Column) -> str:
    """The page of the column's flagged cells that have no value."""
    return address.with_filter(column, values=[""]).but(flagged=column.reference).url()


def _bars(address: Address, column: Column, bars: list[profiles.Bar]) -> list[dict[str, Any]]:
    width, most = _WIDTH // max(len(bars), 6), max((bar.cells for bar in bars), default=1)
    heights = [max(round(_HEIGHT * bar.cells / most), 2) for bar in bars]
    return [
        {
            "bar": bar,
            "x": place * width,
            "y": _HEIGHT - height,
            "width": width - 1,
            "height": height,
            "url": address.with_filter(column, minimum=bar.minimum, maximum=bar.maximum).url(),
        }
        for place, (bar, height) in enumerate(zip(bars, heights, strict=True))
        if bar.cells
    ]
