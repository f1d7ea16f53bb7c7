from collections.abc import Sequence

from django import template
from django.utils.translation import gettext as _

from extraction.models import Column
from extraction.services import files
from labelwright.values.flags import Cell
from labelwright.values.types import as_text

register = template.Library()
register.filter(files.notes)


@register.filter
def as_options(columns: Sequence[Column]) -> list[tuple[str, str]]:
    return [("", _("none")), *((str(column.pk), column.name) for column in columns)]


@register.filter
def beside(cells: Sequence[Cell], columns: Sequence[Column]) -> list[tuple[Cell, Column, str]]:
    return [(cell, column, as_text(cell.value)) for cell, column in zip(cells, columns, strict=True)]
