"""A table under its approved names. A suggestion never stands in for a decision."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from labeling.models import Table
from labeling.selectors.tables import columns_in, tables_of, with_counts
from labelwright.files.writers import Column
from labelwright.files.writers.columns import distinct_names
from labelwright.imports.models import File
from labelwright.projects.models import Project
from labelwright.relations.relation import Origin, Relation, Row
from labelwright.values.formats import Format
from labelwright.values.reader import Reader
from labelwright.values.rules import Rules
from labelwright.values.types import ColumnType, Value

_Kept = list[tuple[int, str, Reader]]
"""The position, name and reader of each column that is not ignored."""


def relations_of(project: Project) -> list[Relation]:

    @cache
    def kept() -> dict[int, _Kept]:
        """One query serves all the tables, and none is made for a menu of their names."""
        found = defaultdict(list)
        columns = columns_in(project).exclude(decision__ignored=True)
        fields: Any = columns.values_list("table__file", "position", "decision__name", "parser")
        for file_id, at, name, parser in fields:
            found[file_id].append((at, name or f"column_{at + 1}", _reader(**parser)))
        return found

    return [
        _TableRelation(table, table.file, kept) for table in with_counts(tables_of(project)) if table.file
    ]


class _TableRelation(Relation):
    has_model_rows = False

    def __init__(self, table: Table, file: File, kept: Callable[[], dict[int, _Kept]]) -> None:
        self._table, self._file, self._all_kept = table, file, kept
        self.key, self.name, self.url = table.key, table.name, table.get_absolute_url()

    @property
    def _kept(self) -> _Kept:
        return self._all_kept()[self._file.pk]

    def columns(self) -> list[Column]:
        columns = [Column(name, ColumnType(reader.rules.type)) for _position, name, reader in self._kept]
        return [Column(name, each.type) for name, each in zip(distinct_names(columns), columns, strict=True)]

    def narrowed(self, min_confidence: float | None) -> Relation:
        return self

    def count(self) -> int:
        return self._file.rows

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[Row]:
        stop = self.count() if stop is None else min(stop, self.count())
        positions = [position for position, _name, _reader in self._kept]
        parsers = [_parse_function(reader) for _position, _name, reader in self._kept]
        source = _("%s, line") % self._file.name
        while start < stop:
            block = self._file.blocks.filter(start__lte=start).latest("start")
            for line, stored in block.rows[start - block.start : stop - block.start]:
                cells = [stored[position] if position < len(stored) else "" for position in positions]
                origin = Origin(f"{source} {line}", identity="\0".join(stored))
                yield Row(_Typed(cells, parsers), origin, cells)
            start = block.stop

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


def _reader(type: str, decimal: str, date_order: str) -> Reader:
    return Reader(Rules("", type), Format(decimal, date_order))


def _parse_function(reader: Reader) -> Callable[[str], Value]:
    """A table's text stays as it came, and its types are those that every cell has, so none is flagged."""
    if reader.rules.type == ColumnType.TEXT:
        return lambda cell: cell or None
    return lambda cell: reader.read(cell).value


class _Typed(Sequence[Value]):
    """A row's values, each parsed when it is asked for: CSV asks for none."""

    __slots__ = ("_cells", "_parsers")

    def __init__(self, cells: list[str], parsers: list[Callable[[str], Value]]) -> None:
        self._cells, self._parsers = cells, parsers

    def __len__(self) -> int:
        return len(self._cells)

    def __getitem__(self, place: Any) -> Any:
        return self._parsers[place](self._cells[place])
