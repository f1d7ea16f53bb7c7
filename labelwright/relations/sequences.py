"""Moves an identity or serial column's sequence past the values that an append put in that column."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

import psycopg
from psycopg import sql

from labelwright.relations.remote_tables import RemoteTable

# One that the column owns, or one that its default draws from.
_SEQUENCES = """
    SELECT a.attname, s.seqrelid::regclass::text, s.seqincrement > 0, s.seqmin, s.seqmax
    FROM pg_attribute a LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
    JOIN pg_type t ON t.oid = a.atttypid AND t.typcategory = 'N'
    JOIN pg_sequence s ON s.seqrelid = pg_get_serial_sequence(a.attrelid::regclass::text, a.attname)::regclass
        OR s.seqrelid IN (SELECT refobjid FROM pg_depend
                          WHERE classid = 'pg_attrdef'::regclass AND objid = d.oid
                            AND refclassid = 'pg_class'::regclass)
    WHERE a.attrelid = %s AND a.attnum > 0 AND NOT a.attisdropped
"""


@dataclass
class Sequence:
    column: str
    # Quoted by PostgreSQL.
    name: str
    rises: bool
    lowest: int
    highest: int
    furthest: int | None = None

    def note(self, cells: Iterable[str | None]) -> None:
        """A value that the sequence can never give is in nobody's way."""
        numbers = (Decimal(cell) for cell in cells if cell)
        values = [int(each) for each in numbers if each.is_finite() and self.lowest <= each <= self.highest]
        if self.furthest is not None:
            values.append(self.furthest)
        self.furthest = (max if self.rises else min)(values, default=None)

    def move_on(self, connection: psycopg.Connection) -> None:
        """Never backwards."""
        if self.furthest is not None:
            query = sql.SQL(
                "SELECT setval({name}, {value}) FROM {sequence} "
                "WHERE last_value {behind} {value} OR (last_value = {value} AND NOT is_called)"
            )
            behind, sequence = sql.SQL("<" if self.rises else ">"), sql.SQL(self.name)
            connection.execute(
                query.format(name=self.name, value=self.furthest, sequence=sequence, behind=behind)
            )


def sequences_of(connection: psycopg.Connection, table: RemoteTable) -> list[Sequence]:
    return [Sequence(*row) for row in connection.execute(_SEQUENCES, [table.oid])]
