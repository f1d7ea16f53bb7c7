from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0001_initial")]

    operations = [
        migrations.AddField("corpus", "annotator_fields", models.JSONField(default=list)),
        migrations.AddField(
            "storedmodel",
            "lender",
            models.ForeignKey("projects.project", models.SET_NULL, null=True, related_name="+"),
        ),
        # So that the column can be added back.
        migrations.AlterField("storedmodel", "source_name", models.CharField(max_length=200, default="")),
        migrations.RemoveField("storedmodel", "source_name"),
    ]
