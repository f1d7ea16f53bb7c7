"""Which of a project's rows a PostgreSQL table has been sent, so that an append sends only the others.

A row is known by what it was made from, so that a correction or a new order does not make it new. Equal rows
are counted: of three equal payments, two of which were sent, one is new.
"""

import hashlib
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import psycopg
from django.db.models import Q, QuerySet
from numpy.typing import NDArray

from labelwright.files.writers.columns import Batch, Batches, Columns, texts
from labelwright.relations.models import Delivery, Export
from labelwright.relations.remote_tables import RemoteTable, is_empty, table_id
from labelwright.values.types import Value

Digests = NDArray[np.int64]
Mask = NDArray[np.bool_]
_STORED = np.dtype("<i8")
ORIGIN_FIELDS = ("identity", "remote_table")


@dataclass(frozen=True)
class Sorted:
    """For each row of an export, whether it is new, and whether it was sent with other values."""

    new: Mask
    changed: Mask


class RowDigests:
    """Two for each row that passes: of its identity, and of that with its values."""

    def __init__(self) -> None:
        self._pairs = array("q")
        self._taken = bytearray()

    def noting(self, columns: Columns, batches: Batches, table: str = "") -> Iterator[Batch]:
        """Takes the `ORIGIN_FIELDS` off each batch. `table` is the id of the table that they go to."""
        names = [column.name.casefold() for column in columns]
        order = sorted(range(len(names)), key=names.__getitem__)
        for *batch, identities, remote_tables in batches:
            # As `ascii` would show the list of the identity and the sorted pairs of name and text.
            cells = [_pairs(names[at], batch[at]) for at in order]
            for identity, *row in zip(map(ascii, identities), *cells, strict=True):
                whole = f"[{identity}, [{', '.join(filter(None, row))}]]"
                self._pairs.extend([_digest(identity), _digest(whole)])
            self._taken.extend(bool(table) and own == table for own in remote_tables)
            yield batch

    @property
    def pairs(self) -> Digests:
        return np.frombuffer(self._pairs, np.int64).reshape(-1, 2)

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
        sent, rows = np.frombuffer(b"".join(stored), _STORED).reshape(-1, 2), digests.pairs
        unchanged = _among(rows[:, 1], sent[:, 1])
        if not self._is_empty:
            unchanged |= digests.taken_from_table
        unmatched = sent[~_among(sent[:, 1], rows[:, 1])]
        changed = np.zeros(len(rows), np.bool_)
        changed[~unchanged] = _among(rows[~unchanged, 0], unmatched[:, 0])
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
            digests=pairs.astype(_STORED, copy=False).tobytes(),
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


def _pairs(name: str, values: Sequence[Value]) -> list[str]:
    start = f"({name!a}, "
    return [f"{start}{text!a})" if text else "" for text in texts(values)]


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def _among(wanted: Digests, held: Digests) -> Mask:
    """True for as many occurrences of a digest in `wanted`, from the first, as `held` has of it."""
    order = np.argsort(wanted, kind="stable")
    ordered, held = wanted[order], np.sort(held)
    occurrence = np.arange(len(ordered)) - np.searchsorted(ordered, ordered)
    found = np.empty(len(wanted), np.bool_)
    found[order] = occurrence < np.searchsorted(held, ordered, "right") - np.searchsorted(held, ordered)
    return found
