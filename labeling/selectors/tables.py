"""A project's tables, and how far each has come."""

from django.db.models import Count, Max, Q, QuerySet

from labeling.models import Table
from labelwright.jobs import queue
from labelwright.jobs.models import Job
from labelwright.projects.models import Project


def tables_of(project: Project) -> QuerySet[Table]:
    return project.tables.filter(deleted_at=None).order_by("pk")


def with_counts(tables: QuerySet[Table]) -> QuerySet[Table]:
    return tables.annotate(**{"width": Count("columns"), "decided": Count("columns__decision")})


def next_unfinished(project: Project, after: Table | None = None) -> Table | None:
    """The next table that has a column to decide or is not read yet, coming round to the first."""
    start = after.pk if after else 0
    unfinished = tables_of(project).filter(columns__decision=None).exclude(pk=start)
    return unfinished.alias(earlier=Q(pk__lt=start)).order_by("earlier", "pk").first()


def latest_jobs(project: Project) -> dict[str, Job]:
    """By the key of its table."""
    jobs = project.jobs.filter(kind__in=["labeling.import", "labeling.name"])
    newest = jobs.values("subject").annotate(newest=Max("id")).values("newest")
    return {job.subject: job for job in jobs.filter(pk__in=newest)}


def current_job(table: Table) -> Job | None:
    kind = "labeling.name" if table.stage == Table.Stage.READY else "labeling.import"
    return queue.latest(table.project, kind, table.key)
