"""What a person says that a table is about."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from labeling.models import Table
from labeling.services import jobs
from labelwright.jobs.models import Job
from labelwright.projects import history
from labelwright.projects.kinds import Kind, register
from labelwright.projects.models import HistoryEntry


@transaction.atomic
def describe(table: Table, user: User, about: str) -> Job:
    """And names its columns again."""
    history.lock(table.project)
    before = Table.objects.values_list("about", flat=True).get(pk=table.pk)
    if about != before:
        Table.objects.filter(pk=table.pk).update(about=about)
        values, payload = {"table": table.name, "about": about}, {"table": table.pk, "before": before}
        history.record(table.project, user, DESCRIBE, values, payload, changed=[f"about/{table.pk}"])
    return jobs.start_naming(table, user)


def _put_back(entry: HistoryEntry) -> None:
    Table.objects.filter(pk=entry.payload["table"]).update(about=entry.payload["before"])


DESCRIBE = register(
    Kind(
        "labeling.describe",
        _("Names of columns"),
        _("%(table)s: Said that it is about “%(about)s”"),
        _put_back,
    )
)
