"""`labelwright label`: tables with no header in, named columns out."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from labeling.engine.evidence.flags import EvidenceFlags, evidence_flags
from labeling.engine.options import ASSIGNMENTS, LANGUAGES, Options, check_own_labels
from labeling.engine.sampling import sample_rows
from labeling.engine.styles import STYLES
from labelwright.cli import console, flags
from labelwright.cli.telling import tell_about_table, tell_doubts
from labelwright.files.tables import Table, TableOptions, read_table
from labelwright.files.writers import WRITERS, Column, Writer
from labelwright.files.writers.columns import distinct_names
from labelwright.learning.language_model import CHOICES, default_model
from labelwright.learning.names import vocabulary
from labelwright.learning.names.name import Candidate
from labelwright.learning.pretrained import suggesting

if TYPE_CHECKING:
    from labeling.engine.results import TableResult

_LISTS = "a label a line, a CREATE TABLE, or a table with a header"


@click.command("label")
@click.argument("paths", metavar="TABLE...", nargs=-1, required=True)
@click.option("--labels", metavar="FILE", multiple=True, help=f"The only names to choose from: {_LISTS}.")
@click.option("--add-labels", metavar="FILE", multiple=True, help="Names to consider beside the found ones.")
@click.option(
    "--about", metavar="TEXT", multiple=True, help="What the table is about, if its name does not say."
)
@click.option(
    "--style",
    type=click.Choice(list(STYLES)),
    default="words",
    show_default=True,
    help=f"How found names are written: {', '.join(STYLES.values())}.",
)
@click.option(
    "--language",
    type=click.Choice(LANGUAGES),
    default="auto",
    show_default=True,
    help="The language of the names.",
)
@click.option(
    "--model",
    type=click.Choice(CHOICES),
    help=f"The language model; none is quick, but much worse.  [default: {CHOICES[0]}]",
)
@click.option(
    "--assignment",
    type=click.Choice(ASSIGNMENTS),
    default=ASSIGNMENTS[0],
    show_default=True,
    help="matched chooses all names together; greedy hands out each name once, best first.",
)
@click.option("--why", is_flag=True, help="With --format jsonl, add each source's evidence.")
@flags.writing
@flags.reading()
@evidence_flags
def command(
    paths: Sequence[str],
    labels: Sequence[str],
    add_labels: Sequence[str],
    model: str | None,
    why: bool,
    evidence: EvidenceFlags,
    options: TableOptions,
    output_format: str,
    output: str,
    **choices: Any,
) -> None:
    """Name the columns of tables that have no header.

    TABLE is CSV, TSV, a spreadsheet, JSON, HTML or Parquet; - is standard input.

    \b
    Examples:
      labelwright label orders.csv -o named.csv
      labelwright label *.csv --labels schema.sql --format jsonl
    """
    from labeling.engine.naming import name_columns

    _check_usage(paths, output_format, why=why)
    corpus = click.get_current_context().params["corpus"]
    inputs = [*paths, *labels, *add_labels, *corpus, *vocabulary.configured()]
    told: set[str] = set()
    rejected = False
    with (
        console.open_output(output, inputs=inputs) as out,
        console.terminal_progress() as progress,
        suggesting("Or give --model none, which needs no download, but gets most names wrong."),
    ):
        given = [candidate for path in (*labels, *add_labels) for candidate in _read_labels(path)]
        check_own_labels(given)
        naming = Options(
            model=model or default_model(),
            require_model=True,
            labels=given,
            only_labels=bool(labels),
            **choices,
        )
        for path in paths if len(paths) > 1 else ():  # A question about the last comes before any result.
            if Path(path).is_file():
                with console.open_input(path) as stream:
                    tell_doubts(path, read_table(stream, path, options).doubts)
        with evidence.open(progress) as sources:
            for path in paths:
                with console.open_input(path) as stream:
                    table = read_table(stream, path, options)
                    tell_doubts(path, table.doubts)
                    sample = sample_rows((row.cells for row in table.rows()), width=len(table.header or ()))
                    tell_about_table(path, table, options)
                    own = _for_table(sources.added_to(naming), table, path)
                    result = name_columns(replace(sample, titles=table.titles), own, progress)
                    _tell(result.notices, told)
                    if output_format == "jsonl":
                        console.write_json_line(out, result.as_json(why=why))
                    else:
                        _write_csv(out, WRITERS[output_format], table, result)
                    rejected |= bool(table.problems.rejected)
    if rejected:
        sys.exit(1)


def _check_usage(paths: Sequence[str], output_format: str, *, why: bool) -> None:
    if output_format != "jsonl" and len(paths) > 1:
        raise click.UsageError("One CSV file cannot hold several tables: give one, or add --format jsonl.")
    if output_format != "jsonl" and why:
        raise click.UsageError("--why needs --format jsonl.")


def _read_labels(path: str) -> list[Candidate]:
    from labeling.engine.label_lists import read_labels

    with console.open_input(path) as stream:
        return read_labels(stream, path)


def _for_table(options: Options, table: Table, path: str) -> Options:
    """Names that the table brings along are kept, unless the user's list is to replace them."""
    options = replace(options, about=[*options.about, Path(path).stem, table.sheet or ""])
    if options.only_labels:
        return options
    return replace(options, fixed={n: name for n, name in enumerate(table.header or ()) if name.strip()})


def _tell(notices: Sequence[str], told: set[str]) -> None:
    for notice in notices:
        if notice not in told:
            console.warn(notice)
            told.add(notice)


def _write_csv(out: TextIO, writer: Writer, table: Table, result: TableResult) -> None:
    """A header cannot show its confidence, so a name with not enough evidence is `column_N`."""
    names = distinct_names([Column("" if column.weak else column.label or "") for column in result.columns])
    for name, column in zip(names, result.columns, strict=True):
        if column.weak and column.label:
            console.warn(
                f"{name}: There is not enough evidence for a name. The best guess is “{column.label}”."
            )
    writer.write(out.buffer, [Column(name) for name in names], (row.cells for row in table.rows()))
