"""A column's type and rules, in words."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

from labelwright.values.rules import Rules
from labelwright.values.types import ColumnType

TYPE_TITLES = {
    ColumnType.TEXT: _("Text"),
    ColumnType.CATEGORY: _("Category"),
    ColumnType.INTEGER: _("Whole number"),
    ColumnType.NUMBER: _("Number"),
    ColumnType.YEAR: _("Year"),
    ColumnType.DATE: _("Date"),
    ColumnType.DATETIME: _("Date and time"),
    ColumnType.BOOLEAN: _("Yes or no"),
}


def describe_constraints(constraints: Mapping[str, Any]) -> str:
    """Such as "kg · 0..500". `constraints` are those of `Rules.constraints`."""

    def between(low: str, high: str) -> str:
        return (
            "..".join(str(constraints.get(end, "")) for end in (low, high))
            if {low, high} & {*constraints}
            else ""
        )

    length = between("min_length", "max_length")
    parts = [
        constraints.get("unit"),
        between("minimum", "maximum"),
        length and _("%s characters") % length,
        constraints.get("pattern"),
        ", ".join(constraints.get("allowed", [])),
        ", ".join(f"{spelling} → {value}" for spelling, value in constraints.get("spellings", [])),
    ]
    return " · ".join(filter(None, parts))


def describe_rules(rules: Rules) -> str:
    """Such as "Number · kg · 0..500"."""
    marks = [_("Required")] * rules.required + [_("Part of the key")] * rules.key
    parts = [TYPE_TITLES[ColumnType(rules.type)], *marks, describe_constraints(rules.constraints())]
    return " · ".join(map(str, filter(None, parts)))
