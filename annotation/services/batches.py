"""An uploaded file's way into the corpus: stored, previewed, confirmed, and perhaps taken out again."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from itertools import islice
from typing import IO

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from annotation.models import Batch, Corpus, Pick, Tagging
from annotation.services import ad_state, jobs
from labelwright.errors import LabelwrightError
from labelwright.files.ads.reading import read_ads
from labelwright.files.ads.source import AdSource
from labelwright.files.ads.types import Ad, Options
from labelwright.files.errors import UnreadableFile
from labelwright.jobs import queue
from labelwright.jobs.models import Job
from labelwright.projects import history
from labelwright.projects.models import HistoryEntry
from labelwright.projects.uploads import open_upload, store_upload

IMPORT, REMOVE = "annotation.import", "annotation.remove"
_QUICK_BYTES = 500_000
_PREVIEWED = 200


@dataclass(frozen=True)
class Preview:
    source: AdSource | None
    ads: list[Ad]
    error: str


@contextmanager
def opened(batch: Batch) -> Iterator[AdSource]:
    with open_upload(batch.upload) as stream:
        yield read_ads(stream, batch.upload.name, Options(**batch.options))


def add(corpus: Corpus, user: User, name: str, content: IO[bytes]) -> Batch:
    """Stores a file for its preview, which proposes to read a likely header as one."""
    batch = corpus.batches.create(upload=store_upload(corpus.project, user, name, content))
    with suppress(UnreadableFile), opened(batch) as source:
        if "first_row" in source.doubts:
            set_options(batch, Options(first_row="header"), random=False)
    return batch


def set_options(batch: Batch, options: Options, *, random: bool) -> None:
    batch.options, batch.random = asdict(options), random
    Batch.objects.filter(pk=batch.pk, state=Batch.State.PREVIEW).update(options=batch.options, random=random)


def preview(batch: Batch) -> Preview:
    try:
        with opened(batch) as source:
            ads = [item for item in islice(source.items(), _PREVIEWED) if isinstance(item, Ad)]
    except UnreadableFile as error:
        return Preview(None, [], str(error))
    return Preview(source, ads, "" if ads else _("The file holds no ads, as it is read now."))


def preview_again(batch: Batch) -> None:
    stopped = Batch.objects.filter(pk=batch.pk, state=Batch.State.FAILED)
    stopped.update(state=Batch.State.PREVIEW, remarks=[])


@transaction.atomic
def confirm(corpus: Corpus, user: User, batch: Batch) -> Job:
    corpus.batches.filter(pk=batch.pk, state=Batch.State.PREVIEW).update(state=Batch.State.WAITING)
    sizes = corpus.batches.filter(state=Batch.State.WAITING).values_list("upload__size", flat=True)
    return queue.start(corpus.project, user, jobs.IMPORT.key, quick=sum(sizes) < _QUICK_BYTES)


@transaction.atomic
def discard(corpus: Corpus, batch: Batch) -> None:
    """For a file that was never added. What a stopped import wrote of it is cleared by the next."""
    corpus.lock()
    unread = corpus.batches.filter(pk=batch.pk).exclude(state__in=[Batch.State.DONE, Batch.State.REMOVED])
    if not unread.update(state=Batch.State.DISCARDED):
        raise LabelwrightError(_("That file has been added meanwhile."))


@transaction.atomic
def remove(corpus: Corpus, user: User, batch: Batch) -> None:
    """Moves the file to the bin, with its ads, the work done on them, and the tags it gave to other ads."""
    _set_removed(corpus, user, batch.pk, removed=True)
    history.record(
        corpus.project, user, REMOVE, _("Removed the file “%s”") % batch.upload.name, {"batch": batch.pk}
    )


@transaction.atomic
def restore(corpus: Corpus, user: User, batch: Batch) -> None:
    if entry := history.in_bin(corpus.project).filter(kind=REMOVE, payload__batch=batch.pk).first():
        history.undo(entry, user)
    else:
        _set_removed(corpus, user, batch.pk, removed=False)
        history.record(
            corpus.project, user, IMPORT, _("Restored the file “%s”") % batch.upload.name, {"batch": batch.pk}
        )


def undo_import(entry: HistoryEntry) -> None:
    _set_removed(Corpus.of(entry.project), entry.user, entry.payload["batch"], removed=True)


def undo_removal(entry: HistoryEntry) -> None:
    _set_removed(Corpus.of(entry.project), entry.user, entry.payload["batch"], removed=False)


def _set_removed(corpus: Corpus, user: User, batch_id: int, *, removed: bool) -> None:
    corpus.lock()
    before, after = (Batch.State.DONE, Batch.State.REMOVED)[:: 1 if removed else -1]
    if not corpus.batches.filter(pk=batch_id, state=before).update(state=after):
        raise LabelwrightError(
            _("That file is not in the project.") if removed else _("That file is not in the bin.")
        )
    counts = corpus.batches.filter(state=Batch.State.DONE).values_list("counts", flat=True)
    corpus.size = sum(each.get("added", 0) for each in counts)
    corpus.distinct = corpus.size - sum(each.get("duplicates", 0) for each in counts)
    corpus.removed_batches = list(
        corpus.batches.filter(state=Batch.State.REMOVED).values_list("pk", flat=True)
    )
    corpus.save(update_fields=["size", "distinct", "removed_batches"])
    if corpus.batches.get(pk=batch_id).counts.get("known"):
        ad_state.update_many(
            corpus, list(Tagging.objects.filter(batch=batch_id).values_list("ad", flat=True))
        )
    corpus.picks.filter(ad__batch=batch_id, kind=Pick.Kind.FIRST).delete()
    jobs.relearn(corpus, user)
