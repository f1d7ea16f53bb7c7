"""Guesses from a table's first rows, none of them empty: titles above it, and a margin."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from labelwright.files.tables.header import FirstRow, joined_header, judge_first_row
from labelwright.files.tables.source import Row
from labelwright.translation import gettext as _

_MOST_TITLES = 10
_LONGEST_PREAMBLE = 100


def usual_width(rows: list[Row]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0]


def empty_margin(rows: list[Row]) -> int:
    """How many columns at the left hold nothing."""
    return min(next(place for place, cell in enumerate(row.cells) if cell) for row in rows)


def title_count(rows: list[Row], *, is_grid: bool) -> int:
    """How many of the first rows stand above the table. In doubt a row is data."""
    counts = range(min(_MOST_TITLES, len(rows) - 1), 0, -1)
    count = _preamble(rows, is_grid) or next(
        (count for count in counts if _are_titles(rows[:count], rows[count:], is_grid)), 0
    )
    # Names of groups of columns look like a title, but belong to the header.
    if count and not _gap_between(rows[count - 1], rows[count]) and any(rows[count - 1].cells[1:]):
        upper = rows[count - 1].cells
        if (is_grid or len(upper) == len(rows[count].cells)) and joined_header(_cells(rows[count - 1 :])):
            return count - 1
    return count


def _preamble(rows: list[Row], is_grid: bool) -> int:
    """Bare lines, such as a bank's "Account: 123", that end at a header or are all too short."""
    full = max(map(_filled, rows))
    count = next(place for place, row in enumerate(rows) if _filled(row) > max(full / 2, min(2, full - 1)))
    if not 0 < count <= min(_LONGEST_PREAMBLE, len(rows) - 2):
        return 0
    top, body = rows[:count], rows[count:]
    if len(top[0].cells) > 1 and _is_header([top[0], *body]):
        return 0
    width = usual_width(body)
    are_short = not is_grid and all(len(row.cells) == 1 for row in top)
    is_even = len(body) > 2 and all(len(row.cells) == width for row in body)
    return count if _is_header(body) or (are_short and is_even) else 0


def _cells(rows: list[Row]) -> list[list[str]]:
    width = usual_width(rows)
    return [row.padded(width) for row in rows]


def _is_header(rows: list[Row]) -> bool:
    cells = _cells(rows)
    return bool(joined_header(cells)) or judge_first_row(cells) is FirstRow.HEADER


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
    return place > 0 or (not _is_header(body) and _shape(value) in map(_shape, below))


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
