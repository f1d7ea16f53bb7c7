from typing import Any

from django.db import migrations


def forget_lenders_names(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects.filter(kind="annotation.borrow", state="done").order_by("pk")
    for stored in apps.get_model("annotation", "StoredModel").objects.filter(borrowed=True).defer("content"):
        if job := jobs.filter(project=stored.corpus.project_id).last():
            projects = apps.get_model("projects", "Project").objects
            stored.lender = projects.filter(pk=job.arguments["project"]).first()
            stored.save(update_fields=["lender"])
    entries = apps.get_model("projects", "HistoryEntry").objects.filter(kind="annotation.borrow")
    entries.filter(summary__startswith="Took").update(summary="Took the model of another project")
    entries.exclude(summary__startswith="Took").update(summary="Adotou o modelo de outro projeto")


def complete_changes_of_settings(apps: Any, schema_editor: Any) -> None:
    """Undo compares all the settings."""
    for entry in apps.get_model("projects", "HistoryEntry").objects.filter(kind="annotation.settings"):
        for settings in entry.payload.values():
            settings["annotator_fields"] = []
        entry.save(update_fields=["payload"])


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_annotator_fields_and_lender"), ("jobs", "0001_initial")]

    operations = [
        migrations.RunPython(forget_lenders_names, migrations.RunPython.noop),
        migrations.RunPython(complete_changes_of_settings, migrations.RunPython.noop),
    ]
