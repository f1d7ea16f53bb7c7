"""Deletes many rows in short transactions, so that nobody waits long for SQLite's write lock."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any

from django.db import connection, models, transaction
from django.db.models import QuerySet, Value
from django.db.models.functions import Cast, Coalesce, Length

_ROWS_A_QUERY = 10_000
_ROWS_AT_ONCE = 200
_BYTES_AT_ONCE = 2_000_000
# In seconds: SQLite looks at least this often.
_LONGEST_PAUSE = 0.1


def delete(rows: QuerySet[Any], saving: Callable[[], AbstractContextManager[object]]) -> None:
    """`saving` opens each transaction, as `Run.saving` does."""
    for ids in _with_pauses(_batches(rows)):
        with saving():
            rows.model._base_manager.filter(pk__in=ids).only("pk").delete()


def delete_some(rows: QuerySet[Any], seconds: float) -> None:
    """For an idle worker, whose heartbeat waits meanwhile. What is left after that time stays."""
    deadline = time.monotonic() + seconds
    for ids in _with_pauses(_batches(rows)):
        with transaction.atomic():
            # Not by id alone: a restore may have brought back other rows with these ids.
            rows.filter(pk__in=ids).only("pk").delete()
        if time.monotonic() > deadline:
            return


def _with_pauses(batches: Iterator[list[Any]]) -> Iterator[list[Any]]:
    """A writer that waits for SQLite's lock looks only now and then, and would seldom find it free."""
    took = 0.0
    for ids in batches:
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            time.sleep(min(took, _LONGEST_PAUSE))
        started = time.monotonic()
        yield ids
        took = time.monotonic() - started


def _batches(rows: QuerySet[Any]) -> Iterator[list[Any]]:
    """Each must be deleted before the next is asked for."""
    sized = rows.order_by().values_list("pk", _size(rows.model))
    while found := list(sized[:_ROWS_A_QUERY]):
        ids: list[Any] = []
        total = 0
        for pk, size in found:
            if ids and (len(ids) == _ROWS_AT_ONCE or total + size > _BYTES_AT_ONCE):
                yield ids
                ids, total = [], 0
            ids.append(pk)
            total += size
        yield ids


def _size(model: type[models.Model]) -> Any:
    """Of a row's fields that can be of any length."""
    size: Any = Value(0)
    for field in model._meta.concrete_fields:
        if isinstance(field, models.BinaryField | models.TextField):
            size += Coalesce(Length(field.name), 0)
        elif isinstance(field, models.JSONField):
            size += Coalesce(Length(Cast(field.name, models.TextField())), 0)
    return size
