from typing import Any

from django.db import migrations, models


def rename_keys(apps: Any, schema_editor: Any) -> None:
    for job in apps.get_model("jobs.Job").objects.filter(whole__kind="extraction.check", stage="part"):
        job.arguments["record_set"] = job.arguments.pop("batch")
        job.save(update_fields=["arguments"])
    for entry in apps.get_model("projects.HistoryEntry").objects.filter(kind="extraction.reopen"):
        entry.payload["record_sets"] = entry.payload.pop("batches")
        entry.save(update_fields=["payload"])


class Migration(migrations.Migration):
    dependencies = [("extraction", "0004_settle_formats")]

    operations = [
        migrations.RemoveConstraint("record", "record_numbered_once"),
        migrations.RenameModel("Batch", "RecordSet"),
        migrations.RenameModel("Proposal", "Suggestion"),
        migrations.RenameField("record", "batch", "record_set"),
        migrations.RenameField("parcel", "batch", "record_set"),
        migrations.RenameField("finding", "batch", "record_set"),
        migrations.RenameField("target", "lessons", "training_version"),
        migrations.RenameField("report", "lessons", "training_version"),
        migrations.RemoveField("target", "version"),
        migrations.AddConstraint(
            "record", models.UniqueConstraint(fields=["record_set", "number"], name="record_numbered_once")
        ),
        migrations.RunPython(rename_keys, migrations.RunPython.noop),
    ]
