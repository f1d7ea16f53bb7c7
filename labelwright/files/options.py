"""What every command that reads a table shares: its flags, and its warnings on standard error."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from labelwright.console import warn
from labelwright.files.errors import Problems
from labelwright.files.tables import FIRST_ROWS, SEPARATORS, Table, TableOptions

_FLAGS = [
    click.option("--encoding", metavar="NAME", help="Such as utf-8, utf-16 or cp1252.  [default: guessed]"),
    click.option(
        "--separator", metavar="NAME", help=f"One character, or {', '.join(SEPARATORS)}.  [default: guessed]"
    ),
    click.option(
        "--sheet", metavar="NAME", help="A sheet or HTML table, by name or number.  [default: guessed]"
    ),
    click.option(
        "--first-row",
        type=click.Choice(list(FIRST_ROWS)),
        default="data",
        show_default=True,
        help="What the table's first row is.",
    ),
    click.option(
        "--start-line",
        type=click.IntRange(min=1),
        metavar="N",
        help="The line on which the table starts.  [default: below any title lines]",
    ),
]


def table_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the flags, and hands them to the command as one argument, `options`."""

    @wraps(command)
    def with_options(*args: Any, **given: Any) -> Any:
        chosen = {field.name: str(given.pop(field.name) or "") for field in fields(TableOptions)}
        return command(*args, options=TableOptions(**chosen), **given)

    for flag in reversed(_FLAGS):
        flag(with_options)
    return with_options


def warn_about_problems(problems: Problems, name: str) -> None:
    for problem in problems:
        warn(f"{name}: {problem}")
    if problems.unlisted:
        warn(f"{name}: and {problems.unlisted:,} more like these.")


def warn_about_table(table: Table, name: str) -> None:
    """Call it once the rows have been read."""
    for option, doubt in table.doubts.items():
        warn(f"{name}: {doubt} Use --{option} to choose.")
    if table.looks_like_header:
        warn(f"{name}: The first row was read as data. If it names the columns, use --first-row header.")
    warn_about_problems(table.problems, name)
    if table.rows_set_aside:
        counts = (
            f"{table.rows_read:,} rows read, {table.rows_kept:,} kept, {table.rows_set_aside:,} set aside."
        )
        hint = " Use --start-line 1 to keep title lines." if table.has_titles else ""
        warn(f"{name}: {counts}{hint}")
