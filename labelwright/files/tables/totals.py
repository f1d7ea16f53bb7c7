"""Rows that sum up the rows above them. A firm or a film may be named Total, too."""

import re
from math import isclose
from statistics import median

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
_AFTER_TOTAL = re.compile(r"\s*(?:average|mean|median|count|vat|tax|m[eé]dia)\b.{0,10}", re.IGNORECASE)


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


def find_totals(rows: list[Row], *, is_whole: bool) -> tuple[set[int], list[int]]:
    """The lines that surely hold totals, and those that may."""
    sure: set[int] = set()
    unsure = []
    above: list[Row] = []
    group_start = 0
    for row in rows:
        plain = is_labelled(row.cells)
        is_last = is_whole and row is rows[-1]
        follows_total = bool(sure) and group_start == len(above) and is_labelled(row.cells, _AFTER_TOTAL)
        # At the end, the label may have words beside it, or be missing.
        hinted = is_last and len(above) > 1 and (LABEL.fullmatch(row.cells[0]) or _is_unlabelled(row, above))
        if above and (plain or hinted or follows_total or is_labelled(row.cells, _LONGER_LABEL)):
            adds_up = _adds_up(row, above) or _adds_up(row, above[group_start:])
            looks_so = not is_bare(row.cells) or (plain and is_last and _leaves_gaps(row, above))
            if adds_up or follows_total or looks_so:
                sure.add(row.line)
                group_start = len(above)
                continue
            if plain and is_last:
                unsure.append(row.line)
        above.append(row)
    return sure, unsure


def _is_unlabelled(row: Row, above: list[Row]) -> bool:
    """Only numbers, where every other row starts with a name."""
    filled = [cell for cell in row.cells if cell.strip()]
    only_numbers = not row.cells[0] and all(any(map(str.isdigit, cell)) for cell in filled)
    return only_numbers and all(other.cells[0] for other in above)


def _leaves_gaps(row: Row, above: list[Row]) -> bool:
    def filled(each: Row) -> int:
        return sum(bool(cell.strip()) and cell.strip().casefold() not in PLACEHOLDERS for cell in each.cells)

    return filled(row) < median(map(filled, above))


def _adds_up(row: Row, above: list[Row]) -> bool:
    for place, cell in enumerate(row.cells):
        column = [other.cells[place] for other in above if place < len(other.cells)]
        for mark in ".,":
            total, numbers = _number(cell, mark), [_number(each, mark) for each in column]
            if total and numbers and isclose(total, sum(numbers), rel_tol=0.002):
                return True
    return False


def _number(cell: str, decimal_mark: str) -> float:
    try:
        return float(re.sub(rf"[^\d{decimal_mark}-]", "", cell[:40]).replace(",", "."))
    except ValueError:
        return 0
