"""The user's own texts, in which the paper's method counts phrases."""

from functools import partial

from django.db.models import QuerySet

from labeling.engine.counts.indexing import CorpusFile
from labelwright.imports.models import File, State
from labelwright.projects.models import Project
from labelwright.projects.uploads import open_upload


def documents_of(project: Project) -> QuerySet[File]:
    """A document counts as soon as it is accepted, since a run may start before its import ends."""
    return project.files.filter(kind="documents", state__in=[State.IMPORTING, State.PRESENT]).order_by("pk")


def corpus_of(project: Project) -> list[CorpusFile]:
    uploads = [file.upload for file in documents_of(project).select_related("upload")]
    return [
        CorpusFile(each.name, partial(open_upload, each), each.sha256, str(project.pk)) for each in uploads
    ]
