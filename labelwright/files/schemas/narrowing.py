"""Adds a rule to a column that may have one of its kind: both must then hold. Each may raise BadRule."""

from collections.abc import Sequence
from dataclasses import replace

from labelwright.files.schemas.types import Column
from labelwright.translation import gettext as _
from labelwright.values.rules import BadRule, comparable


def at_least(column: Column, bound: str, exclusive: bool) -> Column:
    new = replace(column, minimum=bound, exclusive_minimum=exclusive)
    if not column.minimum or not bound:
        return column if column.minimum else new
    return max(column, new, key=lambda each: (comparable(each.parse(each.minimum)), each.exclusive_minimum))


def at_most(column: Column, bound: str, exclusive: bool) -> Column:
    new = replace(column, maximum=bound, exclusive_maximum=exclusive)
    if not column.maximum or not bound:
        return column if column.maximum else new
    return min(
        column, new, key=lambda each: (comparable(each.parse(each.maximum)), not each.exclusive_maximum)
    )


def one_of(column: Column, values: Sequence[str]) -> Column:
    """An empty text is no value: whether a cell may be empty is for `required` to say."""
    given = replace(column, allowed=tuple(dict.fromkeys(filter(None, values))), spellings=())
    earlier = set(map(column.parse, column.allowed))
    allowed = dict.fromkeys(value for value in given.allowed if not earlier or column.parse(value) in earlier)
    if not allowed:
        raise BadRule(f"{column.name}: " + _("No value is allowed."))
    spellings = tuple(pair for pair in column.spellings if pair[1] in allowed)
    return replace(given, allowed=tuple(allowed), spellings=spellings)
