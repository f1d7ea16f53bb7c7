from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0008_tagging_constraints"), ("imports", "0001_initial")]

    operations = [
        migrations.RemoveConstraint("corpus", "corpus_distinct_within_size"),
        migrations.AddField(
            "corpus",
            "source",
            models.OneToOneField("imports.source", models.CASCADE, null=True, related_name="+"),
        ),
        migrations.AddField(
            "tagging", "file", models.ForeignKey("imports.file", models.CASCADE, null=True, related_name="+")
        ),
    ]
