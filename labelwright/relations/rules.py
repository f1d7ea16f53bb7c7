"""A person changes the rules of a relation's columns: by hand, from a file, or by merging spellings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError, OutOfDate
from labelwright.projects import history
from labelwright.relations import catalogue, columns
from labelwright.relations.edits import refuse_if_derived, subject_of
from labelwright.relations.parts.planning import digest
from labelwright.relations.relation import Column, Relation
from labelwright.values.rules import Rules
from labelwright.values.types import TEXTUAL


def as_json(rules: Rules) -> dict[str, Any]:
    """Without its name, and without what an app adds to its rules."""
    return {each.name: getattr(rules, each.name) for each in fields(Rules)[1:]}


def as_stored(rules: Rules) -> dict[str, Any]:
    """Only what is set. `Rules(name, **stored)` gives them back."""
    marks = {name: True for name in ("required", "key") if getattr(rules, name)}
    return {"type": str(rules.type), **marks, **rules.constraints()}


def version_of(rules: Rules) -> str:
    return digest(as_json(rules))[:12]


def plain(column: Column) -> Rules:
    return Rules(column.name, **as_json(column.rules))


def set_rules(relation: Relation, user: User, column: Column, rules: Rules, version: str = "") -> None:
    """`version` is that of the rules that the person saw."""

    def change(current: Rules) -> Rules:
        if version and version != version_of(current) and as_json(current) != as_json(rules):
            raise OutOfDate(_("Nothing was saved, because these rules have changed since you opened them."))
        return rules

    _change(relation, user, {column.reference: change})


def merge(relation: Relation, user: User, column: Column, merges: Mapping[str, str]) -> None:
    """Each spelling stands for its value from now on, in later files too."""
    if not merges:
        raise LabelwrightError(_("Tick at least one spelling."))
    _change(relation, user, {column.reference: lambda current: _merged(current, merges)})


def load(relation: Relation, user: User, schema: Sequence[Rules]) -> list[str]:
    """Columns are matched by name, in any letter case. Returns the schema's names that match none."""
    own = {each.name.casefold(): each for each in relation.columns() if each.own and not each.raw_of}
    known = {own[rules.name.casefold()].reference: rules for rules in schema if rules.name.casefold() in own}
    if not known:
        message = _("The schema names none of the table's columns, which are %s.")
        raise LabelwrightError(message % ", ".join(column.name for column in own.values()))
    _change(relation, user, {reference: _keeping_spellings(rules) for reference, rules in known.items()})
    return [rules.name for rules in schema if rules.name.casefold() not in own]


@transaction.atomic
def _change(relation: Relation, user: User, changes: Mapping[str, Callable[[Rules], Rules]]) -> None:
    refuse_if_derived(relation)
    history.lock(relation.project)
    relation = catalogue.find_or_404(relation.project, relation.key)
    changed = {}
    for reference, change in changes.items():
        column = columns.find(relation, relation.columns(), reference)
        if not column.own or column.raw_of:
            raise LabelwrightError(_("“%s” is kept as it came, and has no rules.") % column.name)
        if as_json(rules := change(plain(column))) != as_json(column.rules):
            changed[column.id] = Rules(column.name, **as_json(rules))
    if changed:
        relation.set_rules(user, changed, subject_of(relation))


def _merged(rules: Rules, merges: Mapping[str, str]) -> Rules:
    if rules.type not in TEXTUAL:
        raise LabelwrightError(_("Only a column of text has spellings to merge."))
    spellings = dict(rules.spellings)
    for spelling, wanted in merges.items():
        # What was merged into a spelling follows it, unless this turns that merge round.
        value = wanted if spellings.get(wanted) == spelling else spellings.get(wanted, wanted)
        spellings = {each: value if own == spelling else own for each, own in spellings.items()}
        spellings = {each: own for each, own in (spellings | {spelling: value}).items() if each != own}
    allowed = [value for value in rules.allowed if value not in spellings]
    allowed += [
        value for value in dict.fromkeys(spellings.values()) if rules.allowed and value not in allowed
    ]
    return replace(rules, allowed=tuple(allowed), spellings=tuple(spellings.items()))


def _keeping_spellings(new: Rules) -> Callable[[Rules], Rules]:
    """A schema seldom knows of merges, so those that still fit stay."""

    def change(current: Rules) -> Rules:
        if not {current.type, new.type} <= TEXTUAL:
            return new
        kept = {
            spelling: value
            for spelling, value in current.spellings
            if not new.allowed or (value in new.allowed and spelling not in new.allowed)
        }
        return replace(new, spellings=tuple((kept | dict(new.spellings)).items()))

    return change
