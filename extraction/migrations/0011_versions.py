from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("extraction", "0010_table"),
    ]

    operations = [
        migrations.AddField(
            model_name="approval",
            name="recipe",
            field=models.JSONField(
                help_text="If a recipe brought it: its `examples`, by column id, and its site's `format`.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="record",
            name="first_id",
            field=models.BigIntegerField(
                help_text="Of the row's first version, if this is a later one.", null=True
            ),
        ),
        migrations.AddField(
            model_name="recordset",
            name="needs_look",
            field=models.BooleanField(
                default=False,
                help_text="It fits its approval, but has a field more or less, which nobody has seen.",
            ),
        ),
        migrations.AddField(
            model_name="target",
            name="recipe",
            field=models.JSONField(
                default=dict,
                help_text="What a recipe gave the model to learn from: `rows` and `labelled`, by column id.",
            ),
        ),
        migrations.AlterField(
            model_name="recordset",
            name="revision",
            field=models.PositiveIntegerField(
                default=1,
                help_text="A hash of which of its records are there, and of the files that they are read from.",
            ),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("first_id__isnull", False)), fields=["first_id"], name="record_by_row"
            ),
        ),
    ]
