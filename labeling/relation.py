"""A table under its approved names. A suggestion never stands in for a decision."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from labeling import models
from labeling.selectors.tables import columns_in, row_ids, tables_of, with_counts
from labeling.services import rules as column_rules
from labelwright.imports.models import File
from labelwright.projects.models import Project
from labelwright.relations.columns import named_apart
from labelwright.relations.relation import ROWS_A_PART, Column, Context, Origin, Part, Relation, Row
from labelwright.values.flags import Cause, Cell, Flag
from labelwright.values.formats import Evidence, Format
from labelwright.values.reader import Reader
from labelwright.values.rules import Rules
from labelwright.values.types import TEXTUAL, ColumnType

_CELLS_A_PART = 200_000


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

    tables = with_counts(tables_of(project))
    return [_TableRelation(project, table, table.file, kept, edited) for table in tables if table.file]


class _TableRelation(Relation):
    has_model_rows = False

    def __init__(
        self,
        project: Project,
        table: models.Table,
        file: File,
        kept: Callable[[], dict[int, list[models.Column]]],
        edited: Callable[[], set[str]],
    ) -> None:
        self._edited = edited
        self.project, self._table, self._file, self._all_kept = project, table, file, kept
        self.key, self.name, self.url = table.key, table.name, table.get_absolute_url()

    @cached_property
    def _kept(self) -> dict[str, models.Column]:
        return {str(column.pk): column for column in self._all_kept()[self._table.pk]}

    @property
    def has_flags(self) -> bool:  # type: ignore[override]
        """The types that a table gets by itself are those that every cell has."""
        return any(column.rules for column in self._kept.values()) or self.key in self._edited()

    def columns(self) -> list[Column]:
        return named_apart([_column(column) for column in self._kept.values()])

    def counts(self) -> tuple[int, int]:
        return self._file.rows, 0

    def parts(self) -> list[Part]:
        size, count = min(ROWS_A_PART, _CELLS_A_PART // max(self._table.width, 1)), self._file.rows
        return [Part(str(start), min(size, count - start), self._file.pk) for start in range(0, count, size)]

    def rows(self, part: Part, columns: Sequence[Column], ids: Collection[int] | None) -> Iterator[Row]:
        start = int(part.key)
        numbers, chosen = self._ids[start : start + part.size], set(ids or ())
        wanted = {at: number for at, number in enumerate(numbers, start) if ids is None or number in chosen}
        readers = [(self._kept[column.id].position or 0, self._reader(column)) for column in columns]
        blocks = self._file.blocks.filter(stop__gt=min(wanted, default=0), start__lte=max(wanted, default=-1))
        for block in blocks.order_by("start"):
            for at, (line, texts) in enumerate(block.rows, block.start):
                if at in wanted:
                    cells = [read(texts[place] if place < len(texts) else "") for place, read in readers]
                    yield Row(wanted[at], Origin(self._file.name, line, identity="\0".join(texts)), cells)

    def set_rules(self, user: User, rules: Mapping[str, Rules], subject: str) -> None:
        column_rules.set_rules(self._table, user, {int(pk): own for pk, own in rules.items()}, subject)

    def context(self, row: int, column: Column) -> Context:
        at = self._ids.index(row)
        block = self._file.blocks.filter(start__lte=at).latest("start")
        pieces: list[tuple[str, bool]] = []
        for place, text in enumerate(block.rows[at - block.start][1]):
            pieces += [(text, place == self._kept[column.id].position), (" · ", False)]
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
        return f"{self._place} {origin.line}"

    @cached_property
    def _place(self) -> str:
        return _("%s, line") % self._file.name

    @cached_property
    def _ids(self) -> Sequence[int]:
        return row_ids(self._table)

    def _reader(self, column: Column) -> Callable[[str], Cell]:
        stored, rules = self._kept[column.id], column.rules
        empty = Flag(Cause.REQUIRED) if rules.required else None
        if rules.type == ColumnType.TEXT and not rules.constraints():
            return lambda text: Cell(text or None, text, None if text else empty)
        source = Format(stored.parser["decimal"], stored.parser["date_order"])
        if stored.parser["type"] == ColumnType.TEXT and rules.type not in TEXTUAL:
            source = self._format(stored)
        read = cache(Reader(rules, source).read)
        if not empty:
            return read
        return lambda text: cell if (cell := read(text)).value is not None else _missing(cell)

    def _format(self, column: models.Column) -> Format:
        """It is settled on all the values, and kept, so that one edit need not read them all again."""
        if column.evidence.get("file") != self._file.pk:
            evidence, place = Evidence(), column.position or 0
            for rows in self._file.blocks.values_list("rows", flat=True).iterator(10):
                evidence.add([texts[place] for _line, texts in rows if place < len(texts)])
            column.evidence = {"file": self._file.pk, "counts": evidence.counts}
            models.Column.objects.filter(pk=column.pk).update(evidence=column.evidence)
        marks = {each.parser["decimal"] for each in self._kept.values() if each.parser["type"] == "number"}
        found = Evidence(column.evidence["counts"]).format()
        return found if found.usual_decimal or len(marks) != 1 else replace(found, usual_decimal=marks.pop())


def _column(column: models.Column) -> Column:
    name = column.decision.name if hasattr(column, "decision") else f"column_{(column.position or 0) + 1}"
    if column.rules:  # A number may have the words of its column's name beside it.
        return Column(str(column.pk), name, Rules(name, **column.rules), name)
    return Column(str(column.pk), name, Rules("", column.parser["type"]), as_uploaded=True)


def _missing(cell: Cell) -> Cell:
    return cell._replace(flag=cell.flag or Flag(Cause.REQUIRED))
