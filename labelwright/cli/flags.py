"""The flags that several commands share, so that each means the same in all of them."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import PurePath
from typing import Any

import click

from labelwright.cli import console
from labelwright.cli.telling import tell_doubts, tell_problems
from labelwright.files.errors import UnreadableFile
from labelwright.files.schemas import SeveralTables, Target, read_target
from labelwright.files.tables import FIRST_ROWS, SEPARATORS, TOTALS, TableOptions
from labelwright.files.writers import WRITERS
from labelwright.values.dates import ORDERS

Command = Callable[..., Any]

_FORMATS = ("csv", "exact-csv", "jsonl")
_OTHER_ENDINGS = {writer.extension for writer in WRITERS.values()}.union(["xls", "ods"]).difference(_FORMATS)


def reading(*, first_row: str = "guessed") -> Callable[[Command], Command]:
    """How the command's arguments are read, passed as `options`. `first_row` is its default, in words."""
    return _reading("", first_row)


def reading_of(flag: str) -> Callable[[Command], Command]:
    """The same for the file of a flag: for "train", --train-encoding and so on, passed as `train_options`.

    The help leaves them out, since a question names the one that answers it.
    """
    return _reading(f"{flag}-", "")


def _reading(prefix: str, first_row: str) -> Callable[[Command], Command]:
    guessed = "  [default: guessed]"
    flags: dict[str, dict[str, Any]] = {
        "encoding": {"metavar": "NAME", "help": f"Such as utf-8, utf-16 or cp1252.{guessed}"},
        "separator": {"metavar": "NAME", "help": f"A character, or {', '.join(SEPARATORS)}.{guessed}"},
        "sheet": {
            "metavar": "NAME",
            "help": f"A sheet, HTML table or JSON list, by name or number.{guessed}",
        },
        "first-row": {
            "type": click.Choice(list(FIRST_ROWS)),
            "help": f"What a table's first row is.  [default: {first_row}]",
        },
        "start-line": {
            "type": click.IntRange(min=1),
            "metavar": "N",
            "help": "The line on which a table starts.  [default: below any titles]",
        },
        "totals": {
            "type": click.Choice(list(TOTALS)),
            "help": "What to do with totals, notes below the table and repeated headers.  "
            "[default: skip those that are clear; ask about or keep the others]",
        },
    }
    start = prefix.replace("-", "_")

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(**given: Any) -> Any:
            chosen = {field.name: str(given.pop(start + field.name) or "") for field in fields(TableOptions)}
            return command(**{f"{start}options": TableOptions(**chosen)}, **given)

        for name, settings in reversed(flags.items()):
            click.option(f"--{prefix}{name}", hidden=bool(prefix), **settings)(with_options)
        return with_options

    return decorate


def value_formats(command: Command) -> Command:
    """How values are written, where they do not show it. Passed as `decimal` and `date_order`."""
    shown = "  [default: as the other values show, or else flagged]"
    decimal = click.option(
        "--decimal",
        type=click.Choice(["point", "comma"]),
        callback=lambda _context, _flag, mark: {"point": ".", "comma": ","}.get(mark, ""),
        help=f"The decimal mark of a number such as 1.250.{shown}",
    )
    date_order = click.option(
        "--date-order",
        type=click.Choice(ORDERS),
        callback=lambda _context, _flag, order: order or "",
        help=f"The order of a date such as 01/02/2024.{shown}",
    )
    return decimal(date_order(command))


def read_rules(path: str, table: str, options: TableOptions, flag: str) -> Target:
    """The file of `flag`, which is "target" or "schema". `table` is that of --table."""
    with console.open_input(path) as stream:
        try:
            target = read_target(stream, path, table=table, options=options)
        except SeveralTables as error:
            raise UnreadableFile(f"{error} Name it with --table.") from error
    doubts = {each.doubt.option: each.doubt for each in target.problems if each.doubt}
    tell_doubts(path, doubts, prefix=f"{flag}-")
    tell_problems(path, target.problems)
    return target


def writing(command: Command) -> Command:
    """Where the result goes and in which format, passed as `output` and `output_format`."""

    @click.option(
        "--format",
        "output_format",
        type=click.Choice(_FORMATS),
        help="csv is the finished table, with an apostrophe before text that a spreadsheet would run; "
        "exact-csv adds none; jsonl has a line for each item.  "
        "[default: csv, or jsonl for an --output named so]",
    )
    @click.option(
        "-o",
        "--output",
        type=click.Path(dir_okay=False, allow_dash=True),
        default="-",
        help="Write to this file instead of standard output.",
    )
    @wraps(command)
    def with_format(*, output: str, output_format: str | None, **given: Any) -> Any:
        return command(output=output, output_format=output_format or _format_of(output), **given)

    return with_format


def _format_of(output: str) -> str:
    ending = PurePath(output).suffix.lower().removeprefix(".")
    if ending in _OTHER_ENDINGS:
        raise click.UsageError(f"The commands write CSV or JSONL, not .{ending}. The web app exports more.")
    return "jsonl" if ending in {"jsonl", "ndjson", "json"} else "csv"
