"""Rows that sum up the rows above them, and notes. A firm or a film may be named Total, too."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, pairwise
from math import isclose
from typing import NamedTuple

from labelwright.files.tables.source import Row
from labelwright.values.text import PLACEHOLDERS

LABEL = re.compile(
    r"\s*(?P<before>grand[ -]|sub-? ?|valor )?(?:totals?|totais|totale|sum|soma|summe|gesamt"
    r"|合计|总计|合計|итого)"
    r"(?P<after> geral| general| général| ?\(.{1,20}\)| [A-Z]?[$€£])?(?P<colon> ?:)?\s*",
    re.IGNORECASE,
)
# What a row with such a label starts with: quicker to look up than LABEL is to match.
INITIALS = frozenset(["", *" gGsStTvV合总иИ"])
# "Total Leeds" or "North total" is one only if its numbers add up.
_LONGER_LABEL = re.compile(r"\s*(?:sub-?)?total\b.*|.*\btotal:?\s*", re.IGNORECASE)
_SUMMARY = r"\s*(?:average|mean|median|count|vat|tax|m[eé]dia)\b"
_AFTER_TOTAL = re.compile(_SUMMARY + ".{0,10}", re.IGNORECASE)
_ONLY_SUMMARY = re.compile(_SUMMARY + r"[\W\d]*", re.IGNORECASE)
_NOTE = re.compile(
    r"^\s*(?:[*†‡©#]|[(\[]\w[)\]] |(?:sources?|notes?|fontes?|notas?|fuentes?|quellen?|obs)\b.{0,3}:)",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d[-/.]\d\d?[-/.]\d")
_NO_PART_OF_NUMBER = {mark: re.compile(rf"[^\d{mark}-]") for mark in ".,"}
_WORDS_OF_A_SENTENCE = 5
# No row is by chance the sum of so many others.
_MANY_ROWS = 10
_ROWS_ADDED_AT_ONCE = 5000


def is_labelled(cells: list[str], label: re.Pattern[str] = LABEL) -> bool:
    """A word such as Total, with nothing but numbers beside it."""
    if cells[0].strip() and not label.fullmatch(cells[0]):
        return False
    first, *others = [cell for cell in cells if cell.strip()] or [""]
    numbers = [cell for cell in others if cell.strip().casefold() not in PLACEHOLDERS]
    return bool(label.fullmatch(first) and numbers) and all(any(map(str.isdigit, cell)) for cell in numbers)


def is_bare(cells: list[str]) -> bool:
    """Whether the label could as well be a name, as "Total" could and "Subtotal" or "Total:" could not."""
    label = LABEL.fullmatch(next(cell for cell in cells if cell.strip()))
    return not (label and any(label.groups()))


class Sample:
    """What a table's first rows show of the rows that are data. No row has the table's margin."""

    def __init__(self, rows: Sequence[list[str]]) -> None:
        self._rows = rows

    def leaves_gap(self, cells: list[str], start: int = 0) -> bool:
        """Whether it lacks a cell, from the place `start` on, that every row of data has."""
        return any(place >= start for place in self._always_filled - _filled(cells))

    def is_note(self, text: str) -> bool:
        """Whether a phrase that is alone on its line cannot be a value of the first column."""
        firsts = [cells[0] for cells in self._data]
        if any(form.search(text) and not any(map(form.search, firsts)) for form in (_NOTE, _DATE)):
            return True
        most = max((len(first.split()) for first in firsts), default=0)
        return len(text.split()) >= max(_WORDS_OF_A_SENTENCE, 2 * most + 1)

    @cached_property
    def number_places(self) -> list[int]:
        counts = Counter(at for cells in self._data for at, cell in enumerate(cells) if _has_digit(cell))
        filled = Counter(chain.from_iterable(map(_filled, self._data)))
        return [place for place, count in counts.items() if 2 * count >= filled[place]]

    @cached_property
    def _always_filled(self) -> set[int]:
        return set.intersection(*map(_filled, self._data)) if self._data else set()

    @cached_property
    def _data(self) -> list[list[str]]:
        labels = (LABEL, _LONGER_LABEL, _AFTER_TOTAL)
        rows = [cells for cells in self._rows if not any(is_labelled(cells, label) for label in labels)]
        # The last may be totals with no label.
        return rows[:-1] if rows[1:] and not rows[-1][0] else rows


class _Fit(NamedTuple):
    #: How many of a row's numbers are the sum of their column, and how many are not.
    agreeing: int
    differing: int
    rows: int


class _Sums:
    """Of all the rows so far, and of those since the last totals, by column and decimal mark."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._waiting: list[list[str]] = []
        self._all: dict[tuple[int, str], float] = {}
        self._before_group: dict[tuple[int, str], float] = {}
        self.rows = self._group_start = 0

    @property
    def follows_total(self) -> bool:
        return self.rows == self._group_start

    def add(self, cells: list[str]) -> None:
        """Most tables have no totals, so no number is read until one is needed."""
        self.rows += 1
        self._waiting.append(cells)
        if len(self._waiting) == _ROWS_ADDED_AT_ONCE:
            self._catch_up()

    def end_group(self) -> None:
        self._catch_up()
        self._before_group, self._group_start = dict(self._all), self.rows

    def fit(self, cells: list[str]) -> _Fit:
        """To all the rows or to the group's, whichever is better."""
        group = self._fit(cells, self._before_group, self.rows - self._group_start)
        return max(self._fit(cells, {}, self.rows), group, key=lambda fit: fit.agreeing)

    def _fit(self, cells: list[str], less: dict[tuple[int, str], float], rows: int) -> _Fit:
        self._catch_up()
        verdicts = [
            any(
                isclose(
                    _number(cells[at], mark), self._all[at, mark] - less.get((at, mark), 0), rel_tol=0.002
                )
                for mark in ".,"
                if _number(cells[at], mark)
            )
            for at in self._sample.number_places
            if at < len(cells) and any(_number(cells[at], mark) for mark in ".,")
        ]
        return _Fit(sum(verdicts), verdicts.count(False), rows)

    def _catch_up(self) -> None:
        for place in self._sample.number_places:
            texts = Counter([cells[place] for cells in self._waiting if place < len(cells)])
            for mark in ".,":
                more = sum(_number(text, mark) * count for text, count in texts.items())
                self._all[place, mark] = self._all.get((place, mark), 0) + more
        self._waiting.clear()


def find_totals(rows: Iterable[Row], sample: Sample, *, is_whole: bool) -> tuple[set[int], list[Row]]:
    """The lines that surely hold totals, and the rows that may."""
    sure: set[int] = set()
    unsure: list[Row] = []
    # One of their numbers adds up, which once may be chance.
    weak: list[tuple[Row, _Fit]] = []
    sums, namesakes, all_named = _Sums(sample), 0, True
    for row, following in pairwise(chain(rows, [None])):
        assert row is not None
        cells, is_last = row.cells, is_whole and following is None
        plain = is_labelled(cells)
        # At the end, the label may have words beside it, or be missing.
        unlabelled = is_last and all_named and _is_unlabelled(cells)
        hinted = is_last and sums.rows > 1 and (unlabelled or LABEL.fullmatch(cells[0]))
        if sure and sums.follows_total and is_labelled(cells, _AFTER_TOTAL):
            if is_labelled(cells, _ONLY_SUMMARY) or sample.leaves_gap(cells):
                sure.add(row.line)
                continue
            unsure.append(row)
        elif sums.rows and (plain or hinted or is_labelled(cells, _LONGER_LABEL)):
            fit, has_gap = sums.fit(cells), sample.leaves_gap(cells, start=int(unlabelled))
            if not is_bare(cells) or (plain and is_last and has_gap) or _is_proof(fit, has_gap, is_last):
                sure.add(row.line)
            elif fit.agreeing:
                weak.append((row, fit))
            elif plain and is_last:
                unsure.append(row)
            else:
                namesakes += 1
            if fit.agreeing or row.line in sure:
                sums.end_group()
                continue
        all_named = all_named and bool(cells[0])
        sums.add(cells)
    # Subtotals come again and again.
    if len(weak) > 1 + namesakes and any(fit.rows > 1 for _row, fit in weak):
        return sure | {row.line for row, _fit in weak}, unsure
    return sure, sorted([*unsure, *(row for row, _fit in weak)])


def _is_proof(fit: _Fit, has_gap: bool, is_last: bool) -> bool:
    """Whether so much adds up that it is no chance."""
    signs = fit.agreeing + has_gap + (fit.rows >= _MANY_ROWS) + (is_last and not fit.differing)
    return fit.agreeing > 0 and signs > 1 + (fit.rows == 1 and fit.differing > 0)


def _is_unlabelled(cells: list[str]) -> bool:
    return not cells[0] and all(_has_digit(cell) for cell in cells if cell.strip())


def _filled(cells: list[str]) -> set[int]:
    return {
        at for at, cell in enumerate(cells) if cell.strip() and cell.strip().casefold() not in PLACEHOLDERS
    }


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _number(cell: str, decimal_mark: str) -> float:
    try:
        return float(_NO_PART_OF_NUMBER[decimal_mark].sub("", cell[:40]).replace(",", "."))
    except ValueError:
        return 0
