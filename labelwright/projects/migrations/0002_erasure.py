from typing import Any

from django.conf import settings
from django.db import migrations, models
from django.utils import timezone


def finish_earlier_erasures(apps: Any, schema_editor: Any) -> None:
    """Release 0.1.0 left erased text on disk, and no record of having erased it."""
    if apps.get_model(settings.AUTH_USER_MODEL).objects.exists():
        apps.get_model("projects", "Erasure").objects.create(compact_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Erasure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("erased_at", models.DateTimeField(auto_now_add=True)),
                (
                    "compact_at",
                    models.DateTimeField(help_text="The next try. Null once no trace is left.", null=True),
                ),
            ],
        ),
        migrations.RunPython(finish_earlier_erasures, migrations.RunPython.noop),
    ]
