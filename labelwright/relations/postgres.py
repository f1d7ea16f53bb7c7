"""Finds or creates an export's PostgreSQL table, inside the caller's transaction."""

from dataclasses import dataclass

import psycopg
from django.utils.translation import gettext as _
from psycopg import sql

from labelwright.errors import LabelwrightError
from labelwright.files.writers.columns import Batches, Columns
from labelwright.files.writers.sql import check_postgres_name, postgres_definitions
from labelwright.files.writers.strict import StrictTable, strict_table
from labelwright.progress import Progress
from labelwright.relations.deliveries import Deliveries, RowDigests
from labelwright.relations.models import Delivery, Export
from labelwright.relations.remote_tables import RemoteTable, tables_of


@dataclass(frozen=True)
class Sent:
    rows: int
    notices: list[str]
    # To be saved before the commit.
    delivery: Delivery


def split_name(table: str) -> list[str]:
    """["books"] or ["shop", "books"]."""
    parts = table.split(".", 1)
    if not all(parts):
        raise LabelwrightError(_("Name the table, as “books” or as “shop.books”."))
    for part in parts:
        check_postgres_name(part)
    return parts


def create(
    connection: psycopg.Connection, export: Export, columns: Columns, batches: Batches, progress: Progress
) -> Sent:
    name, digests = sql.Identifier(*split_name(export.table)), RowDigests()
    if _oid(connection, name):
        raise LabelwrightError(
            _("The table “%s” exists, and was left as it is. Choose another name, or add to it.")
            % export.table
        )
    with strict_table(columns, digests.noting(columns, batches)) as prepared:
        definitions = sql.SQL(postgres_definitions(prepared.columns))
        connection.execute(sql.SQL("CREATE TABLE {} ({})").format(name, definitions))
        deliveries = Deliveries(connection, export, find(connection, export.table))
        _copy(connection, name, prepared, progress)
    delivery = deliveries.unsaved(digests.pairs, transaction_id(connection))
    return Sent(prepared.row_count, list(prepared.notices().values()), delivery)


def find(connection: psycopg.Connection, table: str) -> RemoteTable:
    oid = _oid(connection, sql.Identifier(*split_name(table)))
    found = next((each for each in tables_of(connection, "INSERT") if each.oid == oid), None)
    if found is None:
        raise LabelwrightError(_("There is no table “%s” that this connection may add to.") % table)
    return found


def transaction_id(connection: psycopg.Connection) -> str:
    return _scalar(connection, "SELECT pg_current_xact_id()::text")


def was_committed(connection: psycopg.Connection, transaction: str) -> bool:
    status = _scalar(connection, "SELECT pg_xact_status(%s::xid8)", transaction)
    if status not in {"committed", "aborted"}:
        raise LabelwrightError(_("An earlier attempt may have written these rows. Look at the table first."))
    return status == "committed"


def _scalar(connection: psycopg.Connection, query: str, *parameters: str) -> str:
    [(value,)] = connection.execute(query, parameters).fetchall()
    return value


def _oid(connection: psycopg.Connection, name: sql.Identifier) -> int:
    return int(_scalar(connection, "SELECT to_regclass(%s)::oid", name.as_string(connection)) or 0)


def _copy(
    connection: psycopg.Connection, table: sql.Identifier, prepared: StrictTable, progress: Progress
) -> None:
    done = 0
    with connection.cursor().copy(sql.SQL("COPY {} FROM STDIN").format(table)) as copy:
        for batch in prepared.batches():
            progress(_("Copying to PostgreSQL"), done, prepared.row_count)
            for row in zip(*batch, strict=True):
                copy.write_row(row)
            done += len(batch[0])
