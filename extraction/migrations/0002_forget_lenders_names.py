"""Release 0.1.0 gave the copy of a relation its name, which may be that of a project that others cannot see."""

import re
from typing import Any

from django.db import migrations


def rename_copies(apps: Any, schema_editor: Any) -> None:
    projects = apps.get_model("projects", "Project").objects
    entries = apps.get_model("projects", "HistoryEntry").objects
    for intake in apps.get_model("extraction", "Intake").objects.exclude(relation=""):
        lender, _slash, key = intake.relation.partition("/")
        renamings = entries.filter(project=lender, kind="projects.rename").values_list("payload", flat=True)
        names = {*projects.filter(pk=lender).values_list("name", flat=True)}
        names |= {payload["before"] for payload in renamings}
        is_named_after_it = key == "ads" or names & {intake.name, intake.name.rpartition(" (")[0]}
        if is_named_after_it and int(lender) != intake.target.project_id:
            _rename(apps, intake, f"project-{lender}-{key}")


def _rename(apps: Any, intake: Any, new: str) -> None:
    old, intake.name, target = intake.name, new, intake.target
    intake.save(update_fields=["name"])
    intake.batches.filter(source=old[:200]).update(source=new)
    if not target.sites.filter(name=new, live=True).exists():
        target.sites.filter(name=old[:200], batches__intake=intake).update(name=new)
    names_target = intake.kind == "rows"
    if names_target and target.name == old[:200]:
        target.name = new
        target.save(update_fields=["name"])
    whole_name = re.compile(rf"(?<![\w-]){re.escape(old)}(?![\w-])")
    for entry in target.project.history.filter(kind__startswith="extraction."):
        entry.summary = whole_name.sub(new, entry.summary)
        # Undo compares the target with these.
        for state in entry.payload.values() if names_target and entry.kind == "extraction.edit" else ():
            if state["name"] == old[:200]:
                state["name"] = new
        entry.save(update_fields=["summary", "payload"])
    for job in apps.get_model("jobs", "Job").objects.filter(project=target.project_id):
        job.step, job.error = whole_name.sub(new, job.step), whole_name.sub(new, job.error)
        job.notices = [whole_name.sub(new, notice) for notice in job.notices]
        job.save(update_fields=["step", "error", "notices"])


class Migration(migrations.Migration):
    dependencies = [("extraction", "0001_initial"), ("jobs", "0001_initial")]

    operations = [migrations.RunPython(rename_copies, migrations.RunPython.noop)]
