"""Makes room for the shared files and sources. The next migration fills it."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("extraction", "0005_names"), ("imports", "0001_initial")]

    operations = [
        migrations.RemoveConstraint("recordset", "one_batch_a_source"),
        migrations.RemoveConstraint("recordset", "batch_checked_no_further"),
        migrations.RenameField("recordset", "source", "name"),
        migrations.RenameField("recordset", "size", "total"),
        migrations.AlterField(
            "recordset",
            "intake",
            models.ForeignKey("extraction.intake", models.CASCADE, related_name="record_sets"),
        ),
        migrations.AlterField(
            "recordset",
            "site",
            models.ForeignKey("extraction.site", models.CASCADE, null=True, related_name="record_sets"),
        ),
        migrations.AddField(
            "target",
            "removed",
            models.BooleanField(default=False, help_text="Undone. It stays for the files in the bin."),
        ),
        migrations.AddField(
            "site",
            "source",
            models.OneToOneField("imports.source", models.CASCADE, null=True, related_name="site"),
        ),
        migrations.AddField(
            "recordset",
            "target",
            models.ForeignKey("extraction.target", models.CASCADE, null=True, related_name="all_sets"),
        ),
        migrations.AddField(
            "recordset",
            "file",
            models.ForeignKey("imports.file", models.RESTRICT, null=True, related_name="record_sets"),
        ),
        migrations.AddField(
            "recordset",
            "source",
            models.ForeignKey("imports.source", models.CASCADE, null=True, related_name="record_sets"),
        ),
        migrations.AddField(
            "recordset",
            "start",
            models.PositiveIntegerField(default=1, help_text="The source's number for its first record."),
        ),
        migrations.AddField(
            "recordset", "size", models.PositiveIntegerField(default=0, help_text="Those that are there.")
        ),
    ]
