"""A table has had one file so far, so each column's place is its position."""

from typing import Any

from django.db import migrations
from django.db.models import F


def place_columns(apps: Any, _editor: Any) -> None:
    apps.get_model("labeling", "Column").objects.update(place=F("position"), evidence={})
    files = apps.get_model("labeling", "TableFile").objects
    for pk, columns in files.values_list("pk", "columns").iterator(100):
        files.filter(pk=pk).update(width=len(columns))


class Migration(migrations.Migration):
    dependencies = [("labeling", "0008_later_files")]
    operations = [migrations.RunPython(place_columns, migrations.RunPython.noop)]
