"""Adding and removing the user's own texts."""

from typing import IO

from django.contrib.auth.models import User
from django.db import transaction

from labeling.models import Document
from labeling.selectors.documents import documents_of
from labeling.services import removal, setup
from labelwright.jobs import queue
from labelwright.projects.models import Project
from labelwright.projects.uploads import store_upload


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
