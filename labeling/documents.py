"""The user's own texts, in which the paper's method counts phrases."""

from functools import partial
from typing import IO

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from labeling import removal, setup
from labeling.engine.counts.indexing import CorpusFile, build_index, remove_index
from labeling.models import Document
from labelwright.jobs import queue
from labelwright.jobs.running import Run
from labelwright.projects.models import Project
from labelwright.projects.uploads import open_upload, store_upload


def documents_of(project: Project) -> QuerySet[Document]:
    return project.documents.filter(deleted_at=None).select_related("upload").order_by("pk")


def corpus_of(project: Project) -> list[CorpusFile]:
    uploads = [document.upload for document in documents_of(project)]
    return [CorpusFile(upload.name, partial(open_upload, upload), upload.sha256) for upload in uploads]


def add(project: Project, user: User, name: str, content: IO[bytes]) -> None:
    """The first document is also chosen as evidence, since that is all that it is for."""
    upload = store_upload(project, user, name, content)
    with transaction.atomic():
        if not documents_of(project).exists():
            setup.add_source(project, user, "corpus")
        removal.record_addition(Document.objects.create(project=project, upload=upload), user)
        queue.start(project, user, "labeling.index")


def remove(document: Document, user: User) -> None:
    remove_index(corpus_of(document.project))
    with transaction.atomic():
        removal.remove(document, user)
        queue.start(document.project, user, "labeling.index")


def index(run: Run) -> None:
    """The job. The index is a cache: a worker that lacks it builds it again when it names a table."""
    if corpus := corpus_of(run.project):
        for warning in build_index(corpus, run.progress).warnings:
            run.notice(warning)
