"""What a relation's linking can be set to, and what it is set to unasked."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.linking.engine import merging
from labelwright.linking.models import ORIGIN
from labelwright.linking.selectors import columns_of
from labelwright.relations.relation import Column, Relation
from labelwright.values.text import words
from labelwright.values.types import ORDERED, QUANTITIES, TEXTUAL
from labelwright.values.units import is_currency, unit_named

FIELDS = ("source", "key", "ignored", "merge", "comparison")
_PRICES = {"price", "cost", "fee", "rent", "preco", "custo"}


def is_price(column: Column) -> bool:
    is_named = not _PRICES.isdisjoint(words(column.name))
    return column.type in QUANTITIES and (is_named or is_currency(unit_named(column.rules.unit)))


def usual(base: Relation) -> dict[str, Any]:
    columns = columns_of(base)
    prices = sorted(filter(is_price, columns), key=lambda column: "list" in words(column.name))
    return {
        "source": ORIGIN if base.has_sites else "",
        "key": [column.id for column in columns if column.rules.key],
        "ignored": [column.id for column in columns if not column.searched and not column.own],
        "merge": {},
        "comparison": prices[0].id if prices and base.has_sites else "",
    }


def rule_of(column: Column, merge: dict[str, str]) -> str:
    """One that does not suit the column's present type gives way to the usual."""
    rule = merge.get(column.id, "")
    if rule.startswith(merging.FROM) or rule in dict(rules_for(column, [])):
        return rule
    return merging.LOWEST if is_price(column) else merging.COMMONEST


def rules_for(column: Column, sources: Sequence[str]) -> list[tuple[str, str]]:
    rules = [(merging.COMMONEST, _("The commonest")), (merging.NEWEST, _("The newest"))]
    if column.type in ORDERED:
        rules += [(merging.LOWEST, _("The lowest")), (merging.HIGHEST, _("The highest"))]
    if column.type in TEXTUAL:
        rules += [(merging.LONGEST, _("The longest"))]
    return rules + rules_of_sources(sources)


def rules_of_sources(sources: Sequence[str]) -> list[tuple[str, str]]:
    return [(merging.FROM + source, _("That of %s") % source) for source in sources]


def check(base: Relation, settings: dict[str, Any]) -> None:
    columns = {column.id: column for column in columns_of(base)}
    if not columns.keys() - ({*settings["ignored"], settings["source"]} - set(settings["key"])):
        raise LabelwrightError(_("No column is left to compare."))
    for column_id, rule in settings["merge"].items():
        if rule_of(columns[column_id], settings["merge"]) != rule:
            allowed = ", ".join([*dict(rules_for(columns[column_id], [])), f"{merging.FROM}SOURCE"])
            raise LabelwrightError(
                f"{columns[column_id].name}: " + _("The rule must be one of %s.") % allowed
            )
    if settings["comparison"] and not settings["source"]:
        raise LabelwrightError(_("A comparison needs sources. Say where each row is from."))
    if settings["comparison"] and columns[settings["comparison"]].type not in ORDERED:
        raise LabelwrightError(_("Only a number or a date can be compared."))
