"""What a column holds among the selected rows: how full it is, and a histogram or its commonest values."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from labelwright.relations import query as sql
from labelwright.relations.query import Query
from labelwright.relations.relation import Column
from labelwright.values.types import ORDERED, ColumnType

_MOST_BARS = 14


class Bar(NamedTuple):
    """The values from `minimum` to `maximum`, written plainly, both of which the column holds."""

    minimum: str
    maximum: str
    cells: int


@dataclass(frozen=True)
class Profile:
    rows: int
    filled: int
    flagged: int
    #: For a column of numbers or dates. A bar with no cell has no bounds.
    bars: list[Bar]
    #: For another: the commonest values, and how many cells hold each.
    values: list[tuple[str, int]]

    @property
    def share(self) -> float:
        return self.filled / self.rows if self.rows else 0


def profile(query: Query, column: Column, most_values: int = 3) -> Profile:
    [(filled,)] = query.remembered(f"SELECT count({sql.value(column)}) FROM {query.rows}")
    is_ordered = column.type in ORDERED
    bars = _histogram(query, column) if is_ordered and filled else []
    values = [] if is_ordered else commonest(query, column, most_values)
    return Profile(query.counts[0], filled, query.flags.get(column.id, 0), bars, values)


def commonest(query: Query, column: Column, most: int) -> list[tuple[str, int]]:
    """Long texts seldom repeat, and are left out: counting a million of them takes much memory."""
    text = sql.value(column)
    counted = f"SELECT {text}, count(*) FROM {query.rows} WHERE length({text}) <= 100 GROUP BY 1"
    return query.remembered(f"{counted} ORDER BY 2 DESC, 1 LIMIT ?", most)


def _histogram(query: Query, column: Column) -> list[Bar]:
    """The end bars take in the values that are far out, which would leave one bar for all the others."""
    text, number = sql.value(column), sql.comparable(column)
    if not column.is_numeric:
        text = f"left({text}, 10)"
        number = f"(CAST({text} AS DATE) - DATE '1970-01-01')"
    numbers = (
        f"(SELECT {number} AS number, {text} AS text FROM {query.rows} WHERE isfinite({number}::DOUBLE))"
    )
    [(ends,)] = query.remembered(f"SELECT quantile_disc(number, [0.01, 0.99]) FROM {numbers}")
    if not ends:
        return []
    step = _round_step((ends[1] - ends[0]) / (_MOST_BARS - 1), whole=column.type != ColumnType.NUMBER)
    first, last = (math.floor(end / step) for end in ends)
    bar = f"least(greatest(floor(number / '{step}'::DOUBLE) - '{first}'::DOUBLE, 0), {last - first})::INTEGER"
    counted = (
        f"SELECT {bar}, arg_min(text, number), arg_max(text, number), count(*) FROM {numbers} GROUP BY 1"
    )
    bars = {place: Bar(*rest) for place, *rest in query.remembered(counted)}
    return [bars.get(place, Bar("", "", 0)) for place in range(max(bars) + 1)]


def _round_step(least: float, *, whole: bool) -> float:
    """1, 2 or 5 times a power of ten."""
    if least <= (1 if whole else 0):
        return 1
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
