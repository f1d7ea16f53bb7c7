"""The unit of a column of numbers, where its rules name none."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from extraction.engine.layouts.slots import Slot
from extraction.engine.table.formats import SourceFormat
from labelwright.files.schemas import Column
from labelwright.values.formats import Format
from labelwright.values.types import QUANTITIES
from labelwright.values.units import unit_in_header


def with_named_unit(column: Column) -> Column:
    """A CREATE TABLE has no other way to say that weight_kg is in kilograms."""
    unit = unit_in_header(column.name) if column.type in QUANTITIES and not column.unit else ""
    return replace(column, unit=unit) if unit else column


def unit_of(written: Format) -> str:
    """Of a field: that in its header, or else that of most of its values."""
    return written.unit or next(iter(written.measures), "").partition(" per ")[0]


def units_of_site(
    slots: Sequence[Slot], mapping: Mapping[int, str | None], source: SourceFormat
) -> dict[str, str]:
    """By column, where its field has one."""
    fields = ((slot, column) for slot, column in mapping.items() if column and slot >= 0)
    units = ((column, unit_of(source.of(slots[slot].key, slot, column))) for slot, column in fields)
    return {column: unit for column, unit in units if unit}
