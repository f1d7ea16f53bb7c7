"""`labelwright preview`: a table's rows as the other commands will see them."""

import csv
import sys
from collections.abc import Iterator
from itertools import islice

import click

from labelwright import console
from labelwright.files.errors import Problem
from labelwright.files.options import table_options, warn_about_table
from labelwright.files.tables import Row, Table, TableOptions, read_table


@click.command()
@click.argument("file", type=click.Path(allow_dash=True))
@table_options
@click.option("--rows", type=click.IntRange(min=1), metavar="N", help="Stop after this many rows.")
@console.format_option
@console.output_option
def command(file: str, options: TableOptions, rows: int | None, output_format: str, output: str) -> None:
    """Show a table's rows as they are read.

    FILE is CSV, TSV, XLSX, XLS, ODS, JSON, JSONL or HTML, or - for standard input.
    """
    with console.open_input(file) as stream, console.open_output(output) as out:
        table = read_table(stream, file, options)
        if output_format == "csv" and table.header and table.format.startswith("json"):
            for _ in islice(table.rows(), rows):  # Any object may bring a new key for the header.
                pass
        items = islice(table.items(), rows)
        if output_format == "csv":
            csv.writer(out).writerows(_finished_rows(table, items))
        else:
            for item in items:
                console.write_json_line(out, item.cells if isinstance(item, Row) else {"error": str(item)})
    warn_about_table(table, console.display_name(file))
    if table.problems.rejected:
        sys.exit(1)


def _finished_rows(table: Table, items: Iterator[Row | Problem]) -> Iterator[list[str]]:
    if table.header is not None:
        yield table.header
    yield from (item.cells for item in items if isinstance(item, Row))
