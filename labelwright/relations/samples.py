"""A person checks cells that are drawn at random, which tells how right each column is.

Each row has a fixed place in one random order. A column's sample is its filled, unflagged cells in that
order, up to the first with no verdict. So nobody can pick or skip a cell, and later rows get their share.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labelwright.errors import OutOfDate
from labelwright.projects import history, rows
from labelwright.projects.kinds import Kind, register
from labelwright.relations import edits
from labelwright.relations.models import Verdict
from labelwright.relations.parts import fields
from labelwright.relations.query import Query
from labelwright.relations.relation import Column, Relation
from labelwright.relations.selection import Selection
from labelwright.relations.table import Table

_Z_FOR_95_PERCENT = 1.96


@dataclass(frozen=True)
class Sample:
    column: Column
    checked: int
    right: int
    #: The row to check next. None once every cell has been checked.
    next_row: int | None

    @property
    def share(self) -> float | None:
        return self.right / self.checked if self.checked else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        if not self.checked:
            return 0, 1
        z, count, share = _Z_FOR_95_PERCENT, self.checked, self.right / self.checked
        centre = share + z**2 / (2 * count)
        half = z * math.sqrt(share * (1 - share) / count + z**2 / (4 * count**2))
        return max((centre - half) / (1 + z**2 / count), 0), min((centre + half) / (1 + z**2 / count), 1)


def samples_of(table: Table, columns: Sequence[Column]) -> list[Sample]:
    verdicts: dict[str, dict[int, Verdict]] = defaultdict(dict)
    for verdict in table.relation.project.verdicts.filter(relation=table.relation.stored_as):
        verdicts[verdict.column][verdict.row] = verdict
    return [_sample(table, column, verdicts[column.id]) for column in columns]


def _sample(table: Table, column: Column, verdicts: dict[int, Verdict]) -> Sample:
    relation = table.relation
    value, flag, edited = (fields.name(column.id, field) for field in ("value", "flag", "edited"))
    # A wrong cell still counts once it is mended, as it stands for others that nobody has seen.
    wrong = ", ".join(str(row) for row, verdict in verdicts.items() if not verdict.right) or "NULL"
    drawn = f"({value} IS NOT NULL AND {flag} IS NULL) OR ({edited} AND id IN ({wrong}))"
    query = Query(table, Selection(0 if relation.shows_model_rows else None))
    sql = f"SELECT id, {value}, {edited} FROM {query.rows} WHERE {drawn} ORDER BY draw LIMIT ?"
    checked = right = 0
    for row, text, is_edited in query.remembered(sql, len(verdicts) + 1):
        verdict = verdicts.get(row)
        if verdict is None or not (verdict.value == text or (is_edited and not verdict.right)):
            return Sample(column, checked, right, row)
        checked, right = checked + 1, right + verdict.right
    return Sample(column, checked, right, None)


@transaction.atomic
def judge(
    relation: Relation, user: User, row: int, column: Column, *, right: bool, version: str = ""
) -> None:
    """Only of the cell that is next in the column's sample."""
    found = edits.locked_cell(relation, user, row, column)
    where = {
        "project_id": relation.project.pk,
        "relation": relation.stored_as,
        "row": row,
        "column": column.id,
    }
    if samples_of(found.table, [column])[0].next_row != row or version not in ("", found.version):
        if Verdict.objects.filter(**where, right=right, user=user).exists():  # It was sent twice.
            return
        raise OutOfDate(_("Nothing was saved, because this is no longer the cell to check."))
    written = rows.write(Verdict, where, {"value": found.text, "right": right, "user_id": user.pk})
    history.record(
        relation.project,
        user,
        CHECK,
        {"column": column.name, "value": found.text[:100], "right": right},
        {"rows": written},
        edits.subject_of(relation),
        changed=[f"verdict/{relation.stored_as}/{column.id}/{row}"],
    )


def _words(values: dict[str, Any]) -> str:
    if values["right"]:
        return _("Checked “%(value)s” in “%(column)s”: right") % values
    return _("Checked “%(value)s” in “%(column)s”: wrong") % values


CHECK = register(Kind("relations.check", gettext_lazy("Cells"), _words, rows.put_back(Verdict)))
