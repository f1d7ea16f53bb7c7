from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labeling", "0001_initial"),
        ("projects", "0002_erasure"),
    ]

    operations = [
        migrations.AddField(
            model_name="table",
            name="names_from",
            field=models.ManyToManyField(
                help_text="The other projects whose approved names its suggestions hold.",
                related_name="+",
                to="projects.project",
            ),
        ),
        migrations.AddField(
            model_name="table",
            name="without_model",
            field=models.BooleanField(default=False, help_text="Its last run could not get the model."),
        ),
    ]
