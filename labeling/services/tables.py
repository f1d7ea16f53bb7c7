"""A table's way from an upload, through its preview, to the jobs that read and name it."""

import re
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import IO

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from labeling.models import Table
from labeling.selectors.tables import current_job, tables_of
from labeling.services import removal
from labelwright.errors import LabelwrightError
from labelwright.files import tables as table_files
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.jobs import queue
from labelwright.jobs.models import Job
from labelwright.projects.models import Project
from labelwright.projects.uploads import open_upload, store_upload

_PREVIEW_ROWS = 8
_QUICK_IMPORT_BYTES = 2_000_000


@dataclass(frozen=True)
class Preview:
    reading: table_files.Table | None = None
    rows: list[table_files.Row] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    error: str = ""

    @property
    def needs_a_look(self) -> bool:
        doubts = self.reading and (self.reading.looks_like_header or self.reading.doubts)
        return bool(self.error or self.problems or doubts)


def add_table(project: Project, user: User, name: str, content: IO[bytes]) -> Table:
    """Even a file that cannot be read gets a preview, where another encoding or sheet may mend it."""
    upload = store_upload(project, user, name, content)
    title = re.sub(r"(?i)(\.(csv|tsv|tab|txt|xlsx|xlsm|xls|ods|jsonl?|html?))?(\.gz)?$", "", upload.name)
    return Table.objects.create(project=project, upload=upload, name=title or upload.name)


def read(table: Table) -> table_files.Table:
    return table_files.read_table(open_upload(table.upload), table.upload.name, table.reading_options)


def preview(table: Table) -> Preview:
    reading = None
    try:
        reading = read(table)
        rows = list(islice(reading.rows(), _PREVIEW_ROWS))
    except UnreadableFile as error:
        return Preview(reading, error=str(error))
    return Preview(reading, rows, list(reading.problems))


def set_options(table: Table, options: table_files.TableOptions) -> None:
    table.options = asdict(options)
    if not Table.objects.filter(pk=table.pk, stage=Table.Stage.PREVIEW).update(options=table.options):
        raise LabelwrightError(_("This table has been read already, in another tab."))


@transaction.atomic
def accept(table: Table, user: User, reading: table_files.Table) -> None:
    """Ends the preview."""
    table.stage = Table.Stage.IMPORTING
    if len(reading.sheets) > 1:
        table.name = f"{table.name} – {reading.sheet}"[:400]
    if Table.objects.filter(pk=table.pk, stage=Table.Stage.PREVIEW).update(
        stage=table.stage, name=table.name
    ):
        removal.record_addition(table, user)
        small = table.upload.size < _QUICK_IMPORT_BYTES
        queue.start(table.project, user, "labeling.import", table.key, {"table": table.pk}, quick=small)


def start_naming(table: Table, user: User) -> Job:
    if table.stage != Table.Stage.READY:
        raise LabelwrightError(_("The table has not been read yet."))
    return queue.start(table.project, user, "labeling.name", table.key, {"table": table.pk})


def name_unfinished(project: Project, user: User) -> None:
    for table in tables_of(project).filter(columns__isnull=False, columns__decision=None).distinct():
        start_naming(table, user)


@transaction.atomic
def remove(table: Table, user: User) -> None:
    if job := current_job(table):
        queue.cancel(job)
    removal.remove(table, user)


def copy_for_preview(table: Table) -> Table:
    """Other options may give other columns, so they make a new table, and the decisions on this one stay."""
    name = table.name.rpartition(" – ")[0] if table.report.get("sheet") else table.name
    return Table.objects.create(
        project=table.project, upload=table.upload, name=name or table.name, options=table.options
    )
