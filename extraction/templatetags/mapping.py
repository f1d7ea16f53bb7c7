from collections.abc import Sequence
from functools import lru_cache

from django import template
from django.utils.html import format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from extraction.models import Column
from extraction.services import files
from labelwright.values.flags import Cell, flags_text
from labelwright.values.types import as_text

register = template.Library()
register.filter(files.notes)


@register.simple_tag
def column_options(columns: Sequence[Column], chosen: int | None) -> SafeString:
    """The options of a menu of columns. Not a template loop: a site may have hundreds of such menus."""
    options = (("", _("none")), *((str(column.pk), column.name) for column in columns))
    return _options(options, str(chosen or ""))


@lru_cache(64)
def _options(options: tuple[tuple[str, str], ...], chosen: str) -> SafeString:
    marked = ((value, " selected" if value == chosen else "", name) for value, name in options)
    return format_html_join("", '<option value="{}"{}>{}</option>', marked)


@register.filter
def beside(cells: Sequence[Cell], columns: Sequence[Column]) -> list[tuple[Cell, Column, str]]:
    return [(cell, column, as_text(cell.value)) for cell, column in zip(cells, columns, strict=True)]


@register.filter
def flags(cells: Sequence[Cell], columns: Sequence[Column]) -> str:
    return flags_text((column.name, cell) for cell, column in zip(cells, columns, strict=True)) or ""
