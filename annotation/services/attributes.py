"""Adding, changing, merging and removing attributes. Each leaves the spans as they are."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotation.engine.rows.attributes import LISTS
from annotation.models import Attribute, Corpus
from annotation.selectors.schema import Schema
from annotation.services import jobs
from labelwright.errors import LabelwrightError
from labelwright.files import limits
from labelwright.projects import history, kinds, rows
from labelwright.projects.models import HistoryEntry, HistoryLink
from labelwright.relations.rules import as_stored
from labelwright.values.rules import Rules

#: The digits, and the letters that are not the tagger's own commands.
KEYS = "1234567890qwertyuiopdghjklcvbn"
#: The page whose undo key takes back a ruling on a metadata word.
WORDS = "words"
_FIELDS = (
    "name",
    "type",
    "repeats",
    "constraints",
    "colour",
    "key",
    "guideline",
    *LISTS,
    "field",
    "active",
    "merged_into_id",
)
_MOST_LISTED, _LONGEST_LISTED = 10_000, 200


@transaction.atomic
def add(corpus: Corpus, user: User, **fields: Any) -> Attribute:
    attribute = create(corpus, **fields)
    before = _snapshot(attribute) | {"active": False}
    _record(corpus, user, attribute, before, {"action": "add", "name": attribute.name})
    if attribute.values or attribute.words or attribute.field or attribute.constraints:
        jobs.relearn(corpus, user)
    else:
        corpus.note_change()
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
    _check_room(others)
    _check(attribute, others)
    attribute.save()
    return attribute


def delete_unused(corpus: Corpus, ids: list[int]) -> None:
    """Of those that an import which stopped had added, the ones that nobody has touched meanwhile."""
    for attribute in corpus.attributes.filter(pk__in=ids, spans=None, amendments=None):
        things = [attribute.thing, f"{attribute.thing}/in-use"]
        if not HistoryLink.objects.filter(project=corpus.project, thing__in=things).exists():
            attribute.delete()


@transaction.atomic
def edit(corpus: Corpus, user: User, attribute: Attribute, version: int | None = None, **fields: Any) -> None:
    _change(corpus, user, attribute, version, fields, action="edit")


@transaction.atomic
def rule_on_word(corpus: Corpus, user: User, attribute: Attribute, words: str, *, accept: bool) -> None:
    """Puts it on the attribute's list of metadata words, or on that of the rejected ones."""
    corpus.lock()
    attribute.refresh_from_db()
    onto, off = ("words", "rejected_words") if accept else ("rejected_words", "words")
    fields = {
        onto: _tidied([*getattr(attribute, onto), words]),
        off: [each for each in getattr(attribute, off) if each != words],
    }
    _change(corpus, user, attribute, None, fields, action="accept" if accept else "reject", words=words)


def set_rules(corpus: Corpus, user: User, rules: Mapping[int, Rules], subject: str) -> None:
    """By attribute id, under the project's lock."""
    written = []
    for pk, own in rules.items():
        stored = as_stored(own)
        written += rows.write(Attribute, {"id": pk}, {"type": stored.pop("type"), "constraints": stored})
    jobs.relearn_when_due(corpus, user)
    values = {"columns": ", ".join(own.name for own in rules.values())}
    things = [Attribute(pk=pk).thing for pk in rules]
    history.record(corpus.project, user, SET_RULES, values, {"rows": written}, subject, changed=things)


@transaction.atomic
def merge(
    corpus: Corpus, user: User, attribute: Attribute, into: Attribute, version: int | None = None
) -> None:
    fields = {"active": False, "merged_into_id": into.pk}
    _change(corpus, user, attribute, version, fields, action="merge", into=into.name)


@transaction.atomic
def remove(corpus: Corpus, user: User, attribute: Attribute, version: int | None = None) -> None:
    _change(corpus, user, attribute, version, {"active": False}, action="remove")


@transaction.atomic
def restore(corpus: Corpus, user: User, attribute: Attribute) -> None:
    _change(corpus, user, attribute, None, {"active": True, "merged_into_id": None}, action="restore")


def _change(
    corpus: Corpus,
    user: User,
    attribute: Attribute,
    version: int | None,
    fields: dict[str, Any],
    **values: str,
) -> None:
    corpus.lock()
    attribute.refresh_from_db()
    before = _snapshot(attribute)
    if before != before | fields:
        history.require_version(corpus.project, version, attribute.thing)
        _apply(corpus, user, attribute, fields)
        _record(corpus, user, attribute, before, values | {"name": before["name"]})


def _apply(corpus: Corpus, user: User, attribute: Attribute, fields: dict[str, Any]) -> None:
    before = _snapshot(attribute)
    for field, value in fields.items():
        setattr(attribute, field, value)
    others = [other for other in Schema(corpus).attributes if other != attribute]
    if fields.get("merged_into_id") not in {None, *(other.pk for other in others)}:
        raise LabelwrightError(_("An attribute can only be merged into another that is in use."))
    if attribute.active and not before["active"]:
        _check_room(others)
        if attribute.key in {other.key for other in others}:
            attribute.key = _free_key(attribute.name, others)
    if attribute.active:
        _check(attribute, others)
    attribute.save()
    changed = {field for field, value in _snapshot(attribute).items() if value != before[field]}
    if changed & {"active", "merged_into_id", "type", "constraints", *LISTS, "field"}:
        jobs.relearn(corpus, user)


def _check_room(others: list[Attribute]) -> None:
    limits.ATTRIBUTES.check(len(others) + 1, _("With this, the project"))


def _check(attribute: Attribute, others: list[Attribute]) -> None:
    attribute.constraints = as_stored(attribute.rules())
    attribute.type = attribute.constraints.pop("type")
    for name in LISTS:
        setattr(attribute, name, _tidied(getattr(attribute, name)))
    if attribute.name.lower().endswith(":meta"):
        raise LabelwrightError(_("A name cannot end in “:meta”, which marks metadata in files."))
    for other in others:
        if other.name.casefold() == attribute.name.casefold():
            raise LabelwrightError(_("There is already an attribute named “%s”.") % other.name)
        if attribute.key and other.key == attribute.key:
            raise LabelwrightError(_("The key %(key)s is taken by “%(name)s”.") % vars(other))


def _tidied(entries: list[str]) -> list[str]:
    kept = list(dict.fromkeys(filter(None, (" ".join(entry.split()) for entry in entries))))
    if len(kept) > _MOST_LISTED:
        raise LabelwrightError(_("A list can have at most %d lines.") % _MOST_LISTED)
    if long := next((entry for entry in kept if len(entry) > _LONGEST_LISTED), ""):
        raise LabelwrightError(
            _("“%s…” is too long for one entry of a list. Give each its own line.") % long[:40]
        )
    return kept


def _free_key(name: str, others: list[Attribute]) -> str:
    """A digit while there is one, then a letter of the name, then any."""
    free = set(KEYS) - {other.key for other in others}
    return next((key for key in KEYS[:10] + name.lower() + KEYS if key in free), "")


def _snapshot(attribute: Attribute) -> dict[str, Any]:
    return {field: getattr(attribute, field) for field in _FIELDS}


def _record(
    corpus: Corpus, user: User, attribute: Attribute, before: dict[str, Any], values: dict[str, str]
) -> None:
    after = _snapshot(attribute)
    had, has = _claims(attribute.pk, before), _claims(attribute.pk, after)
    made, removed, needs = has - had, had - has, set()
    if values["action"] == "add":
        made.add(attribute.thing)
    # Not a removed attribute's key: it takes another when it comes back.
    if values["action"] == "edit" and before["key"] not in ("", after["key"]):
        removed.add(f"key/{before['key']}")
    if after["active"] and after["key"] and (before["key"] != after["key"] or not before["active"]):
        needs.add(f"key/{after['key']}")
    if into := after["merged_into_id"] or before["merged_into_id"]:
        needs.add(f"attribute/{into}/in-use")
    history.record(
        corpus.project,
        user,
        CHANGE,
        values,
        {"attribute": attribute.pk, "before": before, "after": after},
        WORDS if "words" in values else "attributes",
        made=made,
        changed=[attribute.thing],
        removed=removed,
        needs=needs,
    )


def _claims(attribute_id: int, snapshot: dict[str, Any]) -> set[str]:
    """What another attribute's change can depend on: that this one is in use, and that its name is taken."""
    name = snapshot["name"].casefold()[:150]
    return {f"attribute/{attribute_id}/in-use", f"attribute-name/{name}"} if snapshot["active"] else set()


def _undo(entry: HistoryEntry) -> None:
    corpus = Corpus.of(entry.project)
    corpus.lock()
    attribute = corpus.attributes.get(pk=entry.payload["attribute"])
    before, after = entry.payload["before"], entry.payload["after"]
    _apply(
        corpus, entry.user, attribute, {field: old for field, old in before.items() if old != after[field]}
    )


def _words(values: dict[str, Any]) -> str:
    if values["action"] == "merge":
        return _("Merged “%(one)s” into “%(other)s”") % {"one": values["name"], "other": values["into"]}
    if values["action"] == "accept":
        return _("Accepted “%(words)s” as metadata of “%(name)s”") % values
    if values["action"] == "reject":
        return _("Rejected “%(words)s” as metadata of “%(name)s”") % values
    texts = {
        "add": _("Added the attribute “%s”"),
        "edit": _("Changed the attribute “%s”"),
        "remove": _("Removed the attribute “%s”"),
        "restore": _("Restored the attribute “%s”"),
    }
    return texts[values["action"]] % values["name"]


CHANGE = kinds.register(kinds.Kind("annotation.attribute", gettext_lazy("Attributes"), _words, _undo))
SET_RULES = kinds.register(
    kinds.Kind(
        "annotation.rules",
        gettext_lazy("Rules"),
        gettext_lazy("Changed the rules of %(columns)s"),
        rows.put_back(Attribute),
    )
)
