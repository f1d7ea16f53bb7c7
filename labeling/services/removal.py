"""Tables, name lists and documents are never erased, only marked, so adding and removing can be undone."""

from django.apps import apps
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from labeling.models import Document, NameList, Table
from labelwright.projects import erasing, history
from labelwright.projects.models import HistoryEntry

_Item = Table | NameList | Document


def record_addition(item: _Item, user: User) -> None:
    history.record(item.project, user, "labeling.add", _("Added “%s”") % item, _reference(item))


@transaction.atomic
def remove(item: _Item, user: User) -> None:
    item.deleted_at = timezone.now()
    item.save(update_fields=["deleted_at"])
    history.record(item.project, user, "labeling.remove", _("Removed “%s”") % item, _reference(item))
    if isinstance(item, Document):
        transaction.on_commit(erasing.clear_caches, robust=True)
        transaction.on_commit(erasing.empty_log, robust=True)


def undo_addition(entry: HistoryEntry) -> None:
    """Leaves an entry of its own, from which the item and the work on it can be brought back."""
    item = _referenced(entry).filter(deleted_at=None).first()
    if item is None:
        raise history.CannotUndo(_("That has been removed already."))
    remove(item, entry.undone_by or entry.user)


def undo_removal(entry: HistoryEntry) -> None:
    _referenced(entry).update(deleted_at=None)


def _reference(item: _Item) -> dict[str, object]:
    return {"model": item._meta.model_name, "id": item.pk}


def _referenced(entry: HistoryEntry) -> QuerySet:
    return apps.get_model("labeling", entry.payload["model"]).objects.filter(pk=entry.payload["id"])
