"""`labelwright map`: records from many sites in, one table out."""

from __future__ import annotations

import gc
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, TextIO

import click

from extraction.engine import DEFAULT_MODEL, MODELS
from extraction.engine.site_names import UNNAMED, name_sites
from labelwright.cli import console, flags
from labelwright.cli.telling import tell_doubts, tell_flags, tell_problems
from labelwright.files import limits
from labelwright.files.errors import Doubt, Problem, Problems, UnreadableFile
from labelwright.files.records import Record, check_labels, read_records
from labelwright.files.schemas import Target
from labelwright.files.tables import TableOptions
from labelwright.files.text import TextFile
from labelwright.files.writers import WRITERS, Writer
from labelwright.learning.pretrained import suggesting
from labelwright.progress import Progress, silent
from labelwright.values.units import unit_named

if TYPE_CHECKING:
    from extraction.engine.crf.templates import Template
    from extraction.engine.mapping.mapper import MappedSite
    from extraction.engine.table.formats import SourceFormat


@click.command("map")
@click.argument("paths", metavar="RECORDS...", nargs=-1, required=True)
@click.option(
    "--target",
    "target_path",
    metavar="TABLE",
    required=True,
    help="A table with a header, a CREATE TABLE or a Table Schema.",
)
@click.option("--table", metavar="NAME", default="", help="Which one, if the target's file holds several.")
@click.option(
    "--train",
    "train_path",
    metavar="LABELLED",
    help="Labelled records, shaped as --format jsonl writes them.",
)
@click.option(
    "--model",
    type=click.Choice(MODELS),
    default=DEFAULT_MODEL,
    show_default=True,
    help="site decides once for each field of a site; the others take each record on its own.",
)
@click.option("--features", metavar="FILE", help="Feature templates to use instead of the built-in ones.")
@click.option(
    "--no-embeddings", is_flag=True, help="Do without the site model's downloads, and be less accurate."
)
@flags.writing
@click.option(
    "--site",
    metavar="NAME",
    default="",
    help="The one site of all records that name none.  [default: each file is a site]",
)
@click.option(
    "--selector", metavar="CSS", default="", help="Picks the records of saved pages.  [default: guessed]"
)
@flags.reading()
@flags.reading_of("train")
@flags.reading_of("target")
@flags.value_formats
@click.option(
    "--unit",
    "units",
    metavar="COLUMN=UNIT",
    multiple=True,
    help="The unit of a column's bare numbers.  [default: that in their header, or the column's]",
)
def command(
    paths: Sequence[str],
    target_path: str,
    table: str,
    train_path: str | None,
    model: str,
    features: str | None,
    no_embeddings: bool,
    site: str,
    selector: str,
    output_format: str,
    output: str,
    options: TableOptions,
    train_options: TableOptions,
    target_options: TableOptions,
    decimal: str,
    date_order: str,
    units: Sequence[str],
) -> None:
    """Map records from many sites onto the columns of one table.

    RECORDS are JSONL, JSON, tables (one a site) or saved HTML result pages; - is standard input.

    \b
    Examples:
      labelwright map shops/*.html --target books.csv -o table.csv
      labelwright map new.jsonl --target books.sql --train approved.jsonl --format jsonl
    """
    from extraction.engine.mapping.left_out import describe_left_out
    from extraction.engine.mapping.mapper import train
    from extraction.engine.table.formats import SourceFormat
    from extraction.engine.table.output import write_labels

    # Records hold no cycles, and collecting among millions of them would double the time.
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)
    inputs = [*paths, target_path, train_path, features]
    with console.open_output(output, inputs=inputs) as out, console.terminal_progress() as progress:
        target = flags.read_rules(target_path, table, target_options, "target")
        chosen = SourceFormat(decimal=decimal, date_order=date_order, units=_units(units, target))
        templates = _read_templates(features) if features else None
        labelled, skipped = _read_labelled(train_path, train_options, target) if train_path else ([], 0)
        read = [(path, _read_records(path, options, site or UNNAMED, selector, progress)) for path in paths]
        name_sites(read)
        files = [(console.display_name(path), found) for path, found in read]
        items = [item for _, found in files for item in found]
        records = [item for item in items if isinstance(item, Record)]
        limits.SOURCES.check(len({record.source for record in records}), "The input")
        with suggesting("Or give --no-embeddings, which needs no download, but is less accurate."):
            mapper = train(
                target.columns,
                target.rows,
                labelled,
                model,
                templates=templates,
                use_embeddings=not no_embeddings,
                progress=progress,
            )
        sites = mapper.map_sites(records, progress)
        for message in [*mapper.warnings, *describe_left_out(records, sites)]:
            console.warn(message)
        if output_format == "jsonl":
            write_labels(out, items, sites)
        else:
            _write_table(out, WRITERS[output_format], target, files, sites, chosen)
    if skipped or len(records) < len(items) or any(problem.rejected for problem in target.problems):
        sys.exit(1)


def _units(given: Sequence[str], target: Target) -> dict[str, str]:
    units = {}
    for column, _, spelling in (pair.rpartition("=") for pair in given):
        if not any(own.name == column and own.unit for own in target.columns):
            raise click.UsageError(f"--unit: The target has no column “{column}” with a unit to convert to.")
        if not unit_named(spelling):
            raise click.UsageError(
                f"--unit: The unit “{spelling}” is not known. Write one such as kg or USD."
            )
        units[column] = unit_named(spelling)
    return units


def _write_table(
    out: TextIO,
    writer: Writer,
    target: Target,
    files: list[tuple[str, list[Record | Problem]]],
    sites: dict[str, MappedSite],
    chosen: SourceFormat,
) -> None:
    from extraction.engine.table.finished import finished_rows
    from extraction.engine.table.output import write_table

    records = [[item for item in items if isinstance(item, Record)] for _, items in files]
    places = (f"{name}:{item.line}" for name, items in files for item in items if isinstance(item, Record))
    rows = zip(places, finished_rows(target, records, sites, chosen), strict=True)
    tell_flags(write_table(out.buffer, writer, target, rows))


def _read_templates(path: str) -> tuple[Template, ...]:
    from extraction.engine.crf.templates import parse_templates

    with console.open_input(path) as stream:
        return parse_templates("".join(TextFile(stream).lines()))


def _read_records(
    path: str,
    options: TableOptions,
    site: str = "",
    selector: str = "",
    progress: Progress = silent,
    prefix: str = "",
) -> list[Record | Problem]:
    """The records, with a Problem in the place of each bad one."""
    items: list[Record | Problem] = []
    problems = Problems()
    doubts: dict[str, Doubt] = {}
    with console.open_input(path) as stream:
        for item in read_records(stream, path, options, source=site, selector=selector):
            progress("Reading records", len(items))
            if isinstance(item, Problem) and item.doubt:
                doubts.setdefault(item.doubt.option, item.doubt)
            elif isinstance(item, Problem):
                problems.add(item.line, item.message, rejected=item.rejected)
            if not isinstance(item, Problem) or item.rejected:
                items.append(item)
    tell_doubts(path, doubts, prefix=prefix)
    tell_problems(path, problems)
    return items


def _read_labelled(path: str, options: TableOptions, target: Target) -> tuple[list[Record], int]:
    """The records that can be learnt from, and the number of the others."""
    names, items = [column.name for column in target.columns], _read_records(path, options, prefix="train-")
    records, problems = [], Problems()
    for item in items:
        if isinstance(item, Problem):
            continue
        checked = (
            check_labels(item, names) if item.labelled else Problem(item.line, "The record has no labels.")
        )
        if isinstance(checked, Problem):
            problems.add(checked.line, checked.message, rejected=True)
        else:
            records.append(checked)
    if not records:
        example = next((f" First, {problem}" for problem in problems), "")
        raise UnreadableFile(f"{console.display_name(path)}: No record can be learnt from.{example}")
    limits.SOURCES.check(len({record.source for record in records}), console.display_name(path))
    tell_problems(path, problems)
    return records, len(items) - len(records)
