"""Copies rows into a PostgreSQL table, inside the caller's transaction. Nothing here drops or empties one."""

from collections.abc import Sequence

import psycopg
from django.utils.translation import gettext as _
from psycopg import sql

from labelwright.errors import LabelwrightError
from labelwright.files.values import ColumnType
from labelwright.files.writers.columns import Column, Columns, Rows
from labelwright.files.writers.sql import check_postgres_name, postgres_definitions
from labelwright.files.writers.strict import Cells, StrictTable, strict_table
from labelwright.progress import Progress
from labelwright.relations.remote_tables import LIST_SEPARATOR, RemoteColumn, columns_of, tables_of


def split_name(table: str) -> list[str]:
    """["books"] or ["shop", "books"]."""
    parts = table.split(".", 1)
    if not all(parts):
        raise LabelwrightError(_("Name the table, as “books” or as “shop.books”."))
    for part in parts:
        check_postgres_name(part)
    return parts


def create(
    connection: psycopg.Connection, table: str, columns: Columns, rows: Rows, progress: Progress
) -> list[str]:
    """Returns what the user should be told, as `append` does."""
    name = sql.Identifier(*split_name(table))
    if _oid(connection, name):
        raise LabelwrightError(
            _("The table “%s” exists, and was left as it is. Choose another name, or add to it.") % table
        )
    with strict_table(columns, rows) as prepared:
        definitions = sql.SQL(postgres_definitions(prepared.columns))
        connection.execute(sql.SQL("CREATE TABLE {} ({})").format(name, definitions))
        names = {place: column.name for place, column in enumerate(prepared.columns)}
        _copy(connection, name, names, prepared, progress)
    return list(prepared.notices().values())


def append(
    connection: psycopg.Connection, table: str, columns: Columns, rows: Rows, progress: Progress
) -> list[str]:
    name = sql.Identifier(*split_name(table))
    oid = _oid(connection, name)
    found = next((each for each in tables_of(connection, "INSERT") if each.oid == oid), None)
    if found is None:
        raise LabelwrightError(_("There is no table “%s” that this connection may add to.") % table)
    existing = columns_of(connection, found)
    matches = [_match(column.name, existing, table) for column in columns]
    # A text column there takes every value as it is.
    retyped = [
        Column(column.name) if match.type is ColumnType.TEXT or match.is_array else column
        for column, match in zip(columns, matches, strict=True)
    ]
    with strict_table(retyped, rows) as prepared:
        notices = prepared.notices()
        matches = [
            _match(each.name, existing, table, notices.get(each.name, "")) for each in prepared.columns
        ]
        filled = _check_values(prepared, matches)
        # A column with no value at all is left to its default, as a serial number must be.
        names = {at: match.name for at, match in enumerate(matches) if at in filled or not filled}
        arrays = [at for at in names if matches[at].is_array]
        _copy(connection, name, names, prepared, progress, arrays)
    return list(notices.values())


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


def _match(name: str, existing: Sequence[RemoteColumn], table: str, reason: str = "") -> RemoteColumn:
    matches = [each for each in existing if each.name == name] or [
        each for each in existing if each.name.casefold() == name.casefold()
    ]
    if len(matches) == 1:
        return matches[0]
    text = _("Nothing was added: “%(table)s” has no column “%(name)s”.") % {"table": table, "name": name}
    advice = _("Leave it out, or rename it to one of: %s.") % ", ".join(each.name for each in existing[:50])
    raise LabelwrightError(f"{text} {reason or advice}")


def _check_values(prepared: StrictTable, matches: Sequence[RemoteColumn]) -> set[int]:
    """Refuses a number that PostgreSQL would round without a word. Returns the places that hold a value."""
    filled = set()
    for batch in prepared.batches():
        for place, (cells, match) in enumerate(zip(batch, matches, strict=True)):
            if any(cell is not None for cell in cells):
                filled.add(place)
            if match.decimal_places is not None:
                _check_decimals(cells, match.name, match.decimal_places)
    return filled


def _check_decimals(cells: Cells, name: str, most: int) -> None:
    for cell in filter(None, cells):
        if len(cell.partition(".")[2].rstrip("0")) > most:
            raise LabelwrightError(
                _("Nothing was added: “%(name)s” keeps %(most)d decimal places, and %(cell)s has more.")
                % {"name": name, "most": most, "cell": cell[:40]}
            )


def _copy(
    connection: psycopg.Connection,
    table: sql.Identifier,
    names: dict[int, str],
    prepared: StrictTable,
    progress: Progress,
    arrays: Sequence[int] = (),
) -> None:
    listed = sql.SQL(", ").join(map(sql.Identifier, names.values()))
    done = 0
    with connection.cursor().copy(sql.SQL("COPY {} ({}) FROM STDIN").format(table, listed)) as copy:
        for batch in prepared.batches():
            progress(_("Copying to PostgreSQL"), done, prepared.row_count)
            sent = (_lists(batch[at]) if at in arrays else batch[at] for at in names)
            for row in zip(*sent, strict=True):
                copy.write_row(row)
            done += len(batch[0])


def _lists(cells: Cells) -> list[list[str] | None]:
    return [cell.split(LIST_SEPARATOR) if cell else None for cell in cells]
