"""A person sets how a relation is linked, or decides on its rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labelwright.errors import LabelwrightError
from labelwright.jobs import queue
from labelwright.jobs.models import Job
from labelwright.linking.models import JOB_KIND, Decision, Linking
from labelwright.projects import history, rows
from labelwright.projects.kinds import Kind, register
from labelwright.relations.relation import Relation


@transaction.atomic
def set_up(base: Relation, user: User, settings: dict[str, Any], version: int | None = None) -> Linking:
    """`settings` are a Linking's fields."""
    project, where = base.project, {"project_id": base.project.pk, "relation": base.key}
    history.lock(project)
    known, thing = Linking.objects.filter(**where).first(), Linking(**where).thing
    if written := rows.write(Linking, where, settings):
        history.require_version(project, version, thing)
        values, made = {"name": base.name, "is_new": not known}, [] if known else [thing]
        history.record(project, user, SET_UP, values, {"rows": written}, made=made, changed=[thing])
    return Linking.objects.get(**where)


def start(base: Relation, user: User) -> Job:
    return queue.start(base.project, user, JOB_KIND, base.key)


@transaction.atomic
def decide(
    linking: Linking, user: User, row: int, others: Sequence[int], same: bool | None, names: Sequence[str]
) -> None:
    """That a row and each other are one item, or two. None takes that back. `names` are for History."""
    history.lock(linking.project)
    if not Linking.objects.filter(pk=linking.pk).exists():
        raise LabelwrightError(_("This table is not linked. Set that up first."))
    if row in others:
        raise LabelwrightError(_("Choose two different rows."))
    pairs, before = [(min(row, other), max(row, other)) for other in others], linking.decided()
    pairs = [pair for pair in pairs if before.get(pair) != same]
    if same is not None and _contradictions(before | dict.fromkeys(pairs, same)) - _contradictions(before):
        raise LabelwrightError(
            _("That contradicts earlier decisions on these rows. Undo one of those first.")
        )
    written = []
    for first, second in pairs:
        where = {"linking_id": linking.pk, "row": first, "other": second}
        written += rows.write(Decision, where, None if same is None else {"same": same, "user_id": user.pk})
    if written:
        history.record(
            linking.project,
            user,
            DECIDE,
            {"one": names[0][:80], "other": names[-1][:80], "same": same},
            {"rows": written},
            linking.thing,
            changed=[f"{linking.thing}/{first}/{second}" for first, second in pairs],
            needs=[linking.thing],
        )


def _contradictions(decided: Mapping[tuple[int, int], bool]) -> set[tuple[int, int]]:
    """The pairs that are set apart, and are also one item by way of other decisions."""
    items: dict[int, set[int]] = defaultdict(set)
    for (row, other), same in decided.items():
        if same and other not in items[row]:
            item = items[row] | items[other] | {row, other}
            items.update(dict.fromkeys(item, item))
    return {(row, other) for (row, other), same in decided.items() if not same and other in items[row]}


def _set_up_in_words(values: dict[str, Any]) -> str:
    text = _("Linked the rows of “%(name)s”") if values["is_new"] else _("Changed how “%(name)s” is linked")
    return text % values


def _decision_in_words(values: dict[str, Any]) -> str:
    if values["same"] is None:
        return _("Took back the decision on %(one)s and %(other)s") % values
    text = (
        _("%(one)s and %(other)s are one item")
        if values["same"]
        else _("%(one)s and %(other)s are different items")
    )
    return text % values


_TITLE = gettext_lazy("Links")
SET_UP = register(Kind("linking.set_up", _TITLE, _set_up_in_words, rows.put_back(Linking)))
DECIDE = register(Kind("linking.decide", _TITLE, _decision_in_words, rows.put_back(Decision)))
