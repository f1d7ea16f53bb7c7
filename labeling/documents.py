"""The user's own texts, in which the paper's method counts phrases."""

from datetime import datetime
from functools import partial
from typing import IO, Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from labeling import removal, setup
from labeling.engine.counts import ledger
from labeling.engine.counts.indexing import CorpusFile, build_index, remove_outdated
from labeling.models import Document
from labelwright.jobs import queue
from labelwright.jobs.running import Run
from labelwright.projects.models import Project
from labelwright.projects.uploads import open_upload, store_upload


def documents_of(project: Project) -> QuerySet[Document]:
    return project.documents.filter(deleted_at=None).select_related("upload").order_by("pk")


def corpus_of(project: Project) -> list[CorpusFile]:
    uploads = [document.upload for document in documents_of(project)]
    return [
        CorpusFile(each.name, partial(open_upload, each), each.sha256, str(project.pk)) for each in uploads
    ]


def add(project: Project, user: User, name: str, content: IO[bytes]) -> None:
    """The first document is also chosen as evidence, since that is all that it is for."""
    upload = store_upload(project, user, name, content)
    with transaction.atomic():
        if not documents_of(project).exists():
            setup.add_source(project, user, "corpus")
        removal.record_addition(Document.objects.create(project=project, upload=upload), user)
        queue.start(project, user, "labeling.index")


@transaction.atomic
def remove(document: Document, user: User) -> None:
    removal.remove(document, user)
    queue.start(document.project, user, "labeling.index")


def clear_caches(erased_at: datetime | None, **signal: Any) -> None:
    """Deletes this machine's copies of text that has been removed or erased."""
    remove_outdated(_corpus_by_id)
    ledger.forget_answers(erased_at.timestamp() if erased_at else 0)


def _corpus_by_id(project_id: str) -> list[CorpusFile]:
    project = Project.objects.filter(pk=project_id).first() if project_id.isdecimal() else None
    return corpus_of(project) if project else []


def index(run: Run) -> None:
    """The job. The index is a cache: a worker that lacks it builds it again when it names a table."""
    if corpus := corpus_of(run.project):
        for warning in build_index(corpus, run.progress).warnings:
            run.notice(warning)
