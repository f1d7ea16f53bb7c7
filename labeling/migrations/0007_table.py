from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labeling", "0006_drop_own_imports"),
    ]

    operations = [
        migrations.AddField(
            model_name="column",
            name="evidence",
            field=models.JSONField(
                default=dict, help_text="Derived: a file's id, and how it writes the values."
            ),
        ),
        migrations.AddField(
            model_name="column",
            name="rules",
            field=models.JSONField(
                help_text="A person's, which replace the type that all its cells have.", null=True
            ),
        ),
    ]
