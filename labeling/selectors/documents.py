"""The user's own texts, in which the paper's method counts phrases."""

from functools import partial

from django.db.models import QuerySet

from labeling.engine.counts.indexing import CorpusFile
from labeling.models import Document
from labelwright.projects.models import Project
from labelwright.projects.uploads import open_upload


def documents_of(project: Project) -> QuerySet[Document]:
    return project.documents.filter(deleted_at=None).select_related("upload").order_by("pk")


def corpus_of(project: Project) -> list[CorpusFile]:
    uploads = [document.upload for document in documents_of(project)]
    return [
        CorpusFile(each.name, partial(open_upload, each), each.sha256, str(project.pk)) for each in uploads
    ]
