"""Finds how the columns of a row depend on each other: in time, or by arithmetic."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from labeling.engine.sampling import Sample
from labelwright.learning.names.kinds import Kind
from labelwright.values import dates, loose
from labelwright.values.text import clean

_ROWS = 40
_LEAST_ROWS = 4
_MOST = 0.9
_REACH = 12
"""Only columns this near are compared, which keeps a wide table quick."""
_DAY = 86400
_MANY_YEARS = 15 * 365 * _DAY
_NUMERIC = frozenset({"count", "number", "money", "length", "mass", "volume", "duration"})

_Columns = dict[int, np.ndarray]
"""Each column's values by row, with NaN where it has none."""


class Dependency(NamedTuple):
    kind: str
    """A key of the vocabulary's dependencies.toml."""
    parts: Sequence[Sequence[int]]
    """The columns that take each part of that file's patterns."""


def find(sample: Sample, kinds: Mapping[int, Kind]) -> list[Dependency]:
    """Among the columns of `kinds`."""
    rows = sample.rows[:_ROWS]
    timed = [column for column, kind in kinds.items() if kind.name in ("date", "timestamp", "time")]
    numeric = [column for column, kind in kinds.items() if kind.name in _NUMERIC]
    numbers = _numbers(rows, numeric)
    consecutive = _numbers(sample.first_rows, numeric) if sample.first_rows else numbers
    return [
        *_orders(_moments(rows, timed)),
        *_arithmetic(numbers),
        *_either(numbers),
        *_balances(consecutive),
    ]


def _numbers(rows: Sequence[Sequence[str]], columns: Sequence[int]) -> _Columns:
    read = {column: np.array([loose.number(row[column]) for row in rows], float) for column in columns}
    return {column: values for column, values in read.items() if len(set(values[np.isfinite(values)])) > 1}


def _moments(rows: Sequence[Sequence[str]], columns: Sequence[int]) -> _Columns:
    """In seconds. One file writes all its dates in one order: the one that reads the most of them."""
    readings = [
        {column: np.array([_seconds(row[column], order) for row in rows], float) for column in columns}
        for order in ("mdy", "dmy")
    ]
    return max(readings, key=lambda read: sum(np.isfinite(values).sum() for values in read.values()))


def _seconds(cell: str, order: str) -> float | None:
    if clock := re.fullmatch(r"(\d\d?):(\d\d)(:\d\d)?", cell):
        return int(clock[1]) * 3600 + int(clock[2]) * 60
    for parts in dates.readings(clean(cell), order):
        century = 0 if parts.has_century else 2000 if parts.year < 45 else 1900
        if moment := parts.on(century + parts.year):
            return moment.toordinal() * _DAY + moment.hour * 3600 + moment.minute * 60 + moment.second
    return None


def _near(columns: Sequence[int]) -> bool:
    return max(columns) - min(columns) <= _REACH


def _orders(moments: _Columns) -> Iterator[Dependency]:
    for early, late in filter(_near, permutations(moments, 2)):
        if (moments[early] < _DAY).any() != (moments[late] < _DAY).any():  # A time of day, and a date.
            continue
        gaps = moments[late] - moments[early]
        gaps = gaps[np.isfinite(gaps)]
        if len(gaps) >= _LEAST_ROWS and (gaps >= 0).mean() >= _MOST and (gaps > 0).mean() > 0.3:
            yield Dependency("decades" if np.median(gaps) > _MANY_YEARS else "later", [[early], [late]])


def _agree(one: np.ndarray, other: np.ndarray, tolerance: float = 0.0) -> bool:
    """To a cent, in nearly all the rows that have something to compare."""
    compared = np.isfinite(one) & np.isfinite(other) & ((one != 0) | (other != 0))
    close = np.abs(one - other) <= 0.011 + tolerance * np.abs(other)
    return bool(compared.sum() >= _LEAST_ROWS and close[compared].mean() >= _MOST)


def _arithmetic(numbers: _Columns) -> Iterator[Dependency]:
    filled = {column: np.nan_to_num(values) for column, values in numbers.items()}
    for result, values in numbers.items():
        others = [c for c in numbers if c != result and abs(c - result) <= _REACH // 2]
        others = [c for c in others if not _agree(numbers[c], values)]
        for pair in combinations(others, 2):
            if _agree(numbers[pair[0]] * numbers[pair[1]], values, 0.002):
                count, price = sorted(pair, key=lambda column: bool((filled[column] % 1).any()))
                yield Dependency("product", [[count], [price], [result]])
        sums = (parts for size in (2, 3) for parts in combinations(others, size))
        if parts := next((p for p in sums if _agree(np.sum([filled[c] for c in p], axis=0), values)), None):
            largest, *rest = sorted(parts, key=lambda column: -filled[column].sum())
            yield Dependency("sum", [[largest], rest, [result]])


def _either(numbers: _Columns) -> Iterator[Dependency]:
    for one, other in filter(_near, combinations(numbers, 2)):
        first, second = (np.nan_to_num(numbers[column]) != 0 for column in (one, other))
        are_amounts = min(np.nanmax(numbers[one]), np.nanmax(numbers[other])) > 1
        if are_amounts and len(first) >= _LEAST_ROWS and (first != second).mean() >= _MOST:
            yield Dependency("either", [[one], [other]])


def _balances(numbers: _Columns) -> Iterator[Dependency]:
    filled = {column: np.nan_to_num(values) for column, values in numbers.items()}
    for balance, values in numbers.items():
        others = [[c] for c in numbers if c != balance and abs(c - balance) <= _REACH // 3]
        steps = np.diff(values)
        for added, taken in [*((column, []) for column in others), *permutations(others, 2)]:
            change = filled[added[0]] - (filled[taken[0]] if taken else 0)
            # Statements also come with the newest row first.
            if _agree(change[1:], steps) or _agree(change[:-1], -steps):
                yield Dependency("balance", [added, taken, [balance]])
                break
