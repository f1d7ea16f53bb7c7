from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("imports", "0002_later_files")]

    operations = [
        migrations.AddField(
            model_name="file",
            name="row_length",
            field=models.PositiveIntegerField(
                db_default=0, default=0, help_text="The mean, in characters, if known. It sizes batches."
            ),
        ),
    ]
