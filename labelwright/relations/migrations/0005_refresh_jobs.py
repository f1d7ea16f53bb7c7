"""The jobs with which release 0.1.0 kept an index of an app's rows now make that relation's parts."""

from typing import Any

from django.db import migrations
from django.db.models import F

_RELATIONS = {"annotation.refilter": "ads", "extraction.check": "table"}


def convert(apps: Any, schema_editor: Any) -> None:
    """A program may be waiting for one, so the newest keeps its id."""
    jobs = apps.get_model("jobs.Job").objects
    for kind, relation in _RELATIONS.items():
        jobs.filter(whole__kind=kind).delete()
        jobs.filter(kind=kind, state__in=["failed", "cancelled"]).delete()
        active = jobs.filter(kind=kind, state__in=["queued", "running"])
        newest = dict(active.order_by("pk").values_list("project", "pk"))
        active.exclude(pk__in=newest.values()).delete()
        active.update(state="queued", attempt=F("attempt") + 1, worker="", cancel_requested=False)
        whole = {"is_split": False, "stage": "whole"}
        jobs.filter(kind=kind).update(kind="relations.refresh", subject=relation, **whole)


class Migration(migrations.Migration):
    dependencies = [("relations", "0004_table"), ("jobs", "0001_initial")]
    operations = [migrations.RunPython(convert, migrations.RunPython.noop)]
