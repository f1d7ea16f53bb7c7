"""The columns of a target table, from a CREATE TABLE or from a table with a header."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import BinaryIO

from labelwright.files import limits
from labelwright.files.content import is_named, is_packed, stem_of
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.tables import Row, Table, TableOptions, check_row_count, read_table
from labelwright.files.tables.layout import has_units
from labelwright.files.text import TextFile
from labelwright.files.values import PLACEHOLDERS, ColumnType, TypeInference, parse_number
from labelwright.translation import gettext as _

LONGEST_NAME = 200
_SQL = re.compile(r"^[ \t]*create\s+(?:\w+\s+){0,3}table\s[^,;\t(]*\(", re.IGNORECASE | re.MULTILINE)
_WITH_HEADER = TableOptions(first_row="header")
_AMOUNT = re.compile(r"[-+−]?(?![0０]\d)\d[\d.,．'\s]*(?:[eE][-+]\d\d?)?")
_MONEY = re.compile(r"[A-Z]{0,2}[$£€¥₹] ?\d[\d., ]*|\d[\d., ]*[$£€¥₹]")


@dataclass(frozen=True)
class Column:
    name: str
    type: str = "text"
    """The value of a ColumnType."""
    required: bool = False
    repeats: bool | None = None
    """Whether one record may fill it several times. None leaves that to be inferred."""
    key: bool = False


@dataclass(frozen=True)
class Target:
    columns: tuple[Column, ...]
    rows: list[list[str]] = field(default_factory=list)
    name: str = ""
    problems: list[Problem] = field(default_factory=list)


def read_target(stream: BinaryIO, name: str, *, most_rows: int | None = None) -> Target:
    """From a file that holds a CREATE TABLE, or a table whose first row names the columns."""
    if not is_packed(stream):
        text = TextFile(stream)
        if holds_sql(text, name):
            return parse_create_table(text.read(limits.LINE_LENGTH))
    if most_rows is None:
        check_row_count(stream, name, _WITH_HEADER)
    return _from_table(open_target_table(stream, name), stem_of(name), most_rows)


def holds_sql(text: TextFile, name: str) -> bool:
    return is_named(name, ".sql") or bool(_SQL.search(text.head))


def parse_create_table(sql: str) -> Target:
    """NOT NULL makes a column required, an array lets it repeat, and a primary or unique key is the key."""
    from labelwright.files import create_table  # sqlglot is slow to import, and seldom needed.

    return create_table.parse(sql)


def check_names(names: Sequence[str]) -> None:
    """Refuses names that could not be told apart, here or in a database."""
    if not names:
        raise UnreadableFile(_("The target has no columns."))
    limits.COLUMNS.check(len(names), _("The target"))
    seen: dict[str, int] = {}
    for number, name in enumerate(names, 1):
        if not name.strip():
            raise UnreadableFile(
                _("Column %(number)s of the target has no name. Give each column one.") % {"number": number}
            )
        if len(name) > LONGEST_NAME:
            raise UnreadableFile(
                _("The name of column %(number)s is longer than %(longest_name)s characters.")
                % {"number": number, "longest_name": LONGEST_NAME}
            )
        if (first := seen.setdefault(name.strip().casefold(), number)) != number:
            raise UnreadableFile(
                _(
                    "Columns %(first)s and %(number)s of the target are both named “%(name)s”. Give each "
                    "its own name, or keep one and let it repeat."
                )
                % {"first": first, "number": number, "name": name}
            )


def infer_type(cells: Sequence[str]) -> str:
    """Unlike in an export, a price is a number here, and a long code such as an ISBN is not."""
    filled = [cell.strip() for cell in cells if cell.strip().casefold() not in PLACEHOLDERS and cell.strip()]
    if filled and sum(bool(_MONEY.fullmatch(cell)) for cell in filled) >= 0.9 * len(filled):
        return ColumnType.NUMBER.value
    if all(len(cell) >= 10 and cell.isdigit() for cell in filled):
        return ColumnType.TEXT.value
    inference = TypeInference()
    for cell in filled:
        inference.add(cell)
    if inference.parser().type is ColumnType.TEXT and all(map(_is_amount, filled)):
        return ColumnType.NUMBER.value
    return inference.parser().type.value


def _is_amount(cell: str) -> bool:
    """Such as 1,730, 1 250,50 or 8.99E+00. A longer run of groups may be a phone number or an address."""
    number = parse_number(cell) if _AMOUNT.fullmatch(cell) else None
    return number is not None and abs(number) < 10**8


def target_rows(table: Table) -> Iterator[Row | Problem]:
    """Each row with one cell for each named column. A column with no name is only a stray separator."""
    named = [index for index, name in enumerate(table.header or []) if name.strip()]
    width = len(table.header or [])
    for row in table.rows():
        cells = row.padded(width)
        kept = [cells[index] for index in named]
        if len(row.cells) > len(named) and _filled(row.cells) > _filled(kept):
            yield Problem(row.line, _("A cell under no column name was left out."))
        yield Row(row.line, kept)
    yield from (problem for problem in table.problems if problem.rejected)
    yield from table.warnings()


def open_target_table(stream: BinaryIO, name: str) -> Table:
    return read_table(stream, name, _WITH_HEADER)


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _column_names(table: Table) -> list[str]:
    names = [" ".join(cell.split()) for cell in table.header or []]
    first_rows = [row.padded(len(names)) for row in islice(table.rows(), 100)]
    used = [name for at, name in enumerate(names) if name or any(row[at].strip() for row in first_rows)]
    check_names(used)
    return used


def _from_table(table: Table, name: str, most_rows: int | None) -> Target:
    names = _column_names(table)
    items = list(islice(target_rows(table), most_rows))
    rows = [item.cells for item in items if isinstance(item, Row)]
    typical = rows[1:] if has_units([names, *rows[:200]]) else rows
    columns = (Column(column, infer_type([row[at] for row in typical])) for at, column in enumerate(names))
    return Target(tuple(columns), rows, name, [item for item in items if isinstance(item, Problem)])
