"""A person's decisions on columns, each with the history entry that undoes it."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from labeling.models import LONGEST_NAME, Column, Decision, Suggestion, Table
from labeling.selectors import approved_names
from labelwright.projects import history
from labelwright.projects.models import HistoryEntry

# The fields of a Decision, or None for an undecided column.
_State = dict[str, Any] | None


def name_column(column: Column, user: User, name: str) -> None:
    summary = _("Named column %(number)d “%(name)s”") % {"number": column.position + 1, "name": name}
    _change(column.table, user, {column.pk: _decided(user, name)}, summary)


def ignore_column(column: Column, user: User) -> None:
    _change(
        column.table, user, {column.pk: _decided(user, "")}, _("Ignored column %d") % (column.position + 1)
    )


def reopen_column(column: Column, user: User) -> None:
    _change(column.table, user, {column.pk: None}, _("Reopened column %d") % (column.position + 1))


@transaction.atomic
def approve_confident(table: Table, user: User) -> int:
    """Returns how many columns that was."""
    table.touch()
    if not approved_names.may_see_suggestions(table, user):
        return 0
    confident = Suggestion.objects.filter(column__table=table, column__decision=None, confident=True)
    states = {
        column: _decided(user, label[:LONGEST_NAME])
        for column, label in confident.exclude(label="").values_list("column", "label")
    }
    summary = ngettext("Approved %d confident name", "Approved %d confident names", len(states))
    _change(table, user, states, summary % len(states))
    return len(states)


def undo(entry: HistoryEntry) -> None:
    Table.objects.get(pk=entry.payload["table"]).touch()
    changes = entry.payload["changes"]
    current = _states([change["column"] for change in changes])
    for change in changes:
        if not _same(current[change["column"]], change["after"]):
            raise history.CannotUndo(
                _("That column has been changed again since. Undo the later change first.")
            )
        _write(change["column"], change["before"])


@transaction.atomic
def _change(table: Table, user: User, wanted: dict[int, _State], summary: str) -> None:
    table.touch()
    current = _states(list(wanted))
    changes = []
    for column, state in wanted.items():
        if not _same(current[column], state):
            _write(column, state)
            changes.append({"column": column, "before": current[column], "after": state})
    if changes:
        payload = {"table": table.pk, "changes": changes}
        history.record(table.project, user, "labeling.decide", f"{table.name}: {summary}", payload, table.key)


def _decided(user: User, name: str) -> _State:
    return {"name": name, "ignored": not name, "decided_by_id": user.pk}


def _same(one: _State, other: _State) -> bool:
    return (one and one["name"]) == (other and other["name"])


def _states(column_ids: list[int]) -> dict[int, _State]:
    states: dict[int, _State] = dict.fromkeys(column_ids)
    for decision in Decision.objects.filter(column__in=column_ids):
        fields = ("name", "ignored", "decided_by_id")
        states[decision.column_id] = {name: getattr(decision, name) for name in fields}
    return states


def _write(column_id: int, state: _State) -> None:
    if state is None:
        Decision.objects.filter(column=column_id).delete()
    else:
        Decision.objects.update_or_create(column_id=column_id, defaults=state)
