from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("projects", "0004_link_old_entries")]

    operations = [
        migrations.AddField(
            model_name="project",
            name="erased_at",
            field=models.DateTimeField(help_text="Set while a job deletes its rows.", null=True),
        ),
        migrations.AddField(
            model_name="upload",
            name="discarded_at",
            field=models.DateTimeField(help_text="Set while workers delete its chunks.", null=True),
        ),
    ]
