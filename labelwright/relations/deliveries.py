"""Which of a project's rows a PostgreSQL table has been sent, so that an append sends only the others.

A row is known by what it was made from, so that a correction or a new order does not make it new. Equal rows
are counted: of three equal payments, two of which were sent, one is new.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import psycopg
from django.db.models import Q, QuerySet
from numpy.typing import NDArray

from labelwright.files.writers.columns import Batch, Batches, Cells, Columns, texts
from labelwright.later_files.digests import as_array, of_texts, pair
from labelwright.relations.models import Delivery, Export
from labelwright.relations.remote_tables import RemoteTable, is_empty, table_id

Digests = NDArray[np.uint64]
Mask = NDArray[np.bool_]
ORIGIN_FIELDS = ("identity", "remote_table")


@dataclass(frozen=True)
class Sorted:
    """For each row of an export, whether it is new, and whether it was sent with other values."""

    new: Mask
    changed: Mask


class RowDigests:
    """Two for each row that passes: of its identity, and of that with its values."""

    def __init__(self) -> None:
        self._pairs = bytearray()
        self._taken = bytearray()

    def noting(self, columns: Columns, batches: Batches, table: str = "") -> Iterator[Batch]:
        """Takes the `ORIGIN_FIELDS` off each batch. `table` is the id of the table that they go to."""
        names = [column.name.casefold() for column in columns]
        order = sorted(range(len(names)), key=names.__getitem__)
        for *batch, identities, remote_tables in batches:
            # A part holds each identity as a digest already, in hexadecimal.
            own = cast(Sequence[str], identities)
            named = [piece for at in order for piece in _named(names[at], texts(batch[at]))]
            wholes = of_texts(map("".join, zip(own, *named, strict=True)))
            self._pairs += np.column_stack(
                [as_array(bytes.fromhex("".join(own))), as_array(wholes)]
            ).tobytes()
            self._taken.extend([each == table for each in remote_tables] if table else bytes(len(own)))
            yield batch

    @property
    def pairs(self) -> Digests:
        return as_array(self._pairs).reshape(-1, 2)

    @property
    def taken_from_table(self) -> Mask:
        return np.frombuffer(self._taken, np.bool_)


class Deliveries:
    """Those of one project to one table. Other appends to that table wait until the transaction ends."""

    def __init__(self, connection: psycopg.Connection, export: Export, table: RemoteTable) -> None:
        self._connection, self._export, self._table = connection, export, table
        self.table_id = table_id(connection, table)
        connection.execute("SELECT pg_advisory_xact_lock(hashtext('labelwright'), %s::oid::int)", [table.oid])
        self._is_empty = is_empty(connection, table)
        if self._is_empty:
            self._all().filter(table_id=self.table_id).delete()
            # The others went to an earlier table of this name, which may live on under another.
            self._all().update(table="")
        self._settle()

    def sort(self, digests: RowDigests) -> Sorted:
        stored = self._all().filter(table_id=self.table_id).values_list("digests", flat=True)
        sent, rows = as_array(b"".join(stored)).reshape(-1, 2), digests.pairs
        unchanged = pair(rows[:, 1], sent[:, 1]) >= 0
        if not self._is_empty:
            unchanged |= digests.taken_from_table
        unmatched = sent[pair(sent[:, 1], rows[:, 1]) < 0]
        changed = np.zeros(len(rows), np.bool_)
        changed[~unchanged] = pair(rows[~unchanged, 0], unmatched[:, 0]) >= 0
        return Sorted(~unchanged & ~changed, changed)

    def may_be_incomplete(self) -> bool:
        """Whether the table may hold rows of the project that `sort` knows nothing of."""
        return self._all().exclude(table_id=self.table_id, complete=True).exists()

    def unsaved(self, pairs: Digests, transaction: str) -> Delivery:
        return Delivery(
            project=self._export.project,
            connection=self._export.connection,
            table=str(self._table),
            table_id=self.table_id,
            transaction_id=transaction,
            digests=pairs.tobytes(),
        )

    def _all(self) -> QuerySet[Delivery]:
        """Also those to an earlier table of its name, from whose dump it may have been filled."""
        named = Q(connection=self._export.connection, table__in=[str(self._table), self._table.name])
        return self._export.project.deliveries.filter(named | Q(table_id=self.table_id))

    def _settle(self) -> None:
        """Asks what became of each transaction whose worker died around the commit."""
        for delivery in self._all().filter(table_id=self.table_id, committed=False):
            query = "SELECT pg_xact_status(%s::xid8)"
            [(status,)] = self._connection.execute(query, [delivery.transaction_id]).fetchall()
            if status == "aborted":
                delivery.delete()
                continue
            if status != "committed":  # Too long ago for PostgreSQL to know.
                delivery.complete, delivery.digests = False, b""
            delivery.committed = True
            delivery.save()


def _named(name: str, cells: Cells) -> tuple[Sequence[str], Sequence[str]]:
    """For each cell, its column's name between NULs, which no text holds, and its text. Neither if empty."""
    label = f"\0{name}\0"
    if all(cells):
        return [label] * len(cells), cast(Sequence[str], cells)
    return [label if cell else "" for cell in cells], [cell or "" for cell in cells]
