from collections.abc import Iterable
from typing import Any

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from labelwright.relations.address import Address
from labelwright.relations.cells import StoredCell
from labelwright.relations.column_types import TYPE_TITLES
from labelwright.relations.relation import Column

register = template.Library()


@register.simple_tag
def address_of(address: Address, view: str, **more: Any) -> str:
    """One of the table's views, with the page's choices."""
    return address.url(view, **more)


@register.filter
def type_and_unit(column: Column) -> str:
    return column.rules.unit or str(TYPE_TITLES[column.type]).lower()


@register.filter
def figure(number: float | None) -> str:
    """With a point and no thousands mark, as the cells are."""
    if number is None:
        return ""
    return f"{number:.2f}".rstrip("0").rstrip(".") if 1 <= abs(number) < 1e15 else f"{number:.4g}"


@register.filter
def source_text(found: StoredCell) -> SafeString:
    """In one piece, since every space and line break of it shows."""
    return format_html('<p dir="auto">{}</p>', marked(found.context.pieces or [(found.cell.raw, False)]))


@register.filter
def marked(pieces: Iterable[tuple[str, bool]]) -> SafeString:
    tags = (("mark" if is_marked else "span", words) for words, is_marked in pieces)
    return format_html_join("", "<{0}>{1}</{0}>", tags)
