"""How well a field's values keep each column's rules: its type, unit, range, pattern and allowed values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from extraction.engine.kinds import KINDS, OF_TYPE, kinds
from extraction.engine.mapping.sites import Field
from extraction.engine.sampling import spread
from labelwright.files.schemas import Column
from labelwright.values import loose
from labelwright.values.formats import Format
from labelwright.values.quantities import read_quantity
from labelwright.values.reader import Reader
from labelwright.values.types import QUANTITIES, TEXTUAL
from labelwright.values.units import (
    are_convertible,
    are_same,
    is_currency,
    is_period,
    unit_in_header,
    unit_named,
)

_VALUES = 8


class RuleEvidence:
    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns = columns
        self._units = [
            unit_named(column.unit) if column.unit else unit_in_header(column.name) for column in columns
        ]
        self._readers = {
            place: Reader(replace(column, required=False), Format("."))
            for place, column in enumerate(columns)
            if column.type in TEXTUAL and (column.allowed or column.pattern)
        }

    def of(self, fields: Sequence[Field]) -> dict[str, np.ndarray]:
        """Each is (fields, columns): from -1 to 1, and 0 where the column has no such rule."""
        of_type, listed, in_range = np.zeros((3, len(fields), len(self._columns)))
        samples = [spread(field.texts, _VALUES) for field in fields]
        shares = kinds(samples)
        for place, column in enumerate(self._columns):
            if column.type in OF_TYPE:
                of_type[:, place] = shares[:, np.isin(KINDS, OF_TYPE[column.type])].sum(axis=1) - 1
            if reader := self._readers.get(place):
                listed[:, place] = [_mean([not reader.read(text).flag for text in own]) for own in samples]
            if column.type in QUANTITIES and (column.minimum or column.maximum):
                in_range[:, place] = [_in_range(own, column) for own in samples]
        for row, (field, own) in enumerate(zip(fields, samples, strict=True) if any(self._units) else ()):
            if found := _unit_of(field.name, own):
                of_type[row, [_is_other_dimension(found, wanted) for wanted in self._units]] = -1
                # In another unit, its size says nothing.
                in_range[row, [bool(wanted) and not are_same(found, wanted) for wanted in self._units]] = 0
        return {
            "of its type and unit": of_type,
            "allowed, or of its pattern": listed,
            "in its range": in_range,
        }


def _is_other_dimension(unit: str, wanted: str) -> bool:
    """A price in another currency is still the price, and weeks are as much a duration as hours."""
    are_alike = any(test(unit) and test(wanted) for test in (is_currency, is_period))
    return bool(wanted) and not are_alike and not are_convertible(unit, wanted)


def _mean(kept: Sequence[bool]) -> float:
    return 2 * sum(kept) / len(kept) - 1 if kept else 0


def _in_range(texts: Sequence[str], column: Column) -> float:
    low, high = float(column.minimum or "-inf"), float(column.maximum or "inf")
    # Any number is above 0.
    share = _mean([low <= size <= high for size in map(loose.number, texts) if size is not None])
    return share if column.minimum and column.maximum else min(share, 0)


def _unit_of(name: str, texts: Sequence[str]) -> str:
    units = [quantity.unit for text in texts if len(text) < 30 and (quantity := read_quantity(text))]
    return max(units, key=units.count) if any(units) else unit_in_header(name)
