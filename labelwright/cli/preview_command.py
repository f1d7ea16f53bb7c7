"""`labelwright preview`: a table's rows as the other commands will see them."""

import sys
from collections.abc import Iterator
from itertools import islice

import click

from labelwright.cli import console, flags
from labelwright.cli.telling import tell_about_table, tell_doubts
from labelwright.files.errors import Problem
from labelwright.files.tables import Row, Table, TableOptions, read_table
from labelwright.files.writers import WRITERS, Column


@click.command("preview")
@click.argument("path", metavar="TABLE")
@click.option("--rows", type=click.IntRange(min=1), metavar="N", help="Stop after this many rows.")
@flags.writing
@flags.reading()
def command(path: str, options: TableOptions, rows: int | None, output_format: str, output: str) -> None:
    """Show a table's rows as they are read.

    TABLE is CSV, TSV, a spreadsheet, JSON, HTML or Parquet; - is standard input.

    \b
    Examples:
      labelwright preview stock.xlsx --rows 20
      labelwright preview export.txt --separator semicolon --encoding cp1252 -o clean.csv
    """
    with console.open_output(output, inputs=[path]) as out, console.open_input(path) as stream:
        table = read_table(stream, path, options)
        # Whether it is a header or not, the first row is shown first.
        tell_doubts(path, {option: doubt for option, doubt in table.doubts.items() if option != "first_row"})
        if output_format != "jsonl" and table.header and table.format.startswith("json"):
            for _ in islice(table.rows(), rows):  # Any object may bring a new key for the header.
                pass
        items = islice(table.items(), rows)
        if output_format == "jsonl":
            if table.header is not None and table.keys is None and not options.first_row:
                console.write_json_line(out, table.header)
            for item in items:
                console.write_json_line(out, item.cells if isinstance(item, Row) else {"error": str(item)})
        else:
            finished = _finished_rows(table, items)
            if first := next(finished, None):  # With no header, the first row takes its place.
                WRITERS[output_format].write(out.buffer, [Column(cell) for cell in first], finished)
    tell_about_table(path, table, options)
    if table.problems.rejected:
        sys.exit(1)


def _finished_rows(table: Table, items: Iterator[Row | Problem]) -> Iterator[list[str]]:
    if table.header is not None:
        yield table.header
    yield from (item.cells for item in items if isinstance(item, Row))
