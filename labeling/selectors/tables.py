"""A project's tables, and how far each has come."""

import re
from dataclasses import dataclass

from django.db.models import Count, Max, Q, QuerySet

from labeling.models import Column, Table, TableFile
from labelwright.imports.models import File, State
from labelwright.jobs.models import Job
from labelwright.projects.models import Project

_ACCEPTED = [State.PRESENT, State.IMPORTING, State.FAILED, State.CANCELLED]
_ENDING = re.compile(r"(?i)(\.(csv|tsv|tab|txt|xlsx|xlsm|xls|ods|jsonl?|html?))?(\.gz)?$")


@dataclass(frozen=True)
class AcceptedTable:
    """A table whose preview has ended, whether or not its import has."""

    table: Table
    newest_file: File

    @property
    def file(self) -> File:
        """The one that was uploaded last, unless that is another reading which is not whole."""
        is_waiting = self.pending_file and self.newest_file.replaces_id
        return (self.table.present_file if is_waiting else None) or self.newest_file

    @property
    def pending_file(self) -> File | None:
        """Its first reading, or another, that is being imported, has failed or was cancelled."""
        return None if self.newest_file.state == State.PRESENT else self.newest_file

    @property
    def state(self) -> str:
        return "ready" if self.file.state == State.PRESENT else self.file.state

    @property
    def rows(self) -> int:
        return self.table.source.size


def name_of(file: File) -> str:
    title = _ENDING.sub("", file.name) or file.name
    return (f"{title} – {file.sheet}" if file.sheet else title)[:400]


def tables_of(project: Project) -> QuerySet[Table]:
    """Those that are imported, and not in the bin."""
    return project.tables.filter(file__state=State.PRESENT).select_related("file", "source").order_by("pk")


def accepted_tables(project: Project, **where: int) -> list[AcceptedTable]:
    links = TableFile.objects.filter(table__project=project, file__state__in=_ACCEPTED, **where)
    links = links.select_related("file", "table__file", "table__source").defer("columns", "sample")
    found = {
        link.table_id: AcceptedTable(link.table, link.file) for link in links.order_by("table_id", "file_id")
    }
    return list(found.values())


def columns_of(table: Table) -> QuerySet[Column]:
    return table.columns.filter(position__isnull=False, table__file__state=State.PRESENT)


def columns_in(project: Project) -> QuerySet[Column]:
    return Column.objects.filter(
        table__project=project, table__file__state=State.PRESENT, position__isnull=False
    )


def with_counts(tables: QuerySet[Table]) -> QuerySet[Table]:
    decided = Count("columns__position", filter=Q(columns__decision__isnull=False))
    return tables.annotate(**{"width": Count("columns__position"), "decided": decided})


def unfinished_tables(project: Project) -> QuerySet[Table]:
    return tables_of(project).filter(pk__in=columns_in(project).filter(decision=None).values("table"))


def next_unfinished(project: Project, after: Table | None = None) -> Table | None:
    """Coming round to the first."""
    start = after.pk if after else 0
    others = unfinished_tables(project).exclude(pk=start)
    return others.alias(earlier=Q(pk__lt=start)).order_by("earlier", "pk").first()


def latest_jobs(project: Project) -> dict[str, Job]:
    """Of naming, by the key of its table."""
    jobs = project.jobs.filter(kind="labeling.name")
    newest = jobs.values("subject").annotate(newest=Max("id")).values("newest")
    return {job.subject: job for job in jobs.filter(pk__in=newest)}


def is_importing(project: Project) -> bool:
    return project.files.filter(kind="tables", state=State.IMPORTING).exists()
