"""One version of a relation's stored rows, ready for SQL."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.jobs import queue
from labelwright.jobs.models import Job, State
from labelwright.progress import Progress, silent
from labelwright.relations.columns import all_columns
from labelwright.relations.models import REFRESH_JOB, StoredPart, StoredTable
from labelwright.relations.parts import cache, duck, fields, refreshing
from labelwright.relations.parts.planning import Plan, entries
from labelwright.relations.relation import FLAGS, Column, Relation, Saving
from labelwright.values.flags import Cause
from labelwright.values.rules import Rules
from labelwright.values.types import TEXTUAL, ColumnType

# About two seconds' work, which a page does itself.
_MOST_CELLS_AT_ONCE = 120_000
_TRIES = 20


class Table:
    def __init__(self, relation: Relation, stored: StoredTable, *, is_current: bool = True) -> None:
        self.relation, self.is_current = relation, is_current
        self._entries = entries(stored)
        self.files = cache.paths(stored, [entry.sha256 for entry in self._entries])
        self._types = {column_id: kind for column_id, (_version, kind) in stored.columns.items()}

    @cached_property
    def columns(self) -> list[Column]:
        """With `flags`. While new parts are being made, only those that the old ones have, as they were."""
        return self._as_stored(all_columns(self.relation))

    @cached_property
    def flaggable(self) -> list[Column]:
        return [column for column in self.columns if column.own and not column.raw_of]

    @property
    def editable(self) -> list[Column]:
        return [] if self.relation.is_derived else self.flaggable

    @cached_property
    def keys(self) -> list[Column]:
        return [column for column in self._as_stored(self.relation.stored_columns()) if column.rules.key]

    @cached_property
    def searched(self) -> list[Column]:
        return [column for column in self._as_stored(self.relation.stored_columns()) if column.searched]

    def source(self, row: int | None = None, parts: Sequence[int] = ()) -> str:
        """For FROM: every part, or only those that may hold this row, or those at these places."""
        if row is not None:
            parts = [at for at, entry in enumerate(self._entries) if entry.first <= row <= entry.last] or [0]
        scan = duck.scan([self.files[at] for at in parts] or self.files)
        if not self._repeated:
            return scan
        repeated = f"CASE WHEN id IN (SELECT id FROM repeated) THEN '{Cause.SAME_KEY.name} ' END"
        flags = (fields.name(column.id, "flag") for column in self.keys)
        replaced = ", ".join(f"coalesce({flag}, {repeated}) AS {flag}" for flag in flags)
        return f"(SELECT * REPLACE ({replaced}) FROM {scan})"

    @property
    def key(self) -> str:
        """As SQL. Null unless the row has all of its key."""
        return " || chr(31) || ".join(map(_as_key, self.keys)) or "NULL"

    @property
    def tables(self) -> dict[str, Any]:
        """What `source` reads besides the parts."""
        return {"repeated": self._repeated} if self._repeated else {}

    def run(self, sql: str, values: Sequence[Any] = (), tables: Mapping[str, Any] | None = None) -> list[Any]:
        return duck.run(sql, values, self.tables | dict(tables or {}))

    @cached_property
    def _repeated(self) -> Any:
        return _repeated(duck.scan(self.files), self.key) if self.keys else None

    def _as_stored(self, columns: Sequence[Column]) -> list[Column]:
        kept = [each for each in columns if each.id == FLAGS or (each.raw_of or each.id) in self._types]
        return [
            column
            if self._types.get(column.id, column.type) == column.type
            else replace(column, rules=Rules(column.rules.name, self._types[column.id]))
            for column in kept
        ]


def current(relation: Relation, progress: Progress = silent, saving: Saving = transaction.atomic) -> Table:
    """It waits for the parts, however long they take."""
    for _try in range(_TRIES):
        try:
            relation.wait(progress, saving)
            plan = Plan(relation)
            if not plan.is_needless:
                refreshing.refresh(plan, progress, saving)
            return Table(relation, plan.table)
        except (refreshing.Overtaken, StoredPart.DoesNotExist):
            continue
    raise LabelwrightError(_("The table's rows changed while they were being read. Try again."))


def at_once(relation: Relation, user: User) -> tuple[Table | None, Job | None]:
    """If much has changed: the table as it was, if there is one, and the job that makes the new one."""
    try:
        if job := relation.awaited_job(user):
            stored = relation.project.stored_tables.filter(relation=relation.stored_as).first()
            return Table(relation, stored, is_current=False) if stored and stored.parts else None, job
        plan = Plan(relation)
        if plan.is_needless:
            return Table(relation, plan.table), None
        if plan.cost > _MOST_CELLS_AT_ONCE:
            old = Table(relation, plan.table, is_current=False) if plan.table.parts else None
            return old, needed_job(relation, user, REFRESH_JOB)
        refreshing.refresh(plan)
        return Table(relation, plan.table), None
    except (refreshing.Overtaken, StoredPart.DoesNotExist):
        return current(relation), None


def prepare(relation: Relation, user: User) -> None:
    """For a job that has changed many rows, so that nobody need wait for them later."""
    if Plan(relation).cost > _MOST_CELLS_AT_ONCE:
        queue.start(relation.project, user, REFRESH_JOB, relation.stored_as)


def needed_job(relation: Relation, user: User, kind: str) -> Job:
    """One that failed or was cancelled waits to be retried."""
    job = queue.latest(relation.project, kind, relation.stored_as)
    if job and job.state != State.DONE:
        return job
    return queue.start(relation.project, user, kind, relation.stored_as)


def _as_key(column: Column) -> str:
    """Sources differ in case, spacing and hyphens, as in an ISBN."""
    value = fields.name(column.id, "value")
    if column.type in TEXTUAL:
        return rf"regexp_replace(replace(lower({value}), 'ß', 'ss'), '[-\s\pZ]', '', 'g')"
    if column.type == ColumnType.NUMBER:
        return f"CASE WHEN contains({value}, '.') THEN rtrim(rtrim({value}, '0'), '.') ELSE {value} END"
    return value


@lru_cache(maxsize=8)
def _repeated(scan: str, key: str) -> Any:
    """The rows whose key an earlier row has, if there are any. An approved row comes before a model's."""
    keyed = f"SELECT id, reviewed, part, place, md5_number({key}) AS key FROM {scan} WHERE in_table"
    shared = "SELECT key FROM keyed WHERE key IS NOT NULL GROUP BY key HAVING count(*) > 1"
    later = "row_number() OVER (PARTITION BY key ORDER BY reviewed DESC, part, place) > 1"
    found = duck.run(f"WITH keyed AS ({keyed}) SELECT id FROM keyed WHERE key IN ({shared}) QUALIFY {later}")
    return duck.arrow({"id": ("int64", [row for (row,) in found])}) if found else None
