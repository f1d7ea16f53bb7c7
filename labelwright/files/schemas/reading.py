"""A target from a file: a CREATE TABLE, a Table Schema, or a table with a header."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import BinaryIO

from labelwright.files import limits
from labelwright.files.content import is_named, is_packed, stem_of
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.schemas.descriptors import read_descriptor
from labelwright.files.schemas.types import Column, Target, check_names, choose_table
from labelwright.files.tables import Row, Table, TableOptions, check_row_count, read_table
from labelwright.files.tables.header import has_units
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _
from labelwright.values.inference import likely_type

_SQL = re.compile(r"^[ \t]*create\s+(?:\w+\s+){0,3}table\s[^,;\t(]*\(", re.IGNORECASE | re.MULTILINE)
_GUESS_ALL = TableOptions()


def read_target(
    stream: BinaryIO,
    name: str,
    *,
    most_rows: int | None = None,
    table: str = "",
    options: TableOptions = _GUESS_ALL,
) -> Target:
    """Raises SeveralTables if the file describes several, and `table` names none of them."""
    if described := _described(stream, name, table, options.encoding):
        return described
    choose_table([stem_of(name)], table)
    if most_rows is None:
        check_row_count(stream, name, replace(options, first_row="header"))
    return _from_table(open_target_table(stream, name, options), stem_of(name), most_rows)


def read_rules(stream: BinaryIO, name: str, table: str = "") -> Target:
    """As `read_target`, but a table, whose types would only be guessed, is refused."""
    if described := _described(stream, name, table, ""):
        return described
    raise UnreadableFile(_("That is neither a Table Schema nor a CREATE TABLE."))


def _described(stream: BinaryIO, name: str, table: str, encoding: str) -> Target | None:
    if is_packed(stream):
        return None
    text = TextFile(stream, encoding)
    if holds_sql(text, name):
        described: Target | None = parse_create_table(text.read(limits.LINE_LENGTH), table)
    else:
        described = read_descriptor(text, stem_of(name), table)
    questions = [Problem.asking(text.encoding_doubt)] if text.encoding_doubt else []
    return described and replace(described, problems=[*questions, *described.problems])


def holds_sql(text: TextFile, name: str) -> bool:
    return is_named(name, ".sql") or bool(_SQL.search(text.head))


def parse_create_table(sql: str, table: str = "") -> Target:
    """Raises SeveralTables if the script makes several, and `table` names none of them."""
    from labelwright.files.schemas.sql import create_table  # sqlglot is slow to import, and seldom needed.

    return create_table.parse(sql, table)


def target_rows(table: Table) -> Iterator[Row | Problem]:
    """Each row with one cell for each named column. A column with no name is only a stray separator."""
    named = [index for index, name in enumerate(table.header or []) if name.strip()]
    width = len(table.header or [])
    yield from table.questions()
    for row in table.rows():
        cells = row.padded(width)
        kept = [cells[index] for index in named]
        if len(row.cells) > len(named) and _filled(row.cells) > _filled(kept):
            yield Problem(row.line, _("A cell under no column name was left out."))
        yield Row(row.line, kept)
    yield from (problem for problem in table.problems if problem.rejected)
    yield from table.problems.warnings()


def open_target_table(stream: BinaryIO, name: str, options: TableOptions = _GUESS_ALL) -> Table:
    return read_table(stream, name, replace(options, first_row="header"))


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
    items = list(islice(target_rows(table), most_rows and most_rows + len(table.doubts)))
    rows = [item.cells for item in items if isinstance(item, Row)]
    typical = rows[1:] if has_units([names, *rows[:200]]) else rows
    columns = (
        Column(column, likely_type(column, [row[at] for row in typical])) for at, column in enumerate(names)
    )
    return Target(tuple(columns), rows, name, [item for item in items if isinstance(item, Problem)])
