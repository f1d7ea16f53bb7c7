"""Works out which parts are out of date, and how little of each must be made again."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

from labelwright.relations.models import StoredTable
from labelwright.relations.relation import Column, Part, Relation

#: Raise it when the same rows would give other parts. A new release makes them anew too.
_FORMAT = 1
# In cells made. Copying a part costs about as much as making this many.
_COST_OF_COPYING = 5000
# With none at all, DuckDB would not know the columns.
_NO_ROWS = Part("", 0, None)


class Entry(NamedTuple):
    """One of `StoredTable.parts`."""

    key: str
    version: str
    sha256: str
    #: The lowest and the highest id in it.
    first: int
    last: int


@dataclass(frozen=True)
class Step:
    part: Part
    version: str
    #: The part that it starts from. With None, all is made anew.
    old: Entry | None = None
    #: The columns and the rows that are made again.
    columns: Sequence[Column] = ()
    ids: Sequence[int] = ()
    #: Nothing has changed.
    keeps_old: bool = False


class Plan:
    def __init__(self, relation: Relation, last_change: int | None = None) -> None:
        self.relation, self.columns = relation, relation.stored_columns()
        project, key = relation.project, relation.stored_as
        self.table, _made = StoredTable.objects.get_or_create(project=project, relation=key)
        # Before any row is read, so that a change that comes later stays listed.
        changes = project.changed_rows.filter(relation=key).order_by("pk")
        if last_change is not None:
            changes = changes.filter(pk__lte=last_change)
        self.changes: list[tuple[int, int, int]] = list(changes.values_list("pk", "first", "last"))
        self.versions = {column.id: [_version_of(column), column.rules.type] for column in self.columns}
        old = {entry.key: entry for entry in entries(self.table)}
        parts = [part for part in relation.parts() if part.size] or [_NO_ROWS]
        self.steps = [self._step(part, old.get(part.key)) for part in parts]

    @property
    def is_needless(self) -> bool:
        kept = [step.old for step in self.steps if step.keeps_old]
        return len(kept) == len(self.steps) and kept == entries(self.table) and not self.changes

    @property
    def cost(self) -> int:
        """In cells made."""
        return sum(self._cost(step) for step in self.steps if not step.keeps_old)

    def name_of(self, step: Step) -> str:
        """The same for another process that has the same step to take, so that only one need take it."""
        changes = [pk for pk, _first, _last in self.changes]
        return digest([self.table.revision, changes, self.versions, step.part.key, step.version])

    def _cost(self, step: Step) -> int:
        width = len(self.columns) + 1
        if step.old is None:
            return step.part.size * width
        return _COST_OF_COPYING + step.part.size * len(step.columns) + len(step.ids) * width

    def _step(self, part: Part, old: Entry | None) -> Step:
        own_version = digest([_FORMAT, _release(), part.size, part.version])
        if old is None or old.version != own_version:
            return Step(part, own_version)
        ids: set[int] = set()
        for _pk, first, last in self.changes:
            changed = range(max(first, old.first), min(last, old.last) + 1)
            if len(changed) + len(ids) > max(part.size // 4, 1):
                return Step(part, own_version)
            ids.update(changed)
        columns = [each for each in self.columns if self.table.columns.get(each.id) != self.versions[each.id]]
        keeps_old = not ids and self.table.columns == self.versions
        return Step(part, own_version, old, columns, sorted(ids), keeps_old)


def entries(table: StoredTable) -> list[Entry]:
    return [Entry(*entry) for entry in table.parts]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def _version_of(column: Column) -> str:
    rules = column.rules
    return digest([rules.type, rules.required, rules.constraints(), column.searched, column.version])


@cache
def _release() -> str:
    return version("labelwright")
