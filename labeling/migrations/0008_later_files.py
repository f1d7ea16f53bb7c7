import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("imports", "0002_later_files"),
        ("labeling", "0007_table"),
    ]

    operations = [
        migrations.AddField(
            model_name="column",
            name="is_mixed",
            field=models.BooleanField(default=False, help_text="The files write it in different ways."),
        ),
        migrations.AddField(
            model_name="column",
            name="place",
            field=models.PositiveIntegerField(
                help_text="In a later file's rows. No other file moves it.", null=True
            ),
        ),
        migrations.AddField(
            model_name="column",
            name="recipe_parser",
            field=models.JSONField(help_text="It comes before those of the files.", null=True),
        ),
        migrations.AddField(
            model_name="table",
            name="has_later_files",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="tablefile",
            name="width",
            field=models.PositiveIntegerField(
                default=0, help_text="The length of `columns`, which is slow to load."
            ),
        ),
        migrations.AlterField(
            model_name="column",
            name="evidence",
            field=models.JSONField(
                default=dict, help_text="Derived: by file id, how that writes the values."
            ),
        ),
        migrations.AlterField(
            model_name="column",
            name="position",
            field=models.PositiveIntegerField(help_text="Null while the table's files lack it.", null=True),
        ),
        migrations.AlterField(
            model_name="table",
            name="file",
            field=models.ForeignKey(
                help_text="The oldest that is present.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="imports.file",
            ),
        ),
        migrations.AlterField(
            model_name="tablefile",
            name="columns",
            field=models.JSONField(
                default=list, help_text="For each place in its rows, the fields and the id of a Column."
            ),
        ),
    ]
