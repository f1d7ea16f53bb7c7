"""A recipe of named tables: what it holds of each, and applying it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from typing import Any, BinaryIO

import numpy as np

from labeling.engine import cells
from labeling.engine.table_rows import TableRows, place_of
from labelwright.errors import LabelwrightError
from labelwright.files.tables import TableOptions, read_table
from labelwright.later_files import telling
from labelwright.later_files.later_file import LaterFile
from labelwright.later_files.reading_choices import as_options
from labelwright.later_files.types import numbered
from labelwright.progress import Progress
from labelwright.recipes.applier import BaseApplier, Column, Read, Rows, Source, Taken
from labelwright.recipes.recipe import Recipe, parse
from labelwright.translation import gettext as _
from labelwright.values.flags import Cell
from labelwright.values.formats import Evidence
from labelwright.values.inference import TypeInference
from labelwright.values.rules import Rules


@dataclass(frozen=True)
class RecipeColumn:
    place: int
    #: Empty while it is undecided, and if it is ignored.
    name: str = ""
    ignored: bool = False
    rules: Rules | None = None
    #: None if it has had no value yet.
    parser: dict[str, str] | None = None
    #: False for one that only earlier files had.
    is_there: bool = True

    def __post_init__(self) -> None:
        if self.place < 0 or (self.name and self.ignored):
            raise ValueError(self)


@dataclass(frozen=True)
class RecipeTable:
    columns: list[RecipeColumn]

    def __post_init__(self) -> None:
        if len({each.place for each in self.columns}) < len(self.columns):
            raise ValueError(self)


@dataclass
class _File:
    taken: Taken
    #: By place, of its columns that have a value.
    parsers: dict[int, dict[str, str]] = field(default_factory=dict)


class Applier(BaseApplier):
    def __init__(self, recipe: Recipe, progress: Progress, *, suggested: bool = False) -> None:
        super().__init__(recipe, progress, suggested=suggested)
        self.sources = [Source(each.known, parse(RecipeTable, each.details)) for each in recipe.sources]
        self._files: list[_File] = []
        for source in self.sources:  # Each raises if it is damaged.
            list(map(place_of, (each.name for each in source.known.sketches)))
            [cells.differ([each.parser]) for each in source.details.columns if each.parser]

    def read(self, stream: BinaryIO, name: str, choices: Mapping[str, Any]) -> Read:
        table = read_table(stream, name, as_options(TableOptions, choices))
        rows = [(line, own) for line, own in table.rows()]
        doubts = {option: doubt for option, doubt in table.doubts.items() if option not in choices}
        sheet = table.sheet if len(table.sheets) > 1 else ""
        return Read({"": rows} if rows else {}, table.problems, doubts, table.header or (), sheet)

    def row_kind(self, source: Source, read: Read) -> TableRows:
        return TableRows(read.header)

    def rules(self, source: Source) -> dict[str, Rules]:
        return {numbered(each.place): each.rules for each in source.details.columns if each.rules}

    def unknown(self, file_name: str, name: str, rows: Sequence[Any]) -> None:
        self.note(file_name, _("Nothing shows which table of the recipe it is, so it is left out."))

    def admits(self, file_name: str, source: Source, later: LaterFile) -> bool:
        if self._files and self._files[0].taken.source is not source:
            names = {
                "file": file_name,
                "own": source.known.name,
                "first": self._files[0].taken.source.known.name,
            }
            raise LabelwrightError(
                _("%(file)s is of “%(own)s”, not of “%(first)s”. Give one table's files at a time.") % names
            )
        doubts = telling.doubts(later.match)
        for note in [*doubts, _("It is left out.")] if doubts else telling.new_and_missing(later.match):
            self.note(file_name, note)
        return not doubts

    def take(self, taken: Taken) -> None:
        file = _File(taken)
        for place, texts in enumerate(zip_longest(*taken.rows, fillvalue="")):
            if any(texts):
                inference = TypeInference(exact=True)
                inference.add(dict.fromkeys(texts))
                file.parsers[place] = cells.parser_of(inference)
        self._files.append(file)

    def table(self) -> Rows:
        if not self._files:
            raise LabelwrightError(" ".join(self.notes))
        source = self._files[0].taken.source
        known = {each.place: each for each in source.details.columns}
        places = {each.place for each in known.values() if each.is_there}
        places |= {place_of(name) for file in self._files for name in file.taken.later.stored_columns()}
        columns = {}
        for position, place in enumerate(sorted(places)):
            own = known.get(place, RecipeColumn(place))
            if not own.ignored:
                columns[place] = self._column(own, position)
        file_column = Column(cells.FILE, Rules(cells.FILE))
        return Rows(
            [*(column for column, _parser in columns.values()), file_column], self._rows(source, columns)
        )

    def _column(self, own: RecipeColumn, position: int) -> tuple[Column, cells.Parser]:
        parsers = [*filter(None, [own.parser, *(file.parsers.get(own.place) for file in self._files)])] or [
            cells.TEXT
        ]
        name, whole = own.name or f"column_{position + 1}", cells.joined(parsers)
        if not own.name:
            self.notes.append(_("“%s” has no approved name.") % name)
        as_uploaded = not own.rules and not cells.differ(parsers)
        return Column(name, own.rules or Rules("", whole["type"]), as_uploaded), whole

    def _rows(
        self, source: Source, columns: Mapping[int, tuple[Column, cells.Parser]]
    ) -> Iterator[tuple[str, list[Cell]]]:
        holders = source.memory.holders()
        for at, file in enumerate(self._files):
            taken, usual = (
                file.taken,
                cells.usual_decimal(own for place, own in file.parsers.items() if place in columns),
            )
            readers: dict[int, Callable[[str], Cell]] = {
                place: cells.cell_reader(
                    column.rules,
                    file.parsers.get(place, whole),
                    whole,
                    partial(_evidence, taken, place),
                    usual,
                )
                for place, (column, whole) in columns.items()
            }
            for place in np.flatnonzero(holders[taken.numbers] == at).tolist():
                texts = source.memory.rows[taken.numbers[place]]
                own = [read(texts[each] if each < len(texts) else "") for each, read in readers.items()]
                yield f"{taken.path}:{taken.lines[place]}", [*own, Cell(taken.title, taken.title)]


def _evidence(taken: Taken, place: int) -> Evidence:
    return Evidence().add([row[place] for row in taken.rows if place < len(row)])
