from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0010_move_to_files")]

    operations = [
        migrations.RemoveConstraint("tagging", "one_tagging_an_ad_and_person"),
        migrations.RemoveField("tagging", "batch"),
        migrations.AddConstraint(
            "tagging",
            models.UniqueConstraint(
                fields=("ad", "person", "review"),
                condition=models.Q(file=None),
                name="one_tagging_an_ad_and_person",
            ),
        ),
        migrations.RemoveField("ad", "batch"),
        migrations.RemoveField("ad", "line"),
        migrations.RemoveField("corpus", "last_number"),
        migrations.RemoveField("corpus", "removed_batches"),
        migrations.RemoveField("corpus", "size"),
        migrations.DeleteModel("Batch"),
    ]
