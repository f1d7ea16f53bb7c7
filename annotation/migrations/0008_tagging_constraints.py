from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0007_tags_and_history")]

    operations = [
        migrations.AddConstraint(
            "tagging",
            models.CheckConstraint(
                condition=~models.Q(state__in=["tagged", "empty"]) | models.Q(suggestions__isnull=False),
                name="finished_takes_no_suggestion",
            ),
        ),
        migrations.AddConstraint(
            "tagging",
            models.UniqueConstraint(
                fields=("ad", "person", "review"),
                condition=models.Q(batch=None),
                name="one_tagging_an_ad_and_person",
            ),
        ),
    ]
