"""Adds to a PostgreSQL table the rows that it has not been sent, each value unchanged, or adds nothing."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
import psycopg
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from psycopg import sql

from labelwright.errors import LabelwrightError
from labelwright.files.writers.columns import Batches, Cells, Column, Columns
from labelwright.files.writers.strict import StrictTable, strict_table
from labelwright.progress import Progress
from labelwright.relations import postgres, round_trip
from labelwright.relations.deliveries import Deliveries, Mask, RowDigests
from labelwright.relations.models import Export
from labelwright.relations.remote_tables import (
    LIST_SEPARATOR,
    RemoteColumn,
    RemoteTable,
    columns_of,
    may_read,
)
from labelwright.relations.sequences import sequences_of
from labelwright.translation import grouped
from labelwright.values.flags import FLAGS_COLUMN
from labelwright.values.types import ColumnType

# By its place in the prepared rows, the column that a cell goes to.
_Matches = dict[int, RemoteColumn]


def append(
    connection: psycopg.Connection, export: Export, columns: Columns, batches: Batches, progress: Progress
) -> postgres.Sent:
    table = postgres.find(connection, export.table)
    existing = columns_of(connection, table)
    retyped = [_as_sent(column, existing, export.table) for column in columns]
    deliveries, digests = Deliveries(connection, export, table), RowDigests()
    with strict_table(retyped, digests.noting(columns, batches, deliveries.table_id)) as prepared:
        found = deliveries.sort(digests)
        new, notices = found.new, prepared.notices()
        filled = _filled(prepared, new, existing, export.table)
        _check_values(connection, prepared, new, filled, progress)
        if new.any() and deliveries.may_be_incomplete():
            new = new & ~_held(connection, table, prepared, new, ~new & ~found.changed, filled)
        if new.any():
            _copy(connection, table, prepared, new, filled, progress)
    names = {prepared.columns[place].name for place in filled}
    told = [text for name, text in notices.items() if name in names] + _skipped(new, found.changed)
    delivery = deliveries.unsaved(digests.pairs[found.new], postgres.transaction_id(connection))
    return postgres.Sent(int(new.sum()), told, delivery)


def _as_sent(column: Column, existing: Sequence[RemoteColumn], table: str) -> Column:
    """A text column there takes every value as it is. The table needs `flags` only if a row has some."""
    if column.name == FLAGS_COLUMN and column.type is ColumnType.TEXT:
        return column
    match = _match(column.name, existing, table)
    return Column(column.name) if match.type is ColumnType.TEXT or match.is_array else column


def _match(name: str, existing: Sequence[RemoteColumn], table: str, reason: str = "") -> RemoteColumn:
    matches = [each for each in existing if each.name == name] or [
        each for each in existing if each.name.casefold() == name.casefold()
    ]
    if len(matches) == 1:
        return matches[0]
    text = _("Nothing was added: “%(table)s” has no column “%(name)s”.") % {"table": table, "name": name}
    advice = _("Leave it out, or rename it to one of: %s.") % ", ".join(each.name for each in existing[:50])
    raise LabelwrightError(f"{text} {reason or advice}")


def _batches(prepared: StrictTable, wanted: Mask) -> Iterator[tuple[list[int], list[Cells]]]:
    """The wanted rows' places, and their cells column by column."""
    start = 0
    for batch in prepared.batches():
        own = wanted[start : start + len(batch[0])].tolist()
        if places := list(compress(range(start, start + len(own)), own)):
            yield places, [list(compress(cells, own)) for cells in batch]
        start += len(own)


def _filled(prepared: StrictTable, new: Mask, existing: Sequence[RemoteColumn], table: str) -> _Matches:
    """A column with no value at all is left to its default, as a serial number must be."""
    places: set[int] = set()
    for _rows, batch in _batches(prepared, new):
        places.update(at for at, cells in enumerate(batch) if any(cell is not None for cell in cells))
    names, notices = [column.name for column in prepared.columns], prepared.notices()
    notices[FLAGS_COLUMN] = _(
        "Some rows have flagged cells, whose text would be lost. Correct them, add a text column “flags” to "
        "the table, or leave that column out."
    )
    # COPY needs a column, even for rows that are all empty.
    return {
        at: _match(names[at], existing, table, notices.get(names[at], "")) for at in sorted(places) or [0]
    }


def _check_values(
    connection: psycopg.Connection, prepared: StrictTable, new: Mask, filled: _Matches, progress: Progress
) -> None:
    for rows, batch in _batches(prepared, new):
        progress(_("Checking the values"), rows[0], prepared.row_count)
        for at, column in filled.items():
            first_rows: dict[str, int] = {}
            for row, cell in zip(rows, batch[at], strict=True):
                if cell is not None:
                    for text in _elements(cell) if column.is_array else [cell]:
                        first_rows.setdefault(text, row)
            if change := round_trip.first_change(connection, column, list(first_rows)):
                text, reason = change
                words = {"name": column.name, "cell": text[:60], "row": grouped(first_rows[text] + 1)}
                refusal = _("Nothing was added: “%(name)s” cannot keep “%(cell)s”, in row %(row)s.") % words
                raise LabelwrightError(f"{refusal} {reason}")


def _held(
    connection: psycopg.Connection,
    table: RemoteTable,
    prepared: StrictTable,
    new: Mask,
    sent: Mask,
    filled: _Matches,
) -> Mask:
    """The new rows of which the table holds an equal one, beyond those that are known to have been sent."""
    if not may_read(connection, table):
        raise LabelwrightError(
            _("Nothing was added: “%s” may hold some of these rows, and the connection may not read it.")
            % table
        )
    names = sql.SQL(", ").join(sql.Identifier(column.name) for column in filled.values())
    connection.execute(
        sql.SQL(
            "CREATE TEMPORARY TABLE labelwright_rows ON COMMIT DROP AS "
            "SELECT 0::bigint AS labelwright_place, {} FROM {} WITH NO DATA"
        ).format(names, table.identifier)
    )
    with connection.cursor().copy("COPY pg_temp.labelwright_rows FROM STDIN") as copy:
        # Those that were sent come first, and so account for the table's equal rows first.
        for wanted, shift in ((sent, -len(new)), (new, 0)):
            for rows, batch in _batches(prepared, wanted):
                for place, row in zip(rows, _as_rows(batch, filled), strict=True):
                    copy.write_row([place + shift, *row])
    query = sql.SQL("""
        SELECT place FROM (
            SELECT labelwright_place AS place, md5(ROW({0})::text) AS digest,
                   row_number() OVER (PARTITION BY md5(ROW({0})::text) ORDER BY labelwright_place) AS turn
            FROM pg_temp.labelwright_rows
        ) ours JOIN (SELECT md5(ROW({0})::text) AS digest, count(*) FROM {1} GROUP BY 1) theirs USING (digest)
        WHERE place >= 0 AND turn <= count
    """).format(sql.SQL(", ").join(map(_comparable, filled.values())), table.identifier)
    held = np.zeros(len(new), np.bool_)
    held[np.fromiter((place for (place,) in connection.execute(query)), np.int64)] = True
    return held


def _comparable(column: RemoteColumn) -> sql.Composable:
    """As text, 1.5 and 1.50 would differ."""
    name = sql.Identifier(column.name)
    is_number = column.base_type == "numeric" and not column.is_array
    return sql.SQL("trim_scale({})").format(name) if is_number else name


def _copy(
    connection: psycopg.Connection,
    table: RemoteTable,
    prepared: StrictTable,
    new: Mask,
    filled: _Matches,
    progress: Progress,
) -> None:
    places = {column.name: at for at, column in filled.items()}
    sequences = [each for each in sequences_of(connection, table) if each.column in places]
    names = sql.SQL(", ").join(sql.Identifier(column.name) for column in filled.values())
    with connection.cursor().copy(sql.SQL("COPY {} ({}) FROM STDIN").format(table.identifier, names)) as copy:
        for rows, batch in _batches(prepared, new):
            progress(_("Copying to PostgreSQL"), rows[0], prepared.row_count)
            for row in _as_rows(batch, filled):
                copy.write_row(row)
            for sequence in sequences:
                sequence.note(batch[places[sequence.column]])
    for sequence in sequences:
        sequence.move_on(connection)


def _as_rows(batch: list[Cells], filled: _Matches) -> Iterator[tuple[object, ...]]:
    columns = (
        [_elements(cell) or None for cell in batch[at]] if column.is_array else batch[at]
        for at, column in filled.items()
    )
    return zip(*columns, strict=True)


def _elements(cell: str | None) -> list[str]:
    return cell.split(LIST_SEPARATOR) if cell else []


def _skipped(new: Mask, changed: Mask) -> list[str]:
    told = []
    if count := int((~new & ~changed).sum()):
        text = ngettext(
            "The table has had %s of these rows already, so it was not sent.",
            "The table has had %s of these rows already, so they were not sent.",
            count,
        )
        told.append(text % grouped(count))
    if count := int(changed.sum()):
        text = ngettext(
            "%(count)s row was sent earlier with other values, which the table keeps: row %(rows)s.",
            "%(count)s rows were sent earlier with other values, which the table keeps: rows %(rows)s.",
            count,
        )
        rows = ", ".join(str(place + 1) for place in np.flatnonzero(changed)[:20]) + (
            "…" if count > 20 else ""
        )
        told.append(text % {"count": grouped(count), "rows": rows})
    return told
