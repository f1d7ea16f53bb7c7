"""Release 0.1.0 kept no digests of the rows that it sent, so an append must compare with those tables."""

from typing import Any

from django.db import migrations


def note_tables(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    exports = apps.get_model("relations", "Export").objects.using(database).exclude(transaction_id="")
    deliveries = apps.get_model("relations", "Delivery").objects.using(database)
    for table in exports.values("project_id", "connection", "table").distinct():
        deliveries.create(**table, committed=True, complete=False)


class Migration(migrations.Migration):
    dependencies = [("relations", "0002_grants_and_deliveries")]

    operations = [migrations.RunPython(note_tables, migrations.RunPython.noop)]
