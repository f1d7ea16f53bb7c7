"""The selected rows, summed up by a column."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.relations import query as sql
from labelwright.relations.query import Query
from labelwright.relations.relation import Column
from labelwright.values.types import ORDERED


class Group(NamedTuple):
    #: None for the rows whose cell is empty.
    value: str | None
    rows: int
    #: Those of its rows that have a number, which the figures are of.
    numbers: int = 0
    median: float | None = None
    mean: float | None = None
    lowest: float | None = None
    highest: float | None = None
    #: Its flagged cells that have no number, which the figures lack.
    left_out: int = 0


def sum_up(query: Query, by: Column, of: Column | None, most: int) -> tuple[list[Group], int]:
    """The first groups, and how many there are: numbers and dates in their order, others largest first."""
    if of and not of.is_numeric:
        raise LabelwrightError(_("“%s” holds no numbers to sum up.") % of.name)
    figures = ["count", "median", "avg", "min", "max"] if of else []
    listed = "".join(f", {figure}({sql.comparable(of)})" for figure in figures if of)
    listed += f", {_withheld(of)}" if of else ""
    # 2.5 and 2.50 are one group.
    key, text = sql.comparable(by), f"min({sql.value(by)})"
    order = f"{key} NULLS LAST" if by.type in ORDERED else f"{key} IS NULL, count(*) DESC, {key}"
    grouped = f"SELECT count(*) OVER (), {text}, count(*){listed} FROM {query.rows} GROUP BY {key}"
    found = query.remembered(f"{grouped} ORDER BY {order} LIMIT ?", most)
    return [Group(*group) for _groups, *group in found], found[0][0] if found else 0


def count_withheld(query: Query, column: Column) -> int:
    """Of its flagged cells that have no value."""
    return query.remembered(f"SELECT {_withheld(column)} FROM {query.rows}")[0][0]


def _withheld(column: Column) -> str:
    flagged = sql.is_flagged([] if column.raw_of else [column])
    return f"count(*) FILTER ({flagged} AND {sql.value(column)} IS NULL)"
