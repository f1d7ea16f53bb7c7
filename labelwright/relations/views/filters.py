"""The page's filters in words, each with the address that is without it."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from labelwright.relations.address import Address
from labelwright.relations.query import Query
from labelwright.relations.selection import ANY, CONFIDENCE, Filter
from labelwright.web.templatetags.components import threshold

_MOST_VALUES = 4


def in_words(address: Address, query: Query) -> list[tuple[str, str]]:
    return [(text, without.url()) for text, without in _filters(address, query)]


def _filters(address: Address, query: Query) -> Iterator[tuple[str, Address]]:
    selection = address.selection
    for each in selection.filters:
        column = query.column(each.column)
        yield f"{column.name}: {_wanted(each)}", address.with_filter(column)
    if selection.flagged == ANY:
        yield _("With a flag"), address.but(flagged="")
    elif selection.flagged:
        yield _("With a flag in “%s”") % query.column(selection.flagged).name, address.but(flagged="")
    if selection.source:
        yield _("From “%s”") % selection.source, address.but(source="")
    if selection.state:
        yield str(address.relation.states[selection.state]), address.but(state="")
    if selection.min_confidence:
        yield _("Confidence from %s") % threshold(selection.min_confidence), address.but(min_confidence=0)
    if selection.max_confidence is not None:
        yield _("Confidence up to %s") % threshold(selection.max_confidence), address.but(max_confidence=None)
    if selection.same_key is not None:
        yield _("With the same key"), address.but(same_key=None)
    if selection.sort:
        name = _("Confidence") if selection.sort == CONFIDENCE else query.column(selection.sort).name
        yield f"{name} {'↓' if selection.descending else '↑'}", address.but(sort="", descending=False)


def _wanted(each: Filter) -> str:
    values = [value[:40] or _("empty") for value in each.values[:_MOST_VALUES]]
    if len(each.values) > _MOST_VALUES:
        values.append("…")
    if each.minimum or each.maximum:
        values.append(
            each.minimum if each.minimum == each.maximum else f"{each.minimum} – {each.maximum}".strip()
        )
    return ", ".join(values)
