from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0003_forget_lenders_names"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="attribute",
            name="attribute_type_known",
        ),
        migrations.AddField(
            model_name="attribute",
            name="constraints",
            field=models.JSONField(default=dict),
        ),
        migrations.AlterField(
            model_name="attribute",
            name="repeats",
            field=models.CharField(default="best", max_length=10, verbose_name="If repeated"),
        ),
        migrations.AlterField(
            model_name="attribute",
            name="type",
            field=models.CharField(
                choices=[
                    ("text", "Text"),
                    ("category", "Category"),
                    ("integer", "Whole number"),
                    ("number", "Number"),
                    ("year", "Year"),
                    ("date", "Date"),
                    ("datetime", "Date and time"),
                    ("boolean", "Yes or no"),
                ],
                default="text",
                max_length=10,
                verbose_name="Type",
            ),
        ),
        migrations.AddConstraint(
            model_name="attribute",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "type__in",
                        ["text", "category", "integer", "number", "year", "boolean", "date", "datetime"],
                    )
                ),
                name="attribute_type_known",
            ),
        ),
    ]
