"""Adding, changing, merging and removing attributes. Each leaves the spans as they are."""

from collections import Counter
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from annotation.models import Attribute, Corpus
from annotation.selectors.schema import Schema
from annotation.services import jobs
from labelwright.errors import LabelwrightError
from labelwright.projects import history
from labelwright.projects.models import HistoryEntry

CHANGE = "annotation.attribute"
#: The digits, and the letters that are not the tagger's own commands.
KEYS = "1234567890qwertyuiopdghjklcvbn"
MOST = 200
_FIELDS = ("name", "type", "repeats", "constraints", "colour", "key", "guideline", "active", "merged_into_id")


@transaction.atomic
def add(corpus: Corpus, user: User, **fields: Any) -> Attribute:
    attribute = create(corpus, **fields)
    before = _snapshot(attribute) | {"active": False}
    _record(corpus, user, attribute, before, _("Added the attribute “%s”") % attribute.name)
    return attribute


def create(corpus: Corpus, name: str, **fields: Any) -> Attribute:
    """With the next free key and the least used colour, unless they are given. Call it in a transaction."""
    corpus.lock()
    others = Schema(corpus).attributes
    used = Counter(other.colour for other in others)
    given = {field: value for field, value in fields.items() if value}
    attribute = Attribute(corpus=corpus, name=name, **given)
    attribute.colour = attribute.colour or min(Attribute.Colour.values, key=lambda colour: used[colour])
    attribute.key = attribute.key or _free_key(name, others)
    _check(attribute, others)
    attribute.save()
    return attribute


@transaction.atomic
def edit(corpus: Corpus, user: User, attribute: Attribute, **fields: Any) -> None:
    _change(corpus, user, attribute, fields, _("Changed the attribute “%s”") % attribute.name)


@transaction.atomic
def merge(corpus: Corpus, user: User, attribute: Attribute, into: Attribute) -> None:
    summary = _("Merged “%(one)s” into “%(other)s”") % {"one": attribute.name, "other": into.name}
    _change(corpus, user, attribute, {"active": False, "merged_into_id": into.pk}, summary)


@transaction.atomic
def remove(corpus: Corpus, user: User, attribute: Attribute) -> None:
    _change(corpus, user, attribute, {"active": False}, _("Removed the attribute “%s”") % attribute.name)


@transaction.atomic
def restore(corpus: Corpus, user: User, attribute: Attribute) -> None:
    fields = {"active": True, "merged_into_id": None}
    _change(corpus, user, attribute, fields, _("Restored the attribute “%s”") % attribute.name)


def undo(entry: HistoryEntry) -> None:
    corpus = Corpus.of(entry.project)
    corpus.lock()
    attribute = corpus.attributes.get(pk=entry.payload["attribute"])
    before, after, now = entry.payload["before"], entry.payload["after"], _snapshot(attribute)
    changed = [field for field in before if before[field] != after[field]]
    if any(now[field] != after[field] for field in changed):
        raise history.CannotUndo(_("“%s” has been changed again since.") % attribute.name)
    _apply(corpus, entry.user, attribute, {field: before[field] for field in changed})


def _change(corpus: Corpus, user: User, attribute: Attribute, fields: dict[str, Any], summary: str) -> None:
    corpus.lock()
    attribute.refresh_from_db()
    before = _snapshot(attribute)
    if before != before | fields:
        _apply(corpus, user, attribute, fields)
        _record(corpus, user, attribute, before, summary)


def _apply(corpus: Corpus, user: User, attribute: Attribute, fields: dict[str, Any]) -> None:
    before = _snapshot(attribute)
    for field, value in fields.items():
        setattr(attribute, field, value)
    others = [other for other in Schema(corpus).attributes if other != attribute]
    if fields.get("merged_into_id") not in {None, *(other.pk for other in others)}:
        raise LabelwrightError(_("An attribute can only be merged into another that is in use."))
    if attribute.active and not before["active"] and attribute.key in {other.key for other in others}:
        attribute.key = _free_key(attribute.name, others)
    if attribute.active:
        _check(attribute, others)
    attribute.save()
    changed = {field for field, value in _snapshot(attribute).items() if value != before[field]}
    if changed & {"active", "merged_into_id"}:
        jobs.relearn(corpus, user)
    if changed & {"active", "merged_into_id", "type", "repeats", "constraints"}:
        jobs.rebuild_rows(corpus, user)


def _check(attribute: Attribute, others: list[Attribute]) -> None:
    rules = attribute.rules()
    attribute.type, attribute.constraints = rules.type, rules.constraints()
    if len(others) >= MOST:
        raise LabelwrightError(_("A project can have at most %d attributes.") % MOST)
    if attribute.name.lower().endswith(":meta"):
        raise LabelwrightError(_("A name cannot end in “:meta”, which marks metadata in files."))
    for other in others:
        if other.name.casefold() == attribute.name.casefold():
            raise LabelwrightError(_("There is already an attribute named “%s”.") % other.name)
        if attribute.key and other.key == attribute.key:
            raise LabelwrightError(_("The key %(key)s is taken by “%(name)s”.") % vars(other))


def _free_key(name: str, others: list[Attribute]) -> str:
    """A digit while there is one, then a letter of the name, then any."""
    free = set(KEYS) - {other.key for other in others}
    return next((key for key in KEYS[:10] + name.lower() + KEYS if key in free), "")


def _snapshot(attribute: Attribute) -> dict[str, Any]:
    return {field: getattr(attribute, field) for field in _FIELDS}


def _record(corpus: Corpus, user: User, attribute: Attribute, before: dict[str, Any], summary: str) -> None:
    payload = {"attribute": attribute.pk, "before": before, "after": _snapshot(attribute)}
    history.record(corpus.project, user, CHANGE, summary, payload, subject="attributes")
