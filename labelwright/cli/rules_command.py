"""`labelwright rules`: proposes the rules of a table's columns, as a Table Schema."""

import json
import sys
from collections import Counter
from dataclasses import replace

import click

from labelwright.cli import console, flags
from labelwright.cli.telling import tell_about_table, tell_doubts
from labelwright.files.schemas import as_table_schema, check_names
from labelwright.files.tables import TableOptions, read_table
from labelwright.files.writers.columns import Column, distinct_names
from labelwright.values.proposals import Proposal, propose

_MERGES_LISTED = 20


@click.command("rules")
@click.argument("path", metavar="TABLE")
@click.option(
    "-o", "--output", default="-", metavar="FILE", help="Write to this file instead of standard output."
)
@flags.reading(first_row="header")
def command(path: str, output: str, options: TableOptions) -> None:
    """Propose the rules of a table's columns, as a Table Schema.

    Check it, and give it to `tag --schema` or `map --target`. Spellings to merge are listed on standard
    error, surest first.

    \b
    Example:
      labelwright rules cars.csv -o schema.json
    """
    from labelwright.learning.wordnet import synonyms

    options = replace(options, first_row=options.first_row or "header")
    with console.open_output(output, inputs=[path]) as out, console.open_input(path) as stream:
        table = read_table(stream, path, options)
        tell_doubts(path, table.doubts)
        columns: list[Counter[str]] = []
        for number, row in enumerate(table.rows()):
            columns += [Counter({"": number}) for _ in range(len(columns), len(row.cells))]
            for counts, cell in zip(columns, row.padded(len(columns)), strict=True):
                counts[cell] += 1
        header = [*(table.header or []), *[""] * len(columns)]
        names = distinct_names([Column(name.strip()) for name in header[: len(columns)]])
        check_names(names)
        proposals = [propose(name, +counts, synonyms) for name, counts in zip(names, columns, strict=True)]
        schema = as_table_schema([proposal.rules for proposal in proposals])
        out.write(json.dumps(schema, ensure_ascii=False, indent=2) + "\n")
    tell_about_table(path, table, options)
    for proposal in proposals:
        _tell(proposal)
    if table.problems.rejected:
        sys.exit(1)


def _tell(proposal: Proposal) -> None:
    name, taken = proposal.rules.name, dict(proposal.rules.spellings)
    for remark in proposal.remarks:
        console.warn(f"{name}: {remark}")
    merges = proposal.merges
    for merge in merges[:_MERGES_LISTED]:
        verb = "is merged into" if merge.spelling in taken else "may be"
        console.warn(
            f"{name}: “{merge.spelling}” ({merge.count:,}) {verb} “{merge.value}”: {merge.reason.value}."
        )
    if len(merges) > _MERGES_LISTED:
        console.warn(f"{name}: And {len(merges) - _MERGES_LISTED:,} more spellings.")
