"""Changes that are no more than rows before and after, and so need no undo code of their own."""

from collections.abc import Callable
from typing import Any

from django.db.models import Model

from labelwright.projects.models import HistoryEntry

Fields = dict[str, Any]


def write(model: type[Model], where: Fields, fields: Fields | None) -> list[Fields]:
    """Makes or updates the one row that `where` finds, or with None deletes it. All values must be JSON.

    Returns what goes under "rows" in the entry's payload: nothing if the row was so already.
    """
    found = model._base_manager.filter(**where)
    names = fields or [each.attname for each in model._meta.concrete_fields]
    before = found.values(*names).first()
    if before == fields:
        return []
    _store(model, where, fields)
    return [{"where": where, "before": before, "after": fields}]


def put_back(model: type[Model]) -> Callable[[HistoryEntry], None]:
    """A kind's `undo`."""

    def undo(entry: HistoryEntry) -> None:
        for row in reversed(entry.payload["rows"]):
            _store(model, row["where"], row["before"])

    return undo


def _store(model: type[Model], where: Fields, fields: Fields | None) -> None:
    found = model._base_manager.filter(**where)
    if fields is None:
        found.delete()
    elif not found.update(**fields):
        model._base_manager.create(**where | fields)
