"""Release 0.1.0 did not note which project a name came from, so that is found from the name itself."""

from typing import Any

from django.db import migrations


def find_lenders(apps: Any, schema_editor: Any) -> None:
    approved_in: dict[str, set[int]] = {}
    for name, project in apps.get_model("labeling", "Decision").objects.values_list(
        "name", "column__table__project"
    ):
        approved_in.setdefault(name, set()).add(project)
    for table in apps.get_model("labeling", "Table").objects.all():
        suggestions = apps.get_model("labeling", "Suggestion").objects.filter(column__table=table)
        names = {
            candidate["label"]
            for candidates in suggestions.values_list("candidates", flat=True)
            for candidate in candidates
            if candidate["origin"] == "approved before"
        }
        if not names <= approved_in.keys():  # Nothing tells whose it was. The next run makes them again.
            suggestions.delete()
        else:
            lenders = {project for name in names for project in approved_in[name]}
            table.names_from.set(lenders - {table.project_id})


def retitle_lists(apps: Any, schema_editor: Any) -> None:
    """A list that was taken from ads or from a mapping may have their project's name for a title."""
    entries = apps.get_model("projects", "HistoryEntry").objects
    projects = apps.get_model("projects", "Project").objects.exclude(workflow_key="labeling")
    renamings = entries.filter(kind="projects.rename", project__in=projects).values_list("payload", "project")
    ids = {payload["before"]: pk for payload, pk in renamings} | dict(projects.values_list("name", "pk"))
    for name_list in apps.get_model("labeling", "NameList").objects.all():
        if not (lender := ids.get(name_list.title) or ids.get(name_list.title.rpartition(" (")[0])):
            continue
        old, name_list.title = f"“{name_list.title}”", f"project-{lender}"
        new = f"“{name_list.title}”"
        name_list.save(update_fields=["title"])
        for entry in entries.filter(payload__model="namelist", payload__id=name_list.pk):
            entry.summary = entry.summary.replace(old, new)
            entry.save(update_fields=["summary"])
        suggestions = apps.get_model("labeling", "Suggestion").objects.only("candidates")
        for suggestion in suggestions.filter(column__table__project=name_list.project_id):
            for candidate in suggestion.candidates:
                candidate["reason"] = candidate["reason"].replace(old, new)
            suggestion.save(update_fields=["candidates"])


class Migration(migrations.Migration):
    dependencies = [("labeling", "0002_names_from")]

    operations = [
        migrations.RunPython(find_lenders, migrations.RunPython.noop),
        migrations.RunPython(retitle_lists, migrations.RunPython.noop),
    ]
