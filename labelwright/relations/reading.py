"""Reads stored rows back as cells."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from labelwright.relations.parts import cache, duck, fields
from labelwright.relations.query import IN_ORDER, Query
from labelwright.relations.relation import Column, Origin
from labelwright.relations.table import Table
from labelwright.values.flags import Cell
from labelwright.values.types import Value

_CELLS_A_FETCH = 50_000
_START = 1 + len(fields.ORIGIN)


class StoredRow(NamedTuple):
    id: int
    origin: Origin
    #: For each column that was read, the fields of its cell.
    stored: Sequence[Any]


class Rows:
    """Reads some columns' cells, and after them the results of the SQL expressions in `more`."""

    def __init__(self, table: Table, ids: Sequence[str], more: Sequence[str] = ()) -> None:
        self._table = table
        self._places = {column_id: place * len(fields.OF_A_CELL) for place, column_id in enumerate(ids)}
        names = [fields.name(column_id, field) for column_id in ids for field in fields.OF_A_CELL]
        self._selected = ["id", *fields.ORIGIN, *names, *more]
        self._listed = ", ".join(self._selected)
        self._width = len(ids) + 3

    def place(self, column: Column) -> int:
        """Of its first field in `StoredRow.stored`."""
        return self._places[column.raw_of or column.id]

    def cell(self, row: StoredRow, column: Column) -> Cell:
        at = self.place(column)
        text, raw, flag = row.stored[at : at + 3]
        raw = (text or "") if raw is None else raw
        if column.raw_of:
            return Cell(raw or column.if_empty, raw)
        value: Value = None if text is None else fields.parser(column.type)(text)
        return Cell(value, raw, fields.flag_of(flag))

    def is_edited(self, row: StoredRow, column: Column) -> bool:
        return not column.raw_of and row.stored[self.place(column) + 3]

    def is_flagged(self, row: StoredRow, column: Column) -> bool:
        return not column.raw_of and row.stored[self.place(column) + 2] is not None

    def one(self, row: int) -> StoredRow | None:
        found = self._table.run(f"SELECT {self._listed} FROM {self._table.source(row)} WHERE id = ?", [row])
        return _row(found[0]) if found else None

    def with_ids(self, ids: Sequence[int]) -> list[StoredRow]:
        """In any order."""
        sql = f"SELECT {self._listed} FROM {self._table.source()} SEMI JOIN wanted USING (id)"
        return [*map(_row, self._table.run(sql, tables={"wanted": duck.arrow({"id": ("int64", ids)})}))]

    def some(self, query: Query, start: int, stop: int) -> list[StoredRow]:
        """The order is found from few columns, and only the parts that hold those rows are read whole."""
        ids = f"SELECT id, part FROM {query.rows} ORDER BY {query.order} LIMIT ? OFFSET ?"
        return self._in_parts(query.run(ids, stop - start, start))

    def all(self, query: Query) -> Iterator[StoredRow]:
        for found in fetch(query, self._selected, self._width):
            yield from map(_row, zip(*found, strict=True))

    def _in_parts(self, wanted: Sequence[tuple[int, int]]) -> list[StoredRow]:
        if not wanted:
            return []
        source = self._table.source(parts=sorted({part for _row_id, part in wanted}))
        listed = ", ".join(str(row_id) for row_id, _part in wanted)
        found = self._table.run(f"SELECT {self._listed} FROM {source} WHERE id IN ({listed})")
        by_id = {each[0]: _row(each) for each in found}
        return [by_id[row_id] for row_id, _part in wanted]


def fetch(query: Query, selected: Sequence[str], width: int) -> Iterator[Sequence[Sequence[Any]]]:
    """What these SQL expressions give for all the rows, in order: some thousands at a time, by column."""
    table = query.table
    listed = ", ".join(f'{expression} AS "result {at}"' for at, expression in enumerate(selected))
    if query.order == IN_ORDER:
        for part in range(len(table.files)):
            cache.keep(table.files)
            sql = f"SELECT {listed} FROM {table.source(parts=[part])} WHERE {query.where} ORDER BY place"
            yield duck.by_column(sql, query.values, table.tables)
        return
    with duck.cursor(table.tables, width) as cursor:
        cursor.execute(f"SELECT {listed} FROM {query.rows} ORDER BY {query.order}", query.values)
        while found := cursor.fetchmany(max(_CELLS_A_FETCH // width, 1)):
            cache.keep(table.files)
            yield list(zip(*found, strict=True))


def _row(found: Sequence[Any]) -> StoredRow:
    return StoredRow(found[0], Origin(*found[1:_START]), found[_START:])
