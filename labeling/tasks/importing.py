"""Reads a table into rows and columns."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import zip_longest
from typing import Any

from django.contrib.auth.models import User

from labeling.engine.fingerprints import fingerprint
from labeling.engine.rows import identity
from labeling.engine.sampling import Sample, Sampler
from labeling.models import Table, TableFile
from labeling.selectors.setup import privacy_warnings
from labeling.services import tables
from labelwright.files import tables as table_files
from labelwright.imports import tables as table_imports
from labelwright.imports.importer import Importer, NumberedRow, Preview, Row
from labelwright.imports.models import File, Source
from labelwright.projects.models import Project
from labelwright.values.inference import TypeInference

_BLOCK_CHARACTERS = 500_000
_EXAMPLES = 7


class TableImporter(Importer):
    rows_a_chunk = 2500

    def __init__(self, file: File) -> None:
        super().__init__(file)
        self._stored = 0

    @classmethod
    def notices(cls, project: Project) -> Sequence[str]:
        return privacy_warnings(project)

    def preview(self) -> Preview:
        return table_imports.preview(self.file)

    def accepted(self, user: User) -> None:
        tables.link(self.file, self.earlier_source())

    def next_url(self) -> str:
        return self._table().get_absolute_url()

    def choose_source(self, name: str) -> Source:
        return self._table().source

    def read(self) -> Iterator[Row]:
        """One pass stores, types and samples the rows."""
        reading = table_imports.read(self.file)
        header = reading.header or []
        sampler, inferences = Sampler(width=len(header)), [TypeInference(exact=True) for _name in header]
        for block in self._blocks(reading):
            rows = [row.data for row in block]
            sampler.add(rows)
            for position, cells in enumerate(zip_longest(*rows, fillvalue="")):
                if position == len(inferences):
                    inferences.append(TypeInference(exact=True))
                inferences[position].add(dict.fromkeys(cells))
            yield from block
        self.report(reading.problems)
        sample = sampler.sample()
        columns = [_column(sample, position, header, each) for position, each in enumerate(inferences)]
        with self.saving():
            TableFile.objects.filter(file=self.file).update(columns=columns, sample=asdict(sample))

    def store(self, source: Source, rows: list[NumberedRow]) -> None:
        start, self._stored = self._stored, self._stored + len(rows)
        self.file.blocks.create(start=start, stop=self._stored, rows=[(row.line, row.data) for row in rows])

    def discard(self, source: Source) -> None:
        self.delete(self.file.blocks.all(), 20)

    def finish(self) -> None:
        tables.identify_columns(TableFile.objects.defer("sample").get(file=self.file))

    def changed(self, user: User) -> None:
        tables.follow_files(self._table(), user)

    def _table(self) -> Table:
        return Table.objects.get(table_files__file=self.file)

    def _blocks(self, reading: table_files.Table) -> Iterator[list[Row]]:
        block, characters = [], 0
        for line, cells in reading.rows():
            known_by = identity(cells)
            block.append(Row(line, known_by, cells))
            characters += len(known_by)
            if len(block) == self.rows_a_chunk or characters > _BLOCK_CHARACTERS:
                yield block
                block, characters = [], 0
        yield block


def _column(sample: Sample, position: int, header: Sequence[str], inference: TypeInference) -> dict[str, Any]:
    examples = [row[position] for row in sample.rows[:_EXAMPLES]]
    written = inference.format()
    return {
        "header": header[position] if position < len(header) else "",
        # A sparse column shows what it does hold, rather than the same rows as the others.
        "examples": examples if any(examples) else list(sample.values[position][:_EXAMPLES]),
        "parser": {"type": inference.type(), "decimal": written.decimal, "date_order": written.date_order},
        "fingerprint": fingerprint(sample, position),
    }
