from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0005_one_type_a_column"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RenameModel("Prediction", "Suggestion"),
        migrations.AlterField(
            "suggestion",
            "ad",
            models.OneToOneField(
                "annotation.ad", models.CASCADE, primary_key=True, related_name="suggestion", serialize=False
            ),
        ),
        migrations.RemoveConstraint("tagging", "one_tagging_an_ad_and_person"),
        migrations.AddField("tagging", "suggestions", models.JSONField(null=True)),
        migrations.AlterField("tagging", "values", models.JSONField(null=True)),
        migrations.AlterField(
            "tagging", "ad", models.ForeignKey("annotation.ad", models.CASCADE, related_name="taggings")
        ),
        migrations.RemoveConstraint("storedmodel", "one_model_a_purpose"),
        migrations.AddField("storedmodel", "in_use", models.BooleanField(default=True)),
        migrations.AddConstraint(
            "storedmodel",
            models.UniqueConstraint(
                fields=("corpus", "borrowed"), condition=models.Q(in_use=True), name="one_model_a_purpose"
            ),
        ),
    ]
