"""`labelwright match`: which rows of a table are about one item."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import click

from labelwright.cli import console, flags
from labelwright.cli.telling import tell_about_table, tell_doubts
from labelwright.errors import LabelwrightError
from labelwright.files.tables import Row, TableOptions, read_table
from labelwright.files.writers import WRITERS, Column
from labelwright.files.writers.columns import Rows, distinct_names
from labelwright.values.types import ColumnType

_NAMES_LISTED = 50


@click.command("match")
@click.argument("path", metavar="TABLE")
@click.option(
    "--source", metavar="COLUMN", help="Names each row's site or list, which seldom has an item twice."
)
@click.option(
    "--key",
    "keys",
    metavar="COLUMN",
    multiple=True,
    help="Rows that agree in all key columns are one item.  [default: ISBNs and barcodes]",
)
@click.option("--ignore", "ignored", metavar="COLUMN", multiple=True, help="A column that is not compared.")
@flags.writing
@flags.reading(first_row="header")
def command(
    path: str,
    source: str | None,
    keys: Sequence[str],
    ignored: Sequence[str],
    output_format: str,
    output: str,
    options: TableOptions,
) -> None:
    """Find the rows of a table that are about one item.

    Each row gets a `group`, which the rows of one item share, and `doubtful` if that needs a look.

    \b
    Examples:
      labelwright match offers.csv --source shop -o grouped.csv
      labelwright match members.xlsx --key email --ignore joined --format jsonl
    """
    from labelwright.linking.engine.link import Table, link

    options = replace(options, first_row=options.first_row or "header")
    with console.open_output(output, inputs=[path]) as out, console.terminal_progress() as progress:
        with console.open_input(path) as stream:
            table = read_table(stream, path, options)
            tell_doubts(path, table.doubts)
            items = list(table.items())
        rows = [item for item in items if isinstance(item, Row)]
        width = max([len(table.header or ()), *(len(row.cells) for row in rows)])
        header = [*(table.header or ()), *[""] * width][:width]
        cells = list(zip(*(row.padded(width) for row in rows), strict=True)) or [()] * width
        by, key = _places(header, "source", [source] if source else []), _places(header, "key", keys)
        left_out = {*by, *_places(header, "ignore", ignored)} - set(key)
        compared = [place for place in range(width) if place not in left_out]
        if rows and not compared:
            raise LabelwrightError("No column is left to compare.")
        sources = cells[by[0]] if by else None
        linked = link(Table([cells[at] for at in compared], sources, [*map(compared.index, key)]), progress)
        numbers = {first: number for number, first in enumerate(dict.fromkeys(linked.items), 1)}
        doubtful = {linked.items[row] for pair in linked.doubtful for row in pair[:2]}
        results = ((numbers[first], first in doubtful) for first in linked.items)
        if output_format == "jsonl":
            for item in items:
                own = zip(("group", "doubtful"), next(results), strict=True) if isinstance(item, Row) else ()
                console.write_json_line(out, dict(own) or {"error": str(item)})
        else:
            lines: Rows = ([*row.padded(width), *own] for row, own in zip(rows, results, strict=True))
            WRITERS[output_format].write(out.buffer, _columns(header), lines)
    tell_about_table(path, table, options)
    several = sum(size > 1 for size in Counter(linked.items).values())
    console.warn(
        f"Rows: {len(rows):,}. Items: {len(numbers):,}, of which {several:,} with several rows "
        f"and {len(doubtful):,} doubtful."
    )
    if table.problems.rejected:
        sys.exit(1)


def _places(header: Sequence[str], flag: str, names: Sequence[str]) -> list[int]:
    known = [name.strip().casefold() for name in header]
    for name in names:
        if known.count(name.strip().casefold()) != 1:
            listed = ", ".join(header[:_NAMES_LISTED])
            raise LabelwrightError(f"--{flag}: The table must have one column “{name}”. It has {listed}.")
    return [known.index(name.strip().casefold()) for name in names]


def _columns(header: Sequence[str]) -> list[Column]:
    own = [Column(name) for name in header]
    group, doubtful = distinct_names([*own, Column("group"), Column("doubtful")])[-2:]
    return [*own, Column(group, ColumnType.INTEGER), Column(doubtful, ColumnType.BOOLEAN)]
