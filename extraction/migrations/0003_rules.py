from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("extraction", "0002_forget_lenders_names"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="column",
            name="target_column_type_known",
        ),
        migrations.AddField(
            model_name="batch",
            name="format",
            field=models.JSONField(default=dict, help_text="How it writes its values: a SourceFormat."),
        ),
        migrations.AddField(
            model_name="column",
            name="constraints",
            field=models.JSONField(default=dict, help_text="Its other rules: see `Rules.constraints`."),
        ),
        migrations.AddConstraint(
            model_name="column",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "type__in",
                        ["text", "category", "integer", "number", "year", "boolean", "date", "datetime"],
                    )
                ),
                name="target_column_type_known",
            ),
        ),
    ]
