"""The columns of a target table, from a CREATE TABLE or from a table with a header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import BinaryIO

from labelwright.files import limits
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.tables import Table, TableOptions, is_workbook, read_table
from labelwright.files.text import TextFile
from labelwright.files.values import ColumnType, TypeInference

LONGEST_NAME = 200
_SQL = re.compile(r"^[ \t]*create\s+(?:\w+\s+){0,3}table\s[^,;\t(]*\(", re.IGNORECASE | re.MULTILINE)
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


def read_target(stream: BinaryIO, name: str, options: TableOptions | None = None) -> Target:
    """From a file that holds a CREATE TABLE, or a table whose first row names the columns."""
    if not is_workbook(stream):
        text = TextFile(stream, options.encoding if options else "")
        if ".sql" in PurePath(name.lower()).suffixes or _SQL.search(text.head):
            return parse_create_table(text.read(limits.LINE_LENGTH))
    table = read_table(stream, name, replace(options or TableOptions(), first_row="header"))
    return _from_table(table, PurePath(name.removesuffix(".gz")).stem)


def parse_create_table(sql: str) -> Target:
    """NOT NULL makes a column required, an array lets it repeat, and a primary or unique key is the key."""
    from labelwright.files import create_table  # sqlglot is slow to import, and seldom needed.

    return create_table.parse(sql)


def check_names(names: Sequence[str]) -> None:
    """Refuses names that could not be told apart, here or in a database."""
    if not names:
        raise UnreadableFile("The target has no columns.")
    limits.COLUMNS.check(len(names), "The target")
    seen: dict[str, int] = {}
    for number, name in enumerate(names, 1):
        if not name.strip():
            raise UnreadableFile(f"Column {number} of the target has no name. Give each column one.")
        if len(name) > LONGEST_NAME:
            raise UnreadableFile(f"The name of column {number} is longer than {LONGEST_NAME} characters.")
        if (first := seen.setdefault(name.strip().casefold(), number)) != number:
            raise UnreadableFile(
                f"Columns {first} and {number} of the target are both named “{name}”. "
                "Give each its own name, or keep one and let it repeat."
            )


def infer_type(cells: Sequence[str]) -> str:
    """Unlike in an export, a price is a number here, and a long code such as an ISBN is not."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    if filled and sum(bool(_MONEY.fullmatch(cell)) for cell in filled) >= 0.9 * len(filled):
        return ColumnType.NUMBER.value
    if all(len(cell) >= 10 and cell.isdigit() for cell in filled):
        return ColumnType.TEXT.value
    inference = TypeInference()
    for cell in filled:
        inference.add(cell)
    return str(inference.parser().type)


def _from_table(table: Table, name: str) -> Target:
    rows = list(table.rows())
    names = [" ".join(cell.split()) for cell in table.header or []]
    named = len(names)
    # A column with neither name nor values is only a stray separator.
    kept = [
        index
        for index in range(named)
        if names[index] or any(cell.strip() for row in rows for cell in row.cells[index : index + 1])
    ]
    check_names([names[index] for index in kept])
    problems = list(table.problems)
    cells = []
    for row in rows:
        if any(cell.strip() for cell in row.cells[named:]):
            problems.append(Problem(row.line, "Cells beyond the last named column were left out."))
        padded = row.padded(named)
        cells.append([padded[index] for index in kept])
    columns = (Column(names[index], infer_type([row[at] for row in cells])) for at, index in enumerate(kept))
    return Target(tuple(columns), cells, name, problems)
