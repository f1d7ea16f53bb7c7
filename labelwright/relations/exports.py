"""Starting, listing, downloading and removing exports."""

from dataclasses import asdict, dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import FileResponse, Http404
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.files.writers import WRITERS
from labelwright.jobs import queue
from labelwright.projects import history
from labelwright.projects.models import Project, Upload
from labelwright.projects.uploads import discard_uploads, open_upload
from labelwright.relations import columns, connections, history_kinds, postgres
from labelwright.relations.models import JOB_KIND, POSTGRES, Access, Export
from labelwright.relations.relation import Relation
from labelwright.relations.selected import check_exportable, chosen
from labelwright.relations.selection import Selection
from labelwright.web.downloads import attachment

# About a second's work: it need not wait behind a model's long run.
_MOST_QUICK_CELLS = 200_000


@dataclass(frozen=True)
class Destination:
    """A key of WRITERS, or POSTGRES with the other fields."""

    format: str
    connection: str = ""
    table: str = ""
    append: bool = False


def exports_of(project: Project) -> QuerySet[Export]:
    return project.exports.select_related("file", "created_by").order_by("-pk")


def with_jobs(project: Project) -> list[Export]:
    """Jobs are read first, so that an export whose job shows as done is always finished."""
    jobs = {job.subject: job for job in project.jobs.filter(kind=JOB_KIND).order_by("id")}
    found = list(exports_of(project))
    for export in found:
        export.job = jobs.get(export.subject)
    return found


def start(relation: Relation, user: User, selection: Selection, destination: Destination) -> Export:
    project, available = relation.project, columns.all_columns(relation)
    check_exportable(available)
    chosen(relation, available, selection)
    selection = selection.by_reference(lambda wanted: columns.find(relation, available, wanted).reference)
    if destination.format == POSTGRES:
        connections.check_granted(project, destination.connection, Access.WRITE)
        postgres.split_name(destination.table)
    elif destination.format in WRITERS:
        destination = Destination(destination.format)
    else:
        raise LabelwrightError(_("The format must be one of %s.") % ", ".join([*WRITERS, POSTGRES]))
    quick = sum(relation.counts()) * len(available) <= _MOST_QUICK_CELLS
    with transaction.atomic():
        export = project.exports.create(
            created_by=user,
            relation=relation.key,
            name=relation.name,
            selection=asdict(selection),
            **asdict(destination),
        )
        queue.start(project, user, JOB_KIND, export.subject, {"export": export.pk}, quick=quick)
    return export


def download(export: Export) -> FileResponse:
    if export.whole_file is None:
        raise Http404
    writer = WRITERS[export.format]
    return attachment(open_upload(export.whole_file), export.name, writer.extension, writer.media_type)


@transaction.atomic
def remove(export: Export, user: User) -> None:
    """For good, to free the space. Rows that went into PostgreSQL stay there."""
    if job := export.job:
        queue.cancel(job)
    # Read again: a running job may have begun its file since.
    for current in Export.objects.select_for_update().filter(pk=export.pk):
        discard_uploads(Upload.objects.filter(pk=current.file_id or 0))
        current.delete()
        if current.finished_at:
            history.record(export.project, user, history_kinds.REMOVE, {"name": export.name})
