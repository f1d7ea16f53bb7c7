"""Guesses from a table's first rows, none of them empty: titles above it, a margin, a header."""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import median

from labelwright.files.tables.source import Row
from labelwright.translation import gettext as _
from labelwright.values.text import PLACEHOLDERS

_MOST_TITLES = 10
_UNIT = re.compile(r"[^\d\s]{1,7}[23]?")
_TOTAL = re.compile(
    r"\s*(?:grand |sub-? ?)?(?:totals?|totais|sum|soma)(?: geral)?(?: ?\(.{1,20}\)| [A-Z]?[$€£])?:?\s*",
    re.IGNORECASE,
)
_NAME = re.compile(r"[#%]|[^\W\d][^\d]{0,39}\d{0,4}\)?")


def usual_width(rows: list[Row]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0]


def empty_margin(rows: list[Row]) -> int:
    """How many columns at the left hold nothing."""
    return min(next(place for place, cell in enumerate(row.cells) if cell) for row in rows)


def title_count(rows: list[Row], *, is_grid: bool) -> int:
    """How many of the first rows stand above the table. In doubt a row is data."""
    for count in range(min(_MOST_TITLES, len(rows) - 1), 0, -1):
        top, body = rows[:count], rows[count:]
        if _are_titles(top, body, is_grid):
            return count
    return 0


def _are_titles(top: list[Row], body: list[Row], is_grid: bool) -> bool:
    if all(row.cells[0].startswith("# ") for row in top) and not any(
        row.cells[0].startswith("#") for row in body
    ):
        return _filled(top[-1]) == 1 or len(top[-1].cells) != usual_width(body)
    filled = [_filled(row) for row in body]
    fullest_title = max(map(_filled, top))
    if filled[0] <= fullest_title or median(filled) <= fullest_title:
        return False
    width = usual_width(body)
    stand_apart = _gap_between(top[-1], body[0]) and sum(map(_gap_between, body, body[1:])) <= len(body) / 3
    are_short = not is_grid and all(len(row.cells) < width for row in top)
    if fullest_title > 1:
        return stand_apart and (are_short or fullest_title <= median(filled) / 2)
    if stand_apart or (are_short and sum(len(row.cells) == 1 for row in body) <= len(body) / 20):
        return True
    # Padded to the table's width, a title differs from a row with gaps only in that no other row is so bare.
    return min(filled) > 1 and median(filled) > 2 and not any(_fits_column(row, body) for row in top)


def _fits_column(row: Row, body: list[Row]) -> bool:
    """Whether the row's one value has as many words, and digits or not, as values below it."""
    place, value = next((place, cell) for place, cell in enumerate(row.cells) if cell.strip())
    below = [other.cells[place] for other in body if place < len(other.cells)]
    return place > 0 or (
        not looks_like_header([other.cells for other in body]) and _shape(value) in map(_shape, below)
    )


def _shape(cell: str) -> tuple[int, bool]:
    return len(cell.split()), _has_digit(cell)


def _gap_between(upper: Row, lower: Row) -> bool:
    return lower.line - upper.line > 1 + sum(cell.count("\n") for cell in upper.cells)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def remarks(rows: list[Row], *, has_names: bool) -> Iterator[tuple[int, str]]:
    """What may not be data, but is kept since it may be: each with its line."""
    if len(rows) < 3:
        return
    cells = [row.cells for row in rows]
    if len(cells[0]) > 1 and all(len(row) == len(cells[0]) and not row[-1] for row in cells):
        yield rows[0].line, _("The rows end with a separator, which makes an empty last column.")
    gaps = list(map(_gap_between, rows, rows[1:]))
    if not has_names and sum(gaps) == 1 and any(gaps[:3]) and _filled(rows[0]) == 1:
        yield rows[0].line, _("This may be a title. It was kept; choose a later start line to leave it out.")
    if len(cells[0]) == 1:
        return
    below_names = looks_like_header([cells[0], *cells[2:]]) or (has_names and _filled(rows[0]) > 1)
    if (looks_like_header(cells[1:]) and (below_names or "" in cells[0])) or has_units(cells):
        yield rows[1].line, _("This looks like a second row of column names or units. It was kept as data.")


def has_units(rows: list[list[str]]) -> bool:
    """Whether the second row holds only short words, such as kg, each above a column of numbers."""
    if len(rows) < 3:
        return False
    filled = {place: cell.strip() for place, cell in enumerate(rows[1]) if cell.strip(" -")}
    units = [
        _UNIT.fullmatch(cell) and _is_numeric(_values(rows[2:], place)) for place, cell in filled.items()
    ]
    return all(units) and not (filled and set(map(str.casefold, filled.values())) <= PLACEHOLDERS)


def is_total(cells: list[str]) -> bool:
    first, *others = [cell for cell in cells if cell.strip()]
    return bool(_TOTAL.fullmatch(first) and others) and all(map(_has_digit, others))


def is_subtotal(cells: list[str]) -> bool:
    """Amid the rows, a full one is likelier to be about something named Total."""
    return bool(_TOTAL.fullmatch(cells[0])) and "" in cells and is_total(cells)


def looks_like_header(rows: list[list[str]]) -> bool:
    """True if the first row holds distinct names, and some column is of another kind below its name."""
    names = [cell.strip() for cell in rows[0]]
    given = [name for name in names if name]
    if len(rows) < 2 or len(given) < len(names) * 0.6 or len(set(given)) < len(given):
        return False
    body = rows[2:] if has_units(rows) else rows[1:]
    return sum(_vote(name, _values(body, place)) for place, name in enumerate(names) if name) > 0


def _values(rows: list[list[str]], place: int) -> list[str]:
    return [row[place].strip() for row in rows if place < len(row) and row[place].strip()]


def _is_numeric(values: list[str]) -> bool:
    known = [value for value in values if value.casefold() not in PLACEHOLDERS]
    numbers = sum(not _NAME.fullmatch(value) and _has_digit(value) and len(value) < 40 for value in known)
    return numbers >= len(known) * 0.9 > 0


def _vote(name: str, values: list[str]) -> float:
    if not values:
        return 0
    if name in values or not _NAME.fullmatch(name):
        return -1
    if name.casefold() in PLACEHOLDERS:
        return -0.5
    if _is_numeric(values):
        return 1
    if name.islower() and len(values) > 2 and not any(value[0].islower() for value in values):
        return 0.5
    return 0.5 if len(values) >= 20 and len(set(values)) <= len(values) / 10 else 0
