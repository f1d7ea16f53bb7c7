"""Checks each of the user's own texts as it comes in, and indexes them."""

from collections.abc import Iterator

from django import forms
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from labeling.engine.counts.documents import Passage, read_passages
from labeling.engine.counts.indexing import build_index
from labeling.selectors.documents import corpus_of, documents_of
from labeling.services import jobs, setup
from labeling.services.erasing import forget_documents
from labelwright.files.errors import UnreadableFile
from labelwright.imports.importer import Importer, NumberedRow, Preview, Row
from labelwright.imports.models import Source, State
from labelwright.jobs import queue
from labelwright.jobs.running import Run
from labelwright.projects import erasing
from labelwright.projects.uploads import open_upload


class DocumentImporter(Importer):
    """A document is one row. Its text stays in its upload."""

    form = forms.Form

    def preview(self) -> Preview:
        warnings: list[str] = []
        if next(self._passages(warnings), None) is None:
            raise UnreadableFile(" ".join([_("The documents hold no text."), *warnings[:3]]))
        return Preview(self.form())

    def accepted(self, user: User) -> None:
        """The first document is also chosen as evidence, since that is all that it is for."""
        if not documents_of(self.project).exclude(pk=self.file.pk).exists():
            setup.choose_source(self.project, user, "corpus")

    def read(self) -> Iterator[Row]:
        """To its end, so that a late fault fails this file, rather than every naming run."""
        step = _("Reading %s") % self.file
        for count, _passage in enumerate(self._passages([])):
            self.run.progress(step, count)
        yield Row(1, "", None)

    def store(self, source: Source, rows: list[NumberedRow]) -> None:
        pass

    def discard(self, source: Source) -> None:
        pass

    def changed(self, user: User) -> None:
        queue.start(self.project, user, jobs.INDEX.key)
        if self.file.state != State.PRESENT:
            forget_documents(self.project, user)
            transaction.on_commit(erasing.clear_caches, robust=True)
            transaction.on_commit(erasing.empty_log, robust=True)

    def _passages(self, warnings: list[str]) -> Iterator[Passage]:
        return read_passages(open_upload(self.file.upload), self.file.name, warnings.append)


def index(run: Run) -> None:
    """The job. The index is a cache: a worker that lacks it builds it again when it names a table."""
    if corpus := corpus_of(run.project):
        for warning in build_index(corpus, run.progress).warnings:
            run.notice(warning)
