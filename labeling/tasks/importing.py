"""Reads a table into rows and columns."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any

from django.contrib.auth.models import User

from labeling.engine.cells import parser_of
from labeling.engine.fingerprints import fingerprint
from labeling.engine.rows import identity
from labeling.engine.sampling import Sample, Sampler
from labeling.engine.table_rows import TableRows, place_of
from labeling.models import Column, Table, TableFile
from labeling.selectors.rows import fields_of, file_columns
from labeling.selectors.setup import privacy_warnings
from labeling.services import tables
from labelwright.files import tables as table_files
from labelwright.imports import tables as table_imports
from labelwright.imports.choices import NEW, Choices
from labelwright.imports.importer import NumberedRow, Preview, Row
from labelwright.imports.later.importer import Described, Item, LaterImporter
from labelwright.imports.models import File, Holding, Source
from labelwright.later_files.types import Fields, numbered
from labelwright.projects.models import Project
from labelwright.values.inference import TypeInference
from labelwright.values.rules import Rules

_BLOCK_CHARACTERS = 500_000
_EXAMPLES = 7


class TableImporter(LaterImporter):
    rows_a_chunk = 2500
    joins_same_rows = False
    follows_waiting_files = True

    def __init__(self, file: File) -> None:
        super().__init__(file)
        self._stored = 0

    @classmethod
    def notices(cls, project: Project) -> Sequence[str]:
        return privacy_warnings(project)

    def preview(self) -> Preview:
        return table_imports.preview(self.file)

    def accepted_as(self, later: Choices | None) -> None:
        tables.link(self.file, self.earlier_source(), later)

    def next_url(self) -> str:
        return "" if self.file.later.get("of") != NEW else self._table().get_absolute_url()

    def items(self) -> Iterator[Item]:
        return (Item("", line, cells) for line, cells in table_imports.read(self.file).rows())

    def row_kind(self, source: Source | None) -> TableRows:
        return TableRows(self._header)

    def stored_fields(self, source: Source, numbers: Sequence[int]) -> Iterator[tuple[int, Fields]]:
        return fields_of(Table.objects.select_related("source").get(source=source), numbers)

    def stored_columns(self, holding: Holding) -> dict[str, str]:
        columns = file_columns(holding.file_id)
        return {numbered(place): column["header"].strip() for place, column in enumerate(columns)}

    def described(self, source: Source) -> Described:
        columns = (
            Column.objects.filter(table__source=source)
            .exclude(place=None)
            .values_list("place", "decision__name", "rules")
        )
        found = [(numbered(place or 0), name, rules) for place, name, rules in columns]
        titles = {column: name for column, name, _rules in found if name}
        return Described(titles, {column: Rules(column, **rules) for column, _name, rules in found if rules})

    @cached_property
    def source_names(self) -> dict[int, str]:
        return dict(self.project.tables.values_list("source", "name"))

    def named_source(self, name: str) -> Source | None:
        """A later file comes back from the bin as one, though its table has no other."""
        earlier = None if self.file.replaces else self.earlier_source()
        is_later = earlier and earlier.holdings.filter(is_later=True).exists()
        return earlier if earlier and is_later and not earlier.size else None

    def choose_source(self, name: str) -> Source:
        return self._table().source

    def read(self) -> Iterator[Row]:
        """One pass stores, types and samples the rows."""
        reading = table_imports.read(self.file)
        self._header = reading.header or []
        width = max(self._headers(0), default=-1) + 1
        sampler, inferences = Sampler(width=width), [TypeInference(exact=True) for _place in range(width)]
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
        headers = self._headers(len(inferences))
        columns = [
            _column(sample, at, headers[at], each) if at in headers else {}
            for at, each in enumerate(inferences)
        ]
        with self.saving():
            TableFile.objects.filter(file=self.file).update(
                columns=columns, width=len(columns), sample=asdict(replace(sample, titles=reading.titles))
            )

    def store(self, source: Source, rows: list[NumberedRow]) -> None:
        start, self._stored = self._stored, self._stored + len(rows)
        self.file.blocks.create(start=start, stop=self._stored, rows=[(row.line, row.data) for row in rows])

    def discard(self, source: Source) -> None:
        self.delete(self.file.blocks.all())

    def finish(self) -> None:
        tables.identify_columns(TableFile.objects.defer("sample").get(file=self.file), self._is_later)

    def changed(self, user: User) -> None:
        tables.follow_files(self._table(), user)

    def _table(self) -> Table:
        return Table.objects.get(table_files__file=self.file)

    @cached_property
    def _header(self) -> Sequence[str]:
        return table_imports.read(self.file).header or []

    @property
    def _is_later(self) -> bool:
        return self.file.holdings.filter(is_later=True).exists()

    def _headers(self, width: int) -> dict[int, str]:
        """By place. A later file has no column at the places of those that it lacks."""
        if not self.later:
            return dict(enumerate([*self._header, *[""] * (width - len(self._header))]))
        later = self.later[""][1]
        columns = dict.fromkeys(later.names.values(), "") | later.stored_columns()
        return {place_of(name): header for name, header in columns.items()}

    def _blocks(self, reading: table_files.Table) -> Iterator[list[Row]]:
        block, characters = [], 0
        for line, cells in reading.rows():
            known_by = identity(cells)
            block.append(Row(line, known_by, cells))
            characters += len(known_by)
            if len(block) == self.rows_a_chunk or characters > _BLOCK_CHARACTERS:
                yield self._arranged(block)
                block, characters = [], 0
        yield self._arranged(block)

    def _arranged(self, block: list[Row]) -> list[Row]:
        rows = self.arranged("", [row.data for row in block])
        if not self.later:
            return block
        return [Row(row.line, identity(cells), cells) for row, cells in zip(block, rows, strict=True)]


def _column(sample: Sample, position: int, header: str, inference: TypeInference) -> dict[str, Any]:
    examples = [row[position] for row in sample.rows[:_EXAMPLES]]
    return {
        "header": header,
        # A sparse column shows what it does hold, rather than the same rows as the others.
        "examples": examples if any(examples) else list(sample.values[position][:_EXAMPLES]),
        "parser": parser_of(inference),
        "fingerprint": fingerprint(sample, position),
    }
