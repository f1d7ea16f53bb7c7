"""The job that reads an upload into rows and columns. The table shows none of it until all is there."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import zip_longest
from typing import Any

from django.utils.translation import gettext as _

from labeling.engine.fingerprints import fingerprint
from labeling.engine.sampling import Sample, sample_rows
from labeling.models import Column, RowBlock, StoredSample, Table
from labeling.services import tables
from labelwright.files import tables as table_files
from labelwright.files.errors import UnreadableFile
from labelwright.jobs.running import Run
from labelwright.values.inference import TypeInference

_BLOCK_ROWS = 1000
_BLOCK_CHARACTERS = 500_000
_EXAMPLES = 7


def import_table(run: Run) -> None:
    table = run.project.tables.select_related("upload").get(pk=run.arguments["table"])
    if table.stage != Table.Stage.IMPORTING:
        return
    with run.saving():
        table.blocks.all().delete()
    reading = tables.read(table)
    inferences: list[TypeInference] = []
    sample = sample_rows(_store_rows(run, table, reading, inferences), width=len(reading.header or ()))
    if not sample.row_count:
        raise UnreadableFile(_("The file has no rows that could be read."))
    columns = _columns(table, sample, reading.header or [], inferences)
    with run.saving():
        Column.objects.bulk_create(columns)
        StoredSample.objects.create(table=table, content=asdict(sample))
        table.stage, table.row_count, table.report = Table.Stage.READY, sample.row_count, _report(reading)
        table.save(update_fields=["stage", "row_count", "report"])
        table.touch()
        tables.start_naming(table, run.user)


def _store_rows(
    run: Run, table: Table, reading: table_files.Table, inferences: list[TypeInference]
) -> Iterator[Sequence[str]]:
    """Yields each row's cells, so that one pass stores, types and samples them."""
    stored = 0
    for block in _blocks(reading):
        with run.saving():
            rows = [[row.line, row.cells] for row in block]
            RowBlock.objects.create(table=table, start=stored, stop=stored + len(rows), rows=rows)
        stored += len(rows)
        run.progress(_("Rows read"), stored)
        cells = [row.cells for row in block]
        for position, column in enumerate(zip_longest(*cells, fillvalue="")):
            if position == len(inferences):
                inferences.append(TypeInference(exact=True))
            inferences[position].add(dict.fromkeys(column))
        yield from cells


def _blocks(reading: table_files.Table) -> Iterator[list[table_files.Row]]:
    block, characters = [], 0
    for row in reading.rows():
        block.append(row)
        characters += sum(map(len, row.cells)) + len(row.cells)
        if len(block) == _BLOCK_ROWS or characters > _BLOCK_CHARACTERS:
            yield block
            block, characters = [], 0
    if block:
        yield block


def _columns(
    table: Table, sample: Sample, header: Sequence[str], inferences: list[TypeInference]
) -> list[Column]:
    shown = sample.rows[:_EXAMPLES]
    columns = []
    for position in range(sample.width):
        examples = [row[position] for row in shown]
        inference = inferences[position] if position < len(inferences) else TypeInference(exact=True)
        written = inference.format()
        column = Column(
            table=table,
            position=position,
            header=header[position] if position < len(header) else "",
            # A sparse column shows what it does hold, rather than the same rows as the others.
            examples=examples if any(examples) else list(sample.values[position][:_EXAMPLES]),
            parser={"type": inference.type(), "decimal": written.decimal, "date_order": written.date_order},
            fingerprint=fingerprint(sample, position),
        )
        columns.append(column)
    return columns


def _report(reading: table_files.Table) -> dict[str, Any]:
    return {
        "sheet": reading.sheet if len(reading.sheets) > 1 else "",
        "read": reading.rows_read,
        "set_aside": reading.rows_set_aside,
        "rejected": reading.problems.rejected,
        "problems": [asdict(problem) for problem in reading.problems],
        "unlisted": reading.problems.unlisted,
    }
