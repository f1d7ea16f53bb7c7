from typing import Any

from django.db import migrations

from labelwright.projects.old_entries import link_old_entries


def link(apps: Any, schema_editor: Any) -> None:
    link_old_entries(apps, "projects.rename", lambda entry: {"changed": ["project/name"]})
    link_old_entries(apps, "projects.join", lambda entry: {"changed": [f"member/{entry.user_id}"]})
    link_old_entries(apps, "projects.role", lambda entry: {"changed": [f"member/{entry.payload['user']}"]})


class Migration(migrations.Migration):
    dependencies = [("projects", "0003_history_links")]

    operations = [migrations.RunPython(link, migrations.RunPython.noop)]
