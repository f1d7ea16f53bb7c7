import django.db.models.deletion
from django.db import migrations, models

CASCADE = django.db.models.deletion.CASCADE


class Migration(migrations.Migration):
    dependencies = [("labeling", "0003_forget_lenders_names"), ("imports", "0001_initial")]

    operations = [
        migrations.AddField(
            "table",
            "source",
            models.OneToOneField("imports.source", CASCADE, null=True, related_name="table"),
        ),
        migrations.AddField(
            "table",
            "file",
            models.ForeignKey(
                "imports.file",
                django.db.models.deletion.SET_NULL,
                null=True,
                related_name="+",
                help_text="The one that its columns are from.",
            ),
        ),
        migrations.AddField(
            "rowblock", "file", models.ForeignKey("imports.file", CASCADE, null=True, related_name="blocks")
        ),
        migrations.AlterField(
            "column",
            "position",
            models.PositiveIntegerField(null=True, help_text="Null while the table's file lacks it."),
        ),
        migrations.AlterField(
            "column", "header", models.TextField(blank=True, help_text="Only if the first row is one.")
        ),
        migrations.CreateModel(
            "TableFile",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file", models.OneToOneField("imports.file", CASCADE, related_name="table_file")),
                ("table", models.ForeignKey("labeling.table", CASCADE, related_name="table_files")),
                (
                    "columns",
                    models.JSONField(
                        default=list, help_text="In order, the fields of each Column, with its id."
                    ),
                ),
                (
                    "sample",
                    models.JSONField(default=dict, help_text="The rows that the engine sees, drawn once."),
                ),
            ],
        ),
    ]
