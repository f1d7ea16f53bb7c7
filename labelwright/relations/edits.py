"""A person puts a value in a cell, or takes their edit back."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.formats import get_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from labelwright.errors import LabelwrightError, OutOfDate
from labelwright.projects import history
from labelwright.projects.kinds import Kind, register
from labelwright.projects.models import HistoryEntry, Project
from labelwright.relations import changes
from labelwright.relations.cells import SAME_REASON, StoredCell, get_cell
from labelwright.relations.models import Edit
from labelwright.relations.relation import Column, Relation
from labelwright.relations.table import at_once
from labelwright.values.flags import Cause
from labelwright.values.formats import Format
from labelwright.values.quantities import read_quantity
from labelwright.values.reader import Reader
from labelwright.values.types import QUANTITIES, TEXTUAL, as_text
from labelwright.values.units import unit_named

LONGEST = 10_000
_ROWS_A_QUERY = 2000
_FIELDS = ("row", "value", "unit", "raw", "user_id")


def subject_of(relation: Relation) -> str:
    """Of the history entries that the table page's undo key takes back."""
    return f"relation/{relation.stored_as}"


@transaction.atomic
def edit(
    relation: Relation,
    user: User,
    row: int,
    column: Column,
    text: str,
    *,
    plain: bool = False,
    alike: str = "",
    version: str = "",
) -> int:
    """Returns how many cells it changed. `plain` says that a point is the decimal mark in any language."""
    found = locked_cell(relation, user, row, column)
    value, unit = _read(column, text, plain or text == found.text)
    if value == found.text and not found.cell.flag:  # Also when it is sent twice.
        return 0
    _require(found, version)
    if alike == SAME_REASON and value:
        raise LabelwrightError(_("Cells with different texts can only be emptied together."))
    if found.cell.flag and found.cell.flag.cause is Cause.SAME_KEY and value == found.text:
        raise LabelwrightError(_("Another row has this key too. Change one of them, or the column's rules."))
    cells = found.alike(alike) if alike and found.cell.flag else [(row, found.cell.raw)]
    edits = [
        {"row": each, "value": value, "unit": unit, "raw": raw, "user_id": user.pk} for each, raw in cells
    ]
    _change(found, user, [each for each, _raw in cells], edits, {"value": value[:100]})
    return len(cells)


@transaction.atomic
def take_first_candidates(
    relation: Relation, user: User, row: int, column: Column, *, version: str = ""
) -> int:
    """In all cells that are flagged for this one's reason. One that has no candidate stays flagged."""
    found = locked_cell(relation, user, row, column)
    if not found.cell.flag:  # Also when it is sent twice.
        return 0
    _require(found, version)
    cells = found.first_candidates() if found.is_ranked else []
    read: dict[str, tuple[str, str]] = {}
    for text in {text for _row, _raw, text in cells}:
        with suppress(LabelwrightError):
            read[text] = _read(column, text, plain=True)
    edits: list[dict[str, Any]] = [
        {"row": each, "value": read[text][0], "unit": read[text][1], "raw": raw, "user_id": user.pk}
        for each, raw, text in cells
        if text in read
    ]
    if not edits:
        raise LabelwrightError(_("None of these cells has a candidate to take."))
    _change(found, user, [each["row"] for each in edits], edits, {"candidates": "first"})
    return len(edits)


@transaction.atomic
def take_back(relation: Relation, user: User, row: int, column: Column, *, version: str = "") -> None:
    """The cell is again what its tags or its mapping give."""
    found = locked_cell(relation, user, row, column)
    if found.edited:
        _require(found, version)
        _change(found, user, [row], [], {})


def locked_cell(relation: Relation, user: User, row: int, column: Column) -> StoredCell:
    """As it is now, and stays until the transaction ends."""
    refuse_if_derived(relation)
    if not column.own or column.raw_of:
        raise LabelwrightError(_("“%s” is kept as it came, and cannot be edited.") % column.name)
    history.lock(relation.project)
    table, _job = at_once(relation, user)
    if table is None or not table.is_current:
        raise OutOfDate(_("Nothing was saved, because the table is being made again. Save once it is ready."))
    return get_cell(table, row, column)


def refuse_if_derived(relation: Relation) -> None:
    if relation.is_derived:
        raise LabelwrightError(_("“%s” is made from another table. Make the change there.") % relation.name)


def _require(found: StoredCell, version: str) -> None:
    if version and version != found.version:
        text = _("Nothing was saved, because the cell has changed since you opened it. It now holds “%s”.")
        raise OutOfDate(text % found.text[:100])


def _read(column: Column, text: str, plain: bool) -> tuple[str, str]:
    """The value to store, and its unit."""
    if len(text) > LONGEST:
        raise LabelwrightError(_("A value can have at most %d characters.") % LONGEST)
    # The page writes 1.500 for one and a half, which a Portuguese typist may not mean.
    decimal = "." if plain or get_format("DECIMAL_SEPARATOR") == "." else "," if "," in text else ""
    named = column.rules.unit or column.usual_unit.partition(" per ")[0]
    unit = unit_named(named) if column.type in QUANTITIES else ""
    cell = Reader(column.rules, Format(decimal, unit="" if column.rules.unit else unit)).read(text)
    if cell.flag:
        raise LabelwrightError(f"{column.name}: {cell.problem}.")
    if cell.value is None and column.rules.required:
        raise LabelwrightError(_("“%s” is required, so it cannot be empty.") % column.name)
    if column.type in TEXTUAL:
        return text.strip() if cell.value else "", ""
    if column.type in QUANTITIES and not unit and (quantity := read_quantity(text)):
        unit = quantity.unit
    return as_text(cell.value), unit


def _change(
    found: StoredCell, user: User, rows: list[int], edits: list[dict[str, Any]], values: dict[str, str]
) -> None:
    relation, column = found.table.relation, found.column
    before = _replace(relation.project, relation.stored_as, column.id, rows, edits)
    history.record(
        relation.project,
        user,
        EDIT,
        {"column": column.name, "count": len(rows), **values},
        {"relation": relation.stored_as, "column": column.id, "rows": rows, "before": before},
        subject_of(relation),
        changed=[f"cell/{relation.stored_as}/{column.id}/{row}" for row in rows],
    )


def _replace(
    project: Project, relation: str, column: str, rows: Sequence[int], edits: list[dict[str, Any]]
) -> list[Any]:
    """Returns the edits that those rows had."""
    before: list[Any] = []
    for start in range(0, len(rows), _ROWS_A_QUERY):
        old = project.edits.filter(
            relation=relation, column=column, row__in=rows[start : start + _ROWS_A_QUERY]
        )
        before += old.values(*_FIELDS)
        old.delete()
    made = (Edit(project=project, relation=relation, column=column, **each) for each in edits)
    Edit.objects.bulk_create(made, _ROWS_A_QUERY)
    changes.mark(project, relation, rows)
    return before


def _undo(entry: HistoryEntry) -> None:
    payload = entry.payload
    _replace(entry.project, payload["relation"], payload["column"], payload["rows"], payload["before"])


def _words(values: dict[str, Any]) -> str:
    count = values["count"]
    if "candidates" in values:
        text = ngettext(
            "Took the first candidate in %(count)s cell of “%(column)s”",
            "Took the first candidate in %(count)s cells of “%(column)s”",
            count,
        )
        return text % values
    if "value" not in values:
        return _("Took back an edit in “%(column)s”") % values
    if not values["value"]:
        return (
            ngettext(
                "Emptied %(count)s cell of “%(column)s”", "Emptied %(count)s cells of “%(column)s”", count
            )
            % values
        )
    text = ngettext(
        "Put “%(value)s” in %(count)s cell of “%(column)s”",
        "Put “%(value)s” in %(count)s cells of “%(column)s”",
        count,
    )
    return text % values


EDIT = register(Kind("relations.edit", gettext_lazy("Cells"), _words, _undo))
