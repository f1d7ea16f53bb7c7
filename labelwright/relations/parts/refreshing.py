"""Brings a relation's parts up to date, and swaps the new ones in together."""

from django.db import transaction
from django.utils.translation import gettext as _

from labelwright.progress import Progress, silent
from labelwright.projects import deleting
from labelwright.relations.models import ChangedRows, StoredPart, StoredTable
from labelwright.relations.parts import cache, writing
from labelwright.relations.parts.planning import Entry, Plan, Step
from labelwright.relations.relation import Saving

_IDS_A_QUERY = 5000


class Overtaken(Exception):
    """Someone else has swapped parts in since the plan was made."""


def refresh(plan: Plan, progress: Progress = silent, saving: Saving = transaction.atomic) -> None:
    """Leaves `plan.table` as it now is. A job gives its own `progress` and `saving`."""
    made, done, total = [], 0, sum(step.part.size for step in plan.steps)
    for step in plan.steps:
        if step.old and step.keeps_old:
            made.append(step.old)
        else:
            progress(_("Making the rows"), done, total)
            made.append(take(plan, step, saving))
        done += step.part.size
    with saving():
        replaced = _swap(plan, made)
    deleting.delete(plan.table.files.filter(pk__in=replaced), saving)
    cache.prune(plan.table)


def take(plan: Plan, step: Step, saving: Saving) -> Entry:
    """Stores its part, unless another process has. Nobody reads it until the swap."""
    name = plan.name_of(step)
    if taken := plan.table.files.filter(step=name).values_list("entry", flat=True).first():
        return Entry(*taken)
    try:
        entry, content = writing.write(plan, step)
    except StoredPart.DoesNotExist as error:
        raise Overtaken from error
    with saving():
        _lock(plan)
        plan.table.files.create(step=name, entry=entry, sha256=entry.sha256, content=content)
    return entry


def _lock(plan: Plan) -> None:
    unchanged = StoredTable.objects.filter(pk=plan.table.pk, revision=plan.table.revision)
    if not unchanged.update(revision=plan.table.revision):
        raise Overtaken


def _swap(plan: Plan, made: list[Entry]) -> list[int]:
    """Returns the ids of the parts that nothing needs now. Any that a crash leaves go after the next swap."""
    _lock(plan)
    table = plan.table
    table.revision, table.columns, table.parts = table.revision + 1, plan.versions, [*map(list, made)]
    table.save()
    changes = [pk for pk, _first, _last in plan.changes]
    for start in range(0, len(changes), _IDS_A_QUERY):
        ChangedRows.objects.filter(pk__in=changes[start : start + _IDS_A_QUERY]).delete()
    return list(table.files.exclude(sha256__in=[entry.sha256 for entry in made]).values_list("pk", flat=True))
