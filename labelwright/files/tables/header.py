"""Whether a table's first rows name its columns."""

import re
from enum import Enum
from itertools import pairwise

from labelwright.files.tables.header_words import is_column_name, is_value_word

_UNIT = re.compile(r"[^\d\s]{1,7}[23]?")
_NAME = re.compile(r"[#%]|[(_$€£%#]? ?[^\W\d][^\d]{0,59}(?:\d{1,4}\D{0,20})?")
_WORDS = re.compile(r"[#%]|[^\W\d][^\d]{0,39}\d{0,4}\)?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_MANY = 20

Rows = list[list[str]]


class FirstRow(Enum):
    DATA = "data"
    HEADER = "header"
    UNCLEAR = "unclear"


def judge_first_row(rows: Rows) -> FirstRow:
    """By names that columns often have, and by words that stand above numbers."""
    names = [cell.strip() for cell in rows[0]]
    body = [row for row in rows[1:] if row != rows[0]]
    columns = [(name, _values(body, place)) for place, name in enumerate(names) if name]
    used = sum(bool(name or _values(body, place)) for place, name in enumerate(names))
    if not body or len(columns) < used * 0.6 - 0.5 or not columns:
        return FirstRow.DATA
    years = _year_names(columns)
    columns = [column for column in columns if column not in years]
    known = sum(is_column_name(name) and not _are_names(values) for name, values in columns)
    against = sum(
        not is_column_name(name) and (name in values or not _NAME.fullmatch(name) or is_value_word(name))
        for name, values in columns
    )
    words = [name for name, values in columns if _is_word_above_numbers(name, values)]
    above_numbers = len(words) + len(years)
    if against:
        if known >= max(2, 2 * against) or above_numbers > 2 * against:
            return FirstRow.HEADER
        return FirstRow.UNCLEAR if known + above_numbers > against + 1 else FirstRow.DATA
    if known >= min(2, len(columns)) > 0 or any(map(is_column_name, words)) or years:
        return FirstRow.HEADER
    # A record's stray word, as in "Emma,Jane Austen,ask", is seldom written as its neighbours are.
    alike = len({name[0].islower() for name, _ in columns}) == 1
    lower = sum(name.islower() and len(values) > 1 and _are_capitalised(values) for name, values in columns)
    if alike and (above_numbers + known + lower > 1 or (above_numbers and len(body) >= _MANY)):
        return FirstRow.HEADER
    return FirstRow.UNCLEAR if above_numbers or known else FirstRow.DATA


def joined_header(rows: Rows) -> list[str] | None:
    """The names, if the first two rows give them together: units below names, or names below groups."""
    if len(rows) < 3 or len(rows[0]) < 2 or rows[0] == rows[1]:
        return None
    width = max(len(rows[0]), len(rows[1]))
    upper, lower = ([cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows[:2])
    grouped = any(below and not above for above, below in zip(upper[1:], lower[1:], strict=True)) or any(
        left and left == right for left, right in pairwise(upper)
    )
    if has_units(rows) and not grouped and not any(map(is_column_name, filter(_is_long, lower))):
        pairs = zip(upper, (unit.strip("-()[] ") for unit in lower), strict=True)
        names = [f"{name} ({unit})" if unit else name for name, unit in pairs]
        return names if judge_first_row([upper, *rows[2:]]) is not FirstRow.DATA else None
    given = {place: name for place, name in enumerate(lower) if name and name != upper[place]}
    words = sum(_is_word_above_numbers(name, _values(rows[2:], place)) for place, name in given.items())
    known = sum(map(is_column_name, given.values()))
    years = bool(_year_names([(name, _values(rows[2:], place)) for place, name in given.items()]))
    if not years and not all(_NAME.fullmatch(name) for name in given.values()):
        return None
    if not all(_NAME.fullmatch(name) or _YEAR.fullmatch(name) for name in upper if name):
        return None
    if grouped and not (words + known > 1 or years):
        return None
    if not grouped and not (words and known > len(given) / 2 and all(upper)):
        return None
    names, group = [], ""
    for above, below in zip(upper, lower, strict=True):
        group = above or (group if below else "")
        names.append(" ".join(dict.fromkeys(filter(None, [group, below]))))
        group = group if below and below != above else ""
    return names


def has_units(rows: Rows) -> bool:
    """Whether the second row holds only short words, such as kg, each above a column of numbers."""
    if len(rows) < 3:
        return False
    filled = {place: cell.strip() for place, cell in enumerate(rows[1]) if cell.strip(" -=")}
    units = [
        _UNIT.fullmatch(cell) and _is_numeric(_values(rows[2:], place)) for place, cell in filled.items()
    ]
    return all(units) and not any(map(is_value_word, filled.values()))


def _is_long(name: str) -> bool:
    return len(name) > 2


def _values(rows: Rows, place: int) -> list[str]:
    return [row[place].strip() for row in rows if place < len(row) and row[place].strip()]


def _is_numeric(values: list[str]) -> bool:
    known = [value for value in values if not is_value_word(value)]
    numbers = sum(
        len(value) < 40 and not _WORDS.fullmatch(value) and any(map(str.isdigit, value)) for value in known
    )
    return numbers >= len(known) * 0.9 > 0


def _is_word_above_numbers(name: str, values: list[str]) -> bool:
    is_word = _WORDS.fullmatch(name) or is_column_name(name)
    return bool(is_word) and not is_value_word(name) and name not in values and _is_numeric(values)


def _are_names(values: list[str]) -> bool:
    """A list of column names has none of its own."""
    return sum(map(is_column_name, values[:_MANY])) > len(values[:_MANY]) / 2


def _are_capitalised(values: list[str]) -> bool:
    return all(value[0].isupper() for value in values)


def _year_names(columns: list[tuple[str, list[str]]]) -> list[tuple[str, list[str]]]:
    """Years in order, above numbers that are no years."""
    years = [
        (name, values)
        for name, values in columns
        if _YEAR.fullmatch(name) and _is_numeric(values) and not any(map(_YEAR.fullmatch, values[:3]))
    ]
    steps = {abs(int(left) - int(right)) for (left, _), (right, _) in pairwise(years)}
    return years if steps and steps <= {1, 5, 10} else []
