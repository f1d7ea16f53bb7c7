"""A table under its approved names. A suggestion never stands in for a decision."""

import sys
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from labeling import models
from labeling.engine import cells
from labeling.engine.cells import FILE
from labeling.selectors.tables import columns_in, tables_of, with_counts
from labeling.services import rules as column_rules
from labelwright.imports.models import File
from labelwright.projects.models import Project
from labelwright.relations.columns import named_apart
from labelwright.relations.relation import Column, Context, Origin, Part, Relation, Row
from labelwright.values.flags import Cell
from labelwright.values.formats import Evidence
from labelwright.values.rules import Rules

if TYPE_CHECKING:
    from labeling.selectors.rows import StoredRows


def relations_of(project: Project) -> list[Relation]:

    @cache
    def kept() -> dict[int, list[models.Column]]:
        """One query serves all the tables, and none is made for a menu of their names."""
        found = defaultdict(list)
        columns = columns_in(project).exclude(decision__ignored=True).select_related("decision")
        for column in columns.defer("examples", "fingerprint"):
            found[column.table_id].append(column)
        return found

    @cache
    def edited() -> set[str]:
        return set(project.edits.values_list("relation", flat=True).distinct())

    return [_TableRelation(project, table, kept, edited) for table in with_counts(tables_of(project))]


class _TableRelation(Relation):
    has_model_rows = False

    def __init__(
        self,
        project: Project,
        table: models.Table,
        kept: Callable[[], dict[int, list[models.Column]]],
        edited: Callable[[], set[str]],
    ) -> None:
        self._edited = edited
        self.project, self._table, self._all_kept = project, table, kept
        self.key, self.name, self.url = table.key, table.name, table.get_absolute_url()

    @cached_property
    def _kept(self) -> dict[str, models.Column]:
        return {str(column.pk): column for column in self._all_kept()[self._table.pk]}

    @property
    def has_flags(self) -> bool:  # type: ignore[override]
        """The types that a table gets from one file are those that every cell has."""
        has_rules = any(column.rules for column in self._kept.values())
        return has_rules or self._table.has_later_files or self.key in self._edited()

    def columns(self) -> list[Column]:
        return self.stored_columns()[: None if self._table.has_later_files else -1]

    def stored_columns(self) -> list[Column]:
        """The file is always stored, so that a second one need not make the first one's parts again."""
        file = Column(FILE, FILE, Rules(FILE), own=False, searched=False)
        return named_apart([*map(_column, self._kept.values()), file])

    def counts(self) -> tuple[int, int]:
        return self._table.source.size, 0

    @property
    def row_length(self) -> int:
        return self._rows.row_length

    def parts(self) -> list[Part]:
        return [
            Part(key, len(places), zlib.crc32(places.tobytes()))
            for key, (_file, places) in self._rows.parts.items()
        ]

    def rows(self, part: Part, columns: Sequence[Column], ids: Collection[int] | None) -> Iterator[Row]:
        file = self._rows.parts[part.key][0]
        readers = [self._reader(file, column) for column in columns]
        for row_id, identity, line, texts in self._rows.of_part(part.key, ids):
            own = [read(texts[place] if place < len(texts) else "") for place, read in readers]
            yield Row(row_id, Origin(file.name, line, identity=identity), own)

    def set_rules(self, user: User, rules: Mapping[str, Rules], subject: str) -> None:
        column_rules.set_rules(self._table, user, {int(pk): own for pk, own in rules.items()}, subject)

    def context(self, row: int, column: Column) -> Context:
        file, texts = self._rows.find(row)
        wanted = self._rows.columns_of(file).get(column.id, (None,))[0]
        pieces: list[tuple[str, bool]] = []
        for place, text in enumerate(texts):
            pieces += [(text, place == wanted), (" · ", False)]
        return Context(pieces[:-1])

    def remark(self) -> str:
        undecided = self._table.width - self._table.decided
        if not undecided:
            return ""
        text = ngettext(
            "%d column has no approved name yet, and is called by its number.",
            "%d columns have no approved name yet, and are called by their numbers.",
            undecided,
        )
        return text % undecided

    def describe(self, origin: Origin) -> str:
        return f"{self._place % origin.source} {origin.line}"

    @cached_property
    def _place(self) -> str:
        return _("%s, line")

    @cached_property
    def _rows(self) -> "StoredRows":
        from labeling.selectors.rows import StoredRows

        return StoredRows(self._table)

    def _reader(self, file: File, column: Column) -> tuple[int, Callable[[str], Cell]]:
        """Where the column's cells stand in the file's rows, and what reads them."""
        if column.id == FILE:
            cell = Cell(str(file), str(file))
            return 0, lambda _text: cell
        stored, own = self._kept[column.id], self._rows.columns_of(file)
        place, parser = own.get(column.id, (sys.maxsize, stored.parser))
        usual = cells.usual_decimal(each for key, (_place, each) in own.items() if key in self._kept)
        evidence = partial(_evidence, stored, file, place)
        return place, cells.cell_reader(column.rules, parser, stored.parser, evidence, usual)


def _evidence(column: models.Column, file: File, place: int) -> Evidence:
    """It is settled on all the file's values, and kept, so that one edit need not read them all again."""
    if str(file.pk) not in column.evidence:
        evidence = Evidence()
        for rows in file.blocks.values_list("rows", flat=True).iterator(10):
            evidence.add([texts[place] for _line, texts in rows if place < len(texts)])
        column.evidence[str(file.pk)] = evidence.counts
        models.Column.objects.filter(pk=column.pk).update(evidence=column.evidence)
    return Evidence(column.evidence[str(file.pk)])


def _column(column: models.Column) -> Column:
    name = column.decision.name if hasattr(column, "decision") else f"column_{(column.position or 0) + 1}"
    written = [column.parser["decimal"], column.parser["date_order"]]
    if column.rules:  # A number may have the words of its column's name beside it.
        return Column(str(column.pk), name, Rules(name, **column.rules), [name, written])
    return Column(
        str(column.pk), name, Rules("", column.parser["type"]), written, as_uploaded=not column.is_mixed
    )
