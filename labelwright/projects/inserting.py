"""Writes rows in bulk with no model instance for each, which takes most of the time of `bulk_create`."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection, models
from pydantic_core import to_json


def insert(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]], *, replace: bool = False
) -> None:
    """No default is filled in, and a JSON field takes `as_json`. To `replace`, the first name is the key."""
    key, *others = columns = [connection.ops.quote_name(name) for name in names]
    table = connection.ops.quote_name(model._meta.db_table)
    sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
    if replace:
        updates = ", ".join(f"{each} = excluded.{each}" for each in others)
        sql += f" ON CONFLICT ({key}) DO UPDATE SET {updates}"
    if listed := list(rows):
        with connection.cursor() as cursor:
            cursor.executemany(sql, listed)


def as_json(value: Any) -> str:
    return to_json(value).decode()
