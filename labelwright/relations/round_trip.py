"""Has PostgreSQL show what a column would make of each value, since it rounds and cuts without a word."""

import json
import re
from collections.abc import Callable, Sequence
from datetime import datetime, time
from decimal import Decimal
from uuid import UUID

import psycopg
from django.utils.translation import gettext as _
from psycopg import sql

from labelwright.relations.remote_tables import RemoteColumn

# With a zero in front it is a code, such as the postcode 00501, which a number cannot keep.
_NUMBER = re.compile(r"[-+]?(?!0[0-9])(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_BELOW_A_MICROSECOND = re.compile(r"[.,][0-9]{6}0*[1-9]")
_BOOLEANS = {"t": {"true", "t", "yes", "y", "1"}, "f": {"false", "f", "no", "n", "0"}}
_SHOWN = 60


def first_change(
    connection: psycopg.Connection, column: RemoteColumn, texts: Sequence[str]
) -> tuple[str, str] | None:
    """The first text that the column, or an element of it, would not keep, and why."""
    if column.element_type in {"text", "character varying"} or not texts:
        return None
    amount = "cell::{0}::money::numeric" if column.base_type == "money" else "NULL::numeric"
    query = sql.SQL(f"SELECT concat(cell::{{0}}), {amount} FROM unnest({{1}}::text[]) cell").format(
        sql.SQL(column.element_type), list(texts)
    )
    try:
        with connection.transaction():
            stored = connection.execute(query).fetchall()
    except (psycopg.DataError, psycopg.IntegrityError) as error:
        if len(texts) == 1:
            reason = (error.diag.message_primary or "")[:200].rstrip(".")
            return texts[0], _("PostgreSQL refuses it: %s.") % reason
        # The error does not say which of them it was.
        half = len(texts) // 2
        return first_change(connection, column, texts[:half]) or first_change(
            connection, column, texts[half:]
        )
    for text, (shown, number) in zip(texts, stored, strict=True):
        if text != shown and not _means_the_same(column.base_type, text, shown if number is None else number):
            words = {"type": column.element_type, "value": shown[:_SHOWN]}
            return text, _("As %(type)s it would become “%(value)s”.") % words
    return None


def _means_the_same(base_type: str, text: str, stored: str | Decimal) -> bool:
    """False where that cannot be told for sure, as of the date 01/02/2024."""
    try:
        return base_type in _COMPARISONS and _COMPARISONS[base_type](text, str(stored))
    except ValueError:
        return False


def _same_number(text: str, stored: str) -> bool:
    return bool(_NUMBER.fullmatch(text.strip())) and Decimal(text) == Decimal(stored)


def _same_moment(text: str, stored: str) -> bool:
    given, kept = datetime.fromisoformat(text.strip()), datetime.fromisoformat(stored)
    # A time with no zone is the database's local time.
    same = given == (kept if given.tzinfo else kept.replace(tzinfo=None))
    return same and not _BELOW_A_MICROSECOND.search(text)


def _same_time(text: str, stored: str) -> bool:
    same = time.fromisoformat(text.strip()) == time.fromisoformat(stored)
    return same and not _BELOW_A_MICROSECOND.search(text)


def _json(text: str) -> object:
    """An object keeps a repeated key, of which jsonb drops all but the last."""
    return json.loads(text, parse_float=Decimal, object_pairs_hook=lambda pairs: (len(pairs), dict(pairs)))


_COMPARISONS: dict[str, Callable[[str, str], bool]] = {
    **dict.fromkeys(["smallint", "integer", "bigint", "numeric"], _same_number),
    **dict.fromkeys(["real", "double precision", "money"], _same_number),
    **dict.fromkeys(["date", "timestamp without time zone", "timestamp with time zone"], _same_moment),
    **dict.fromkeys(["time without time zone", "time with time zone"], _same_time),
    "boolean": lambda text, stored: text.strip().lower() in _BOOLEANS[stored],
    "character": lambda text, stored: text == stored.rstrip(" "),
    "jsonb": lambda text, stored: _json(text) == _json(stored),
    "uuid": lambda text, stored: UUID(text) == UUID(stored),
}
