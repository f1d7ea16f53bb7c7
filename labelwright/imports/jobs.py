"""The job that imports a project's files, one after another."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet, Sum
from django.utils.translation import gettext_lazy as _

from labelwright.imports import kinds
from labelwright.imports.models import File, State
from labelwright.jobs import queue
from labelwright.jobs.kinds import JobKind
from labelwright.jobs.models import Job

IMPORT = JobKind(
    "imports.import",
    _("Importing"),
    "labelwright.imports.tasks.import_files",
    part_function="labelwright.imports.tasks.store_part",
    finish_function="labelwright.imports.tasks.go_on",
    cancel_function="labelwright.imports.services.cancel_files",
)
COMPARE = JobKind("imports.compare", _("Comparing"), "labelwright.imports.tasks.compare")
QUICK_BYTES = 500_000


def subject_of(file: File) -> str:
    """Files of one subject take turns. Readings of the same bytes always do, as they may share a source."""
    return "" if file.file_kind.takes_turns else file.subject or file.upload.sha256


def files_of(project_id: int, subject: str) -> QuerySet[File]:
    in_turn = Q(kind__in=[kind.key for kind in kinds.KINDS.values() if kind.takes_turns])
    of_subject = Q(subject=subject) | Q(subject="", upload__sha256=subject)
    files = File.objects.filter(~in_turn & of_subject if subject else in_turn)
    return files.filter(project=project_id).select_related("upload", "project")


def start(file: File, user: User) -> Job:
    subject = subject_of(file)
    work = files_of(file.project_id, subject).filter(Q(state=State.IMPORTING) | ~Q(stage=""))
    size = work.aggregate(size=Sum("upload__size", default=0))["size"]
    return queue.start(file.project, user, IMPORT.key, subject, quick=size < QUICK_BYTES)


def latest(file: File) -> Job | None:
    return queue.latest(file.project, IMPORT.key, subject_of(file))
