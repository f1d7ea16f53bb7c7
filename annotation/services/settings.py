"""A corpus's settings: its model, how much to tag, and how its numbers are written."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from annotation.models import Corpus
from annotation.services import jobs
from labelwright.projects import history
from labelwright.projects.models import HistoryEntry

CHANGE = "annotation.settings"
_FIELDS = ["model_name", "goal_percent", "double_percent", "annotator_fields"]


def current(corpus: Corpus) -> dict[str, Any]:
    decimal = corpus.conventions.get("decimal", "")
    return {field: getattr(corpus, field) for field in _FIELDS} | {"decimal": decimal}


@transaction.atomic
def change(corpus: Corpus, user: User, chosen: dict[str, Any]) -> None:
    corpus.lock()
    if chosen != (before := current(corpus)):
        _apply(corpus, user, chosen)
        history.record(
            corpus.project, user, CHANGE, _("Changed the settings"), {"before": before, "after": chosen}
        )


def undo(entry: HistoryEntry) -> None:
    corpus = Corpus.of(entry.project)
    corpus.lock()
    if current(corpus) != entry.payload["after"]:
        raise history.CannotUndo(_("The settings have been changed again since."))
    _apply(corpus, entry.user, entry.payload["before"])


@transaction.atomic
def use_own_model(corpus: Corpus, user: User) -> None:
    if corpus.stored_models.filter(borrowed=True).delete()[0]:
        history.record(
            corpus.project, user, "annotation.own_model", _("Went back to the project's own model"), {}
        )
        jobs.relearn(corpus, user)


def undo_borrowing(entry: HistoryEntry) -> None:
    corpus = Corpus.of(entry.project)
    corpus.stored_models.filter(borrowed=True).delete()
    jobs.relearn(corpus, entry.user)


def _apply(corpus: Corpus, user: User, chosen: dict[str, Any]) -> None:
    before = current(corpus)
    for field in _FIELDS:
        setattr(corpus, field, chosen[field])
    corpus.conventions["decimal"] = chosen["decimal"]
    corpus.save(update_fields=[*_FIELDS, "conventions"])
    if chosen["model_name"] != before["model_name"]:
        jobs.relearn(corpus, user)
    if chosen["decimal"] != before["decimal"]:
        jobs.rebuild_rows(corpus, user)
