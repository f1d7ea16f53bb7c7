"""A person's decisions on columns. `version` is the column's, as the person saw it."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from labeling.engine.header_line import names_in
from labeling.models import LONGEST_NAME, Column, Decision, Suggestion, Table
from labeling.selectors.approved_names import may_see_suggestions
from labeling.selectors.tables import columns_of
from labeling.services import suggestions
from labelwright.errors import LabelwrightError, OutOfDate
from labelwright.imports.models import File
from labelwright.projects import history
from labelwright.projects.kinds import Kind, register
from labelwright.projects.models import HistoryEntry

# The fields of a Decision, or None for an undecided column.
_State = dict[str, Any] | None
_STATE = ("name", "ignored", "decided_by_id")


def name_column(column: Column, user: User, name: str, version: int | None = None) -> None:
    _decide(column, user, NAME, _decided(user, name), version)


def ignore_column(column: Column, user: User, version: int | None = None) -> None:
    _decide(column, user, IGNORE, _decided(user, ""), version)


def reopen_column(column: Column, user: User, version: int | None = None) -> None:
    _decide(column, user, REOPEN, None, version)


@transaction.atomic
def approve_confident(table: Table, user: User, shown: Mapping[int, str] | None = None) -> int:
    """Returns how many columns that was.

    `shown` has the names that a page showed as confident, by column id. They may have changed since.
    """
    if not table.present_file:
        return 0
    _lock(table)
    # A run that saves names from another project takes this lock too.
    table.touch()
    if not may_see_suggestions(table, user):
        return 0
    undecided = Suggestion.objects.filter(column__in=columns_of(table), column__decision=None)
    if shown is None:
        shown = dict(undecided.filter(confident=True).values_list("column", "label"))
    changes = [
        {"column": column, "before": None, "after": _decided(user, shown[column][:LONGEST_NAME])}
        for column in undecided.values_list("column", flat=True)
        if shown.get(column)
    ]
    if changes:
        _apply(table, user, APPROVE_CONFIDENT, {"count": len(changes)}, changes)
    return len(changes)


@transaction.atomic
def name_from_header(table: Table, user: User, line: str, version: int | None = None) -> int:
    """Returns how many names changed. An ignored column stays so. `version` is the newest of the columns'."""
    file, columns = _lock(table), list(columns_of(table).only("table"))
    states = Decision.objects.filter(column__table=table).values("column", *_STATE)
    decided: dict[int, _State] = {each["column"]: {name: each[name] for name in _STATE} for each in states}
    changes = []
    for column, name in zip(columns, names_in(line, len(columns)), strict=True):
        if len(name) > LONGEST_NAME:
            raise LabelwrightError(_("A name may have at most %d characters.") % LONGEST_NAME)
        before = decided.get(column.pk)
        if name and not (before and before["name"] in ("", name)):
            changes.append({"column": column.pk, "before": before, "after": _decided(user, name)})
    if changes:
        _require_version(table, version, [file.thing, *(column.thing for column in columns)])
        _apply(table, user, PASTE_HEADER, {"count": len(changes)}, changes)
    return len(changes)


@transaction.atomic
def _decide(column: Column, user: User, kind: Kind, after: _State, version: int | None) -> None:
    table = column.table
    file = _lock(table)
    before = Decision.objects.filter(column=column).values(*_STATE).first()
    # A second click asks for what is so already, and is not out of date.
    if (before and before["name"]) == (after and after["name"]):
        return
    _require_version(table, version, [column.thing, file.thing])
    values = {"number": (column.position or 0) + 1, "name": after["name"] if after else ""}
    _apply(table, user, kind, values, [{"column": column.pk, "before": before, "after": after}])


def _require_version(table: Table, seen: int | None, things: list[str]) -> None:
    versions = history.versions(table.project, things)
    history.require_version(table.project, seen, max(versions, key=versions.__getitem__))


def _lock(table: Table) -> File:
    """Refuses if the table has gone or been read again while the request waited."""
    history.lock(table.project)
    seen = table.present_file
    if seen is None or Table.objects.get(pk=table.pk).present_file != seen:
        raise OutOfDate(_("“%s” has been removed or read again since.") % table)
    return seen


def _apply(
    table: Table, user: User, kind: Kind, values: dict[str, Any], changes: list[dict[str, Any]]
) -> None:
    _write_all(table, changes, "after")
    history.record(
        table.project,
        user,
        kind,
        values | {"table": table.name},
        {"table": table.pk, "changes": changes},
        table.key,
        changed=[Column(pk=change["column"]).thing for change in changes],
    )


def _put_back(entry: HistoryEntry) -> None:
    _write_all(Table.objects.get(pk=entry.payload["table"]), entry.payload["changes"], "before")


def _write_all(table: Table, changes: list[dict[str, Any]], side: str) -> None:
    table.touch()
    for change in changes:
        _write(change["column"], change[side])
    suggestions.rank_again(table, [change["column"] for change in changes])


def _decided(user: User, name: str) -> _State:
    return {"name": name, "ignored": not name, "decided_by_id": user.pk}


def _write(column_id: int, state: _State) -> None:
    if state is None:
        Decision.objects.filter(column=column_id).delete()
    else:
        Decision.objects.update_or_create(column_id=column_id, defaults=state)


def _approved_words(values: dict[str, Any]) -> str:
    words = ngettext(
        "%(table)s: Approved %(count)d confident name",
        "%(table)s: Approved %(count)d confident names",
        values["count"],
    )
    return words % values


def _pasted_words(values: dict[str, Any]) -> str:
    words = ngettext(
        "%(table)s: Named %(count)d column from a pasted header",
        "%(table)s: Named %(count)d columns from a pasted header",
        values["count"],
    )
    return words % values


def _kind(key: str, words: Any) -> Kind:
    return register(Kind(key, gettext_lazy("Names of columns"), words, _put_back))


NAME = _kind("labeling.decide", gettext_lazy("%(table)s: Named column %(number)d “%(name)s”"))
IGNORE = _kind("labeling.ignore", gettext_lazy("%(table)s: Ignored column %(number)d"))
REOPEN = _kind("labeling.reopen", gettext_lazy("%(table)s: Reopened column %(number)d"))
APPROVE_CONFIDENT = _kind("labeling.approve_confident", _approved_words)
PASTE_HEADER = _kind("labeling.paste_header", _pasted_words)
