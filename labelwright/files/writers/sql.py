"""A SQLite database, and a script for PostgreSQL."""

import errno
import os
import re
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from labelwright.errors import LabelwrightError
from labelwright.files.writers.columns import Cells, Columns
from labelwright.files.writers.strict import StrictTable
from labelwright.translation import gettext as _
from labelwright.values.types import ColumnType

_POSTGRES_TYPES = {
    ColumnType.TEXT: "text",
    ColumnType.INTEGER: "bigint",
    ColumnType.NUMBER: "numeric",
    ColumnType.BOOLEAN: "boolean",
    ColumnType.DATE: "date",
    ColumnType.DATETIME: "timestamp",
}
_SQLITE_TYPES = {
    ColumnType.TEXT: "TEXT",
    ColumnType.INTEGER: "INTEGER",
    ColumnType.NUMBER: "REAL",
    ColumnType.BOOLEAN: "BOOLEAN",
    ColumnType.DATE: "DATE",
    ColumnType.DATETIME: "DATETIME",
}
_SQLITE_VALUES: dict[ColumnType, Callable[[str], object]] = {
    ColumnType.INTEGER: int,
    ColumnType.NUMBER: float,
    ColumnType.BOOLEAN: "true".__eq__,
}
_CELLS_A_STATEMENT = 900
_LONGEST_POSTGRES_NAME = 63
_POSTGRES_SYSTEM_COLUMNS = {"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"}
_ESCAPES = str.maketrans({"\\": "\\\\", "\r": "\\r", "\n": "\\n", "\x1a": "\\x1a"})
_NEEDS_ESCAPES = re.compile(r"[\\\r\n\x1a]")


def table_name(title: str) -> str:
    """A name that SQL needs no quotes for: "Used cars (2024)" becomes "used_cars_2024"."""
    name = "_".join(re.findall(r"[^\W_]+", title.lower())) or "data"
    if name[0].isdigit() or name.startswith(("sqlite_", "pg_")):
        name = f"table_{name}"
    return name.encode()[:_LONGEST_POSTGRES_NAME].decode(errors="ignore")


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def check_postgres_name(name: str) -> None:
    """PostgreSQL would cut a long name short without a word."""
    if len(name.encode()) > _LONGEST_POSTGRES_NAME:
        raise LabelwrightError(
            _("PostgreSQL allows %(most)d bytes in a name, and “%(name)s” has more. Rename it.")
            % {"most": _LONGEST_POSTGRES_NAME, "name": name}
        )


def postgres_definitions(columns: Columns) -> str:
    """What stands in the brackets of CREATE TABLE."""
    _check_width("PostgreSQL", columns, 1600)
    for column in columns:
        check_postgres_name(column.name)
        if column.name in _POSTGRES_SYSTEM_COLUMNS:
            raise LabelwrightError(
                _("PostgreSQL keeps the column name “%s” for itself. Rename it.") % column.name
            )
    types = ("timestamptz" if column.zoned else _POSTGRES_TYPES[column.type] for column in columns)
    return ",\n".join(f"  {quoted(column.name)} {kind}" for column, kind in zip(columns, types, strict=True))


def write_postgres_script(out: BinaryIO, table: StrictTable, name: str) -> None:
    """One transaction, which fails if the table exists. INSERT, since only psql can run a script's COPY."""
    name, columns = quoted(table_name(name)), table.columns
    definitions = postgres_definitions(columns)
    out.write(f"SET client_encoding = 'UTF8';\nBEGIN;\nCREATE TABLE {name} (\n{definitions}\n);\n".encode())
    for batch in table.batches():
        literals = [_literals(cells, column.type) for cells, column in zip(batch, columns, strict=True)]
        rows = "),\n(".join(map(", ".join, zip(*literals, strict=True)))
        out.write(f"INSERT INTO {name} VALUES\n({rows});\n".encode())
    out.write(b"COMMIT;\n")


def write_sqlite(out: BinaryIO, table: StrictTable, name: str) -> None:
    _check_width("SQLite", table.columns, 2000)
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.sqlite3")
        try:
            with closing(sqlite3.connect(path)) as database:
                _fill(database, table, quoted(table_name(name)))
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_FULL:
                raise
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
        with path.open("rb") as finished:
            shutil.copyfileobj(finished, out)


def _fill(database: sqlite3.Connection, table: StrictTable, name: str) -> None:
    columns = table.columns
    definitions = ", ".join(f"{quoted(column.name)} {_SQLITE_TYPES[column.type]}" for column in columns)
    row, at_once = (
        f"({', '.join('?' * len(columns))})",
        max(_CELLS_A_STATEMENT // len(columns), 1) * len(columns),
    )
    converters = [_SQLITE_VALUES.get(column.type) for column in columns]
    database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
    database.execute(f"CREATE TABLE {name} ({definitions})")
    for batch in table.batches():
        values = (
            [None if cell is None else convert(cell) for cell in cells] if convert else cells
            for cells, convert in zip(batch, converters, strict=True)
        )
        cells = list(chain.from_iterable(zip(*values, strict=True)))
        # Many rows in a statement are twice as fast as a statement for each.
        for start in range(0, len(cells), at_once):
            own = cells[start : start + at_once]
            database.execute(
                f"INSERT INTO {name} VALUES {', '.join([row] * (len(own) // len(columns)))}", own
            )
    database.commit()


def _check_width(database: str, columns: Columns, most: int) -> None:
    if len(columns) > most:
        raise LabelwrightError(
            _("%(database)s holds at most %(most)d columns, and this table has more.")
            % {"database": database, "most": most}
        )


def _literals(cells: Cells, kind: ColumnType) -> list[str]:
    if kind not in {ColumnType.TEXT, ColumnType.DATE, ColumnType.DATETIME}:
        return [cell or "NULL" for cell in cells]
    whole = "".join(filter(None, cells))
    if "'" in whole or any(chr(code) in whole for code in _ESCAPES):
        return ["NULL" if cell is None else _string(cell) for cell in cells]
    return ["NULL" if cell is None else f"'{cell}'" for cell in cells]


def _string(text: str) -> str:
    """E'' means the same whatever the server's settings, and survives a change of line ends."""
    text = text.replace("'", "''")
    return f"E'{text.translate(_ESCAPES)}'" if _NEEDS_ESCAPES.search(text) else f"'{text}'"
