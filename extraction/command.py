"""`labelwright map`: records from many sites in, one table out."""

from __future__ import annotations

import gc
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from extraction.engine import DEFAULT_MODEL, MODELS
from labelwright.console import (
    display_name,
    format_option,
    open_input,
    open_output,
    output_option,
    terminal_progress,
    warn,
)
from labelwright.files.errors import Problem, Problems, UnreadableFile

if TYPE_CHECKING:
    from extraction.engine.templates import Template
    from labelwright.files.records import Record
    from labelwright.files.schemas import Target


@click.command("map")
@click.argument("paths", metavar="RECORDS...", nargs=-1, required=True)
@click.option(
    "--target",
    "target_path",
    metavar="TABLE",
    required=True,
    help="A table with a header, or a CREATE TABLE.",
)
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
    "--selector", metavar="CSS", default="", help="Picks the records of saved pages.  [default: found]"
)
@format_option
@output_option
def command(
    paths: Sequence[str],
    target_path: str,
    train_path: str | None,
    model: str,
    features: str | None,
    selector: str,
    output_format: str,
    output: str,
) -> None:
    """Map records from many sites onto the columns of one table.

    RECORDS are JSONL, JSON, tables (one a site) or saved HTML result pages; - is standard input.

    \b
    Examples:
      labelwright map shops/*.html --target books.csv -o table.csv
      labelwright map new.jsonl --target books.sql --train approved.jsonl --format jsonl
    """
    from extraction.engine.mapper import train
    from extraction.engine.output import write_labels, write_table
    from labelwright.files.records import Record

    if [*paths, target_path, train_path, features].count("-") > 1:
        raise click.UsageError("Standard input (-) can be only one of the files.")
    target, templates = _read_target(target_path), _read_templates(features) if features else None
    labelled, skipped = _read_labelled(train_path, target) if train_path else ([], 0)
    # Records hold no cycles, and collecting among millions of them would double the time.
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)
    files = [(display_name(path), _read_records(path, selector)) for path in paths]
    records = [item for _, items in files for item in items if isinstance(item, Record)]
    with terminal_progress() as progress:
        mapper = train(target.columns, target.rows, labelled, model, templates=templates, progress=progress)
        sites = mapper.map_sites(records, progress)
    for warning in mapper.warnings:
        warn(warning)
    with open_output(output) as out:
        if output_format == "jsonl":
            write_labels(out, [item for _, items in files for item in items], sites)
        else:
            _warn_about(*write_table(out.buffer, target, files, sites))
    if (
        skipped
        or len(records) < sum(len(items) for _, items in files)
        or any(p.rejected for p in target.problems)
    ):
        sys.exit(1)


def _warn_about(*files: tuple[str, Problems]) -> None:
    from labelwright.files.options import warn_about_problems

    for name, problems in files:
        warn_about_problems(problems, name)


def _read_target(path: str) -> Target:
    from labelwright.files.schemas import read_target

    with open_input(path) as stream:
        target = read_target(stream, path)
    for problem in target.problems:
        warn(f"{display_name(path)}: {problem}")
    return target


def _read_templates(path: str) -> tuple[Template, ...]:
    from extraction.engine.templates import parse_templates
    from labelwright.files.text import TextFile

    with open_input(path) as stream:
        return parse_templates("".join(TextFile(stream).lines()))


def _read_records(path: str, selector: str = "") -> list[Record | Problem]:
    """The records, with a Problem in the place of each bad one."""
    from labelwright.files.records import read_records

    items, problems = [], Problems()
    with open_input(path) as stream:
        for item in read_records(stream, path, selector=selector):
            if isinstance(item, Problem):
                problems.add(item.line, item.message, rejected=item.rejected)
            if not isinstance(item, Problem) or item.rejected:
                items.append(item)
    _warn_about((display_name(path), problems))
    return items


def _read_labelled(path: str, target: Target) -> tuple[list[Record], int]:
    """The records that can be learnt from, and the number of the others."""
    from labelwright.files.records import check_labels

    names, items = [column.name for column in target.columns], _read_records(path)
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
        raise UnreadableFile(f"{display_name(path)}: No record can be learnt from.{example}")
    _warn_about((display_name(path), problems))
    return records, len(items) - len(records)
