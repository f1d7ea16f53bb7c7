"""How the model's numbers compare with the quartiles of those that people tagged."""

from decimal import Decimal
from functools import lru_cache
from math import log

from labelwright.values.flags import Cell
from labelwright.values.types import Value

# In logarithms. A number is less plausible once it is further from the quartiles than they are apart.
_LEAST_SPREAD = 0.5
# A number this many times beyond the quartiles has a wrong scale, or is no amount. One would ruin a mean.
_OFF_THE_SCALE = 100


def weighed(cells: list[Cell], low: float, high: float) -> list[Cell]:
    """With less confidence in the model's implausible numbers."""
    return [
        cell._replace(confidence=cell.confidence * share)
        if cell.confidence < 1 and (share := _plausibility(cell.value, low, high)) < 1
        else cell
        for cell in cells
    ]


def is_off_the_scale(value: Value, low: float, high: float) -> bool:
    return isinstance(value, Decimal | int) and not low / _OFF_THE_SCALE < value < high * _OFF_THE_SCALE


@lru_cache(maxsize=1 << 14)
def _plausibility(value: Value, low: float, high: float) -> float:
    if low <= 0 or not isinstance(value, Decimal | int) or value <= 0:
        return 1
    spread = max(log(high / low), _LEAST_SPREAD)
    beyond = max(log(low / float(value)), log(float(value) / high)) / spread
    return 1 / (1 + max(beyond - 1, 0) ** 2)
