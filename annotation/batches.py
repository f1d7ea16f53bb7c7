"""An uploaded file's way into the corpus: stored, previewed, confirmed, and perhaps taken out again."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from itertools import islice
from typing import IO

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from annotation import jobs
from annotation.models import Batch, Corpus, State, Tagging
from labelwright.errors import LabelwrightError
from labelwright.files.ads.reading import read_ads
from labelwright.files.ads.source import AdSource
from labelwright.files.ads.types import Ad, Options
from labelwright.files.errors import UnreadableFile
from labelwright.jobs import queue
from labelwright.projects import history
from labelwright.projects.models import HistoryEntry
from labelwright.projects.uploads import open_upload, store_upload

IMPORT = "annotation.import"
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
    stopped = Batch.objects.filter(pk=batch.pk, state__in=[Batch.State.FAILED, Batch.State.UNDONE])
    stopped.update(state=Batch.State.PREVIEW, remarks=[])


@transaction.atomic
def confirm(corpus: Corpus, user: User, batch: Batch) -> None:
    corpus.batches.filter(pk=batch.pk, state=Batch.State.PREVIEW).update(state=Batch.State.WAITING)
    sizes = corpus.batches.filter(state=Batch.State.WAITING).values_list("upload__size", flat=True)
    queue.start(corpus.project, user, jobs.IMPORT.key, quick=sum(sizes) < _QUICK_BYTES)


@transaction.atomic
def discard(corpus: Corpus, batch: Batch) -> None:
    """Only a file that was never added. What a stopped import wrote of it is cleared by the next."""
    corpus.lock()
    if (
        not corpus.batches.filter(pk=batch.pk)
        .exclude(state=Batch.State.DONE)
        .update(state=Batch.State.DISCARDED)
    ):
        raise LabelwrightError(_("That file has been added already. Undo it in the history."))


def undo(entry: HistoryEntry) -> None:
    """Hides the file's ads at once, however many they are, by lowering the corpus's size."""
    corpus = Corpus.of(entry.project)
    corpus.lock()
    batch = corpus.batches.get(pk=entry.payload["batch"])
    later = corpus.project.history.filter(kind=IMPORT, undone_at=None, pk__gt=entry.pk)
    if later.exists() or corpus.batches.filter(state=Batch.State.WAITING).exists():
        raise history.CannotUndo(_("Another file came after this one. Undo or discard that first."))
    size, brought = entry.payload["size"], Tagging.objects.filter(batch=batch)
    own_work = Tagging.objects.filter(ad__corpus=corpus, batch=None)
    if (
        own_work.filter(ad__number__gt=size).exists()
        or own_work.filter(ad__in=entry.payload["gained_tags"]).exists()
    ):
        raise history.CannotUndo(
            _("Some of this file's ads have been tagged since, and that work would be lost.")
        )
    corpus.ads.filter(pk__in=entry.payload["gained_tags"]).update(tagging=None, state=State.NEW, revision=0)
    brought.filter(ad__number__lte=size).delete()
    corpus.picks.filter(ad__number__gt=size).delete()
    corpus.size, corpus.distinct = size, entry.payload["distinct"]
    corpus.save(update_fields=["size", "distinct"])
    corpus.batches.filter(pk=batch.pk).update(state=Batch.State.UNDONE)
    jobs.relearn(corpus, entry.user)
