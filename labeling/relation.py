"""A table under its approved names. A suggestion never stands in for a decision."""

from collections.abc import Iterator
from functools import cached_property

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from labeling import tables
from labeling.models import Table
from labelwright.files.values import ValueParser
from labelwright.files.writers import Column
from labelwright.projects.models import Project
from labelwright.relations.relation import Origin, Relation, Row


def relations_of(project: Project) -> list[Relation]:
    ready = tables.tables_of(project).filter(stage=Table.Stage.READY).select_related("upload")
    return [_TableRelation(table) for table in tables.with_counts(ready)]


class _TableRelation(Relation):
    def __init__(self, table: Table) -> None:
        self._table = table
        self.key, self.name, self.url = table.key, table.name, table.get_absolute_url()

    @cached_property
    def _kept(self) -> list[tuple[int, str, ValueParser]]:
        columns = self._table.columns.exclude(decision__ignored=True)
        return [
            (position, name or f"column_{position + 1}", ValueParser(**parser))
            for position, name, parser in columns.values_list("position", "decision__name", "parser")
        ]

    def columns(self) -> list[Column]:
        names = _distinct([name for _position, name, _parser in self._kept])
        return [Column(name, parser.type) for name, (*_rest, parser) in zip(names, self._kept, strict=True)]

    def narrowed(self, min_confidence: float | None) -> Relation:
        return self

    def count(self) -> int:
        return self._table.row_count

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[Row]:
        stop = self.count() if stop is None else min(stop, self.count())
        parsers = [parser for *_rest, parser in self._kept]
        source = _("%s, line") % self._table.upload.name
        while start < stop:
            block = self._table.blocks.filter(start__lte=start).latest("start")
            for line, stored in block.rows[start - block.start : stop - block.start]:
                cells = [stored[position] if position < len(stored) else "" for position, *_ in self._kept]
                values = [parser.parse(cell) for parser, cell in zip(parsers, cells, strict=True)]
                yield Row(values, Origin(f"{source} {line}"), cells)
            start = block.stop

    def remark(self) -> str:
        undecided = self._table.width - self._table.decided  # type: ignore[attr-defined]
        if not undecided:
            return ""
        text = ngettext(
            "%d column has no approved name yet, and is called by its number.",
            "%d columns have no approved name yet, and are called by their numbers.",
            undecided,
        )
        return text % undecided


def _distinct(names: list[str]) -> list[str]:
    """A repeated name gets a number, since databases and data frames need each column to have its own."""
    reserved = {name.casefold() for name in names}
    given: dict[str, str] = {}
    for name in names:
        unique, number = name, 1
        while unique.casefold() in given or (number > 1 and unique.casefold() in reserved):
            number += 1
            unique = f"{name}_{number}"
        given[unique.casefold()] = unique
    return list(given.values())
