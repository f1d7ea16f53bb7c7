"""A linked relation as it stands: its rows, the last run, and the items that result."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from labelwright.linking.engine.items import PAIRS, Items
from labelwright.linking.models import ORIGIN, Linking, Suggestion
from labelwright.relations.parts import fields
from labelwright.relations.parts.planning import Plan, digest
from labelwright.relations.query import Query
from labelwright.relations.reading import Rows, StoredRow
from labelwright.relations.relation import Column, Origin, Relation
from labelwright.relations.selection import Selection
from labelwright.relations.table import Table
from labelwright.values.flags import Cell
from labelwright.values.types import as_text

_MOST_SOURCES = 50


class Member(NamedTuple):
    """One row of the linked relation."""

    id: int
    origin: Origin
    source: str
    #: By column id.
    cells: dict[str, Cell]


def columns_of(relation: Relation) -> list[Column]:
    return [column for column in relation.columns() if column.shown and not column.raw_of]


class Links:
    """It keeps what it has loaded, so make another after a change."""

    def __init__(self, linking: Linking, base: Relation) -> None:
        self.linking, self.base = linking, base

    @cached_property
    def columns(self) -> list[Column]:
        return columns_of(self.base)

    def column(self, column_id: str) -> Column | None:
        return next((column for column in self.columns if column.id == column_id), None)

    @cached_property
    def compared(self) -> list[Column]:
        left_out = {*self.linking.ignored, self.linking.source} - set(self.linking.key)
        return [column for column in self.columns if column.id not in left_out]

    @property
    def has_sources(self) -> bool:
        return self.linking.source == ORIGIN or bool(self.column(self.linking.source))

    @cached_property
    def _plan(self) -> Plan:
        return Plan(self.base)

    @cached_property
    def table(self) -> Table:
        """As it is stored, which may be out of date."""
        return Table(self.base, self._plan.table)

    @cached_property
    def query(self) -> Query:
        """The rows that its page starts with."""
        return Query(self.table, Selection(0 if self.base.shows_model_rows else None))

    @cached_property
    def basis(self) -> str:
        own, parts = self.linking, self._plan.table.parts
        return digest([parts, own.source, own.key, [column.id for column in self.compared]])

    @cached_property
    def suggestion(self) -> Suggestion | None:
        return Suggestion.objects.filter(linking=self.linking).first()

    @cached_property
    def decided(self) -> dict[tuple[int, int], bool]:
        return self.linking.decided()

    @property
    def is_current(self) -> bool:
        """A new decision is laid over a run. One that is taken back may have kept the run from a link."""
        if not (self.suggestion and self._plan.is_needless and self.suggestion.basis == self.basis):
            return False
        return all(self.decided.get((row, other)) == same for row, other, same in self.suggestion.decided)

    @cached_property
    def ids(self) -> np.ndarray:
        """Of the rows of the last run, by place."""
        return np.frombuffer(self.suggestion.rows if self.suggestion else b"", "<i8")

    @cached_property
    def items(self) -> Items:
        stored = (self.suggestion.joins, self.suggestion.doubtful) if self.suggestion else (b"", b"")
        joins, doubtful = (np.frombuffer(each, PAIRS) for each in stored)
        return Items(len(self.ids), joins, doubtful, by_place(self.decided, self.ids))

    @property
    def item_count(self) -> int:
        return int((self.items.firsts == np.arange(len(self.ids))).sum())

    def open_pairs(self, start: int, stop: int) -> Iterator[tuple[int, int, float]]:
        for row, other, chance in self.items.open[start:stop].tolist():
            yield int(self.ids[row]), int(self.ids[other]), chance

    def item_of(self, row: int) -> list[int]:
        """The ids of its item's rows. None, if the last run did not have it."""
        return self.ids[np.isin(self.items.firsts, self.items.firsts[self.ids == row])].tolist()

    def members(self, ids: Sequence[int]) -> dict[int, Member]:
        """By id, of those that are there."""
        columns = [column for column in self.table.columns if self.column(column.id)]
        reader = Rows(self.table, [column.id for column in columns])
        return {row.id: self._member(row, reader, columns) for row in reader.with_ids(ids)}

    def members_in_order(self, ids: Sequence[int]) -> list[Member]:
        found = self.members(ids) if ids else {}
        return [found[each] for each in ids if each in found]

    def _member(self, row: StoredRow, reader: Rows, columns: Sequence[Column]) -> Member:
        cells = {column.id: reader.cell(row, column) for column in columns}
        named = cells.get(self.linking.source)
        return Member(row.id, row.origin, as_text(named.value) if named else row.origin.source, cells)

    @property
    def source_field(self) -> str:
        """As SQL."""
        own = self.linking.source
        return f"coalesce({fields.name(own, 'value')}, '')" if self.column(own) else "source"

    @cached_property
    def sources(self) -> list[str]:
        """Those with most rows, by name."""
        stored = self._plan.table
        if not stored.parts or (
            self.column(self.linking.source) and self.linking.source not in stored.columns
        ):
            return []
        sql = (
            f"SELECT {self.source_field} FROM {self.query.rows} GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ?"
        )
        return sorted(source for (source,) in self.query.remembered(sql, _MOST_SOURCES))


def by_place(decided: dict[tuple[int, int], bool], ids: np.ndarray) -> dict[tuple[int, int], bool]:
    """Those whose rows are both there."""
    wanted = np.flatnonzero(np.isin(ids, [row for pair in decided for row in pair]))
    places = dict(zip(ids[wanted].tolist(), wanted.tolist(), strict=True))
    return {(places[a], places[b]): same for (a, b), same in decided.items() if a in places and b in places}
