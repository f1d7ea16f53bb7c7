"""A corpus's settings: its model, how much to tag, and how its numbers are written."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotation.models import Corpus, StoredModel
from annotation.services import jobs
from labelwright.projects import history, kinds, rows
from labelwright.projects.models import HistoryEntry

_FIELDS = ["model_name", "goal_percent", "double_percent", "annotator_fields"]


def current(corpus: Corpus) -> dict[str, Any]:
    decimal = corpus.conventions.get("decimal", "")
    return {field: getattr(corpus, field) for field in _FIELDS} | {"decimal": decimal}


def version(corpus: Corpus) -> int:
    return history.version(corpus.project, "settings")


@transaction.atomic
def change(corpus: Corpus, user: User, chosen: dict[str, Any], seen: int | None = None) -> None:
    corpus.lock()
    before = current(corpus)
    if (after := before | chosen) != before:
        history.require_version(corpus.project, seen, "settings")
        _apply(corpus, user, after)
        history.record(
            corpus.project, user, CHANGE, {}, {"before": before, "after": after}, changed=["settings"]
        )


@transaction.atomic
def use_own_model(corpus: Corpus, user: User) -> None:
    corpus.lock()
    if written := _retire_borrowed(corpus):
        history.record(corpus.project, user, OWN_MODEL, {}, {"rows": written}, changed=["model"])
        jobs.relearn(corpus, user)


@transaction.atomic
def use_borrowed_model(corpus: Corpus, user: User, stored: StoredModel) -> None:
    """`stored` is saved, and not in use yet."""
    corpus.lock()
    written = _retire_borrowed(corpus) + rows.write(StoredModel, {"id": stored.pk}, {"in_use": True})
    history.record(corpus.project, user, BORROW, {}, {"rows": written}, changed=["model"])
    jobs.relearn(corpus, user)


def _retire_borrowed(corpus: Corpus) -> list[rows.Fields]:
    borrowed = corpus.borrowed_model
    return rows.write(StoredModel, {"id": borrowed.pk}, {"in_use": False}) if borrowed else []


def _undo_change(entry: HistoryEntry) -> None:
    corpus = Corpus.of(entry.project)
    corpus.lock()
    before, after = entry.payload["before"], entry.payload["after"]
    # Not the rest, since an import may have learnt the decimal mark meanwhile.
    _apply(
        corpus,
        entry.user,
        current(corpus) | {name: old for name, old in before.items() if old != after[name]},
    )


def _apply(corpus: Corpus, user: User, chosen: dict[str, Any]) -> None:
    before = current(corpus)
    for field in _FIELDS:
        setattr(corpus, field, chosen[field])
    corpus.conventions["decimal"] = chosen["decimal"]
    corpus.save(update_fields=[*_FIELDS, "conventions"])
    if chosen["model_name"] != before["model_name"]:
        jobs.relearn(corpus, user)


def _undo_choice_of_model(entry: HistoryEntry) -> None:
    if "rows" not in entry.payload:  # Release 0.1.0 deleted a borrowed model as it was given up.
        raise history.CannotUndo(gettext("This change cannot be undone."))
    rows.put_back(StoredModel)(entry)
    jobs.relearn(Corpus.of(entry.project), entry.user)


CHANGE = kinds.register(
    kinds.Kind("annotation.settings", _("Advanced"), _("Changed the settings"), _undo_change)
)
# Not by its name: those who read this project's history need not be in that one.
BORROW = kinds.register(
    kinds.Kind(
        "annotation.borrow", _("Advanced"), _("Took the model of another project"), _undo_choice_of_model
    )
)
OWN_MODEL = kinds.register(
    kinds.Kind(
        "annotation.own_model",
        _("Advanced"),
        _("Went back to the project's own model"),
        _undo_choice_of_model,
    )
)
