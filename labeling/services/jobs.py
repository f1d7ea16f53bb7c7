"""This app's kinds of job, and starting them."""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labeling.models import Table
from labeling.selectors.setup import awaits_model
from labeling.selectors.tables import unfinished_tables
from labelwright.errors import LabelwrightError
from labelwright.jobs import queue
from labelwright.jobs.kinds import JobKind
from labelwright.jobs.models import Job
from labelwright.projects.models import Project

NAME = JobKind("labeling.name", gettext_lazy("Finding names"), "labeling.tasks.naming.name_table")
INDEX = JobKind("labeling.index", gettext_lazy("Indexing the documents"), "labeling.tasks.documents.index")


def start_naming(table: Table, user: User, *, only_new: bool = False) -> Job:
    """`only_new` leaves the columns that have a suggestion or a decision as they are."""
    if not table.present_file:
        raise LabelwrightError(_("The table has not been read yet."))
    if awaits_model(table.project):
        arguments = {"table": table.pk, "only_new": True, "early": True}
        queue.start(table.project, user, NAME.key, _early(table), arguments, quick=True)
    return queue.start(table.project, user, NAME.key, table.key, {"table": table.pk, "only_new": only_new})


def name_unfinished(project: Project, user: User) -> None:
    for table in unfinished_tables(project):
        start_naming(table, user)


def latest_naming(table: Table) -> Job | None:
    return queue.latest(table.project, NAME.key, table.key)


def stop_naming(table: Table) -> None:
    for subject in (table.key, _early(table)):
        if job := queue.latest(table.project, NAME.key, subject):
            queue.cancel(job)


def _early(table: Table) -> str:
    """The subject of the quick run that shows names while the other waits for its model."""
    return f"{table.key}/early"
