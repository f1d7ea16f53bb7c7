import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("imports", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="RecipeSource",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("series", models.IntegerField(default=0)),
                ("known", models.JSONField()),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="digests",
            name="digests_start_once",
        ),
        migrations.AddField(
            model_name="digests",
            name="columns",
            field=models.CharField(
                blank=True, help_text="A hash of those; empty for whole rows.", max_length=32
            ),
        ),
        migrations.AddField(
            model_name="file",
            name="comparison",
            field=models.JSONField(default=dict, help_text="Of a later file with the rows before it."),
        ),
        migrations.AddField(
            model_name="file",
            name="later",
            field=models.JSONField(default=dict, help_text="What it is a later file of, and how: `Choices`."),
        ),
        migrations.AddField(
            model_name="file",
            name="subject",
            field=models.CharField(
                blank=True, help_text="Of the import that it takes turns with.", max_length=64
            ),
        ),
        migrations.AddField(
            model_name="holding",
            name="columns",
            field=models.JSONField(
                default=list, help_text="In order: the source's name for each, and its header."
            ),
        ),
        migrations.AddField(
            model_name="holding",
            name="is_later",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="holding",
            name="key",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="holding",
            name="mode",
            field=models.CharField(
                blank=True, help_text="If someone chose; else its rows were added.", max_length=10
            ),
        ),
        migrations.AddField(
            model_name="holding",
            name="packed_ids",
            field=models.BinaryField(default=bytes, help_text="The ids of those rows."),
        ),
        migrations.AddField(
            model_name="holding",
            name="packed_versions",
            field=models.BinaryField(default=bytes, help_text="The numbers that it gave to known rows."),
        ),
        migrations.AddField(
            model_name="holding",
            name="series",
            field=models.IntegerField(default=0, help_text="Shared by files that follow one another."),
        ),
        migrations.AddField(
            model_name="holding",
            name="turn",
            field=models.PositiveIntegerField(
                default=0, help_text="Of two versions of a row, the later turn's holds."
            ),
        ),
        migrations.AddConstraint(
            model_name="digests",
            constraint=models.UniqueConstraint(
                fields=("source", "columns", "start"), name="digests_start_once"
            ),
        ),
        migrations.AddField(
            model_name="recipesource",
            name="source",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="recipes", to="imports.source"
            ),
        ),
    ]
