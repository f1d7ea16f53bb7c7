"""No file of ads has followed another so far, so none may be replaced with another."""

from typing import Any

from django.db import migrations
from django.db.models import F


def start_series(apps: Any, _editor: Any) -> None:
    apps.get_model("imports", "Holding").objects.filter(file__kind="ads").update(series=F("file_id"))


class Migration(migrations.Migration):
    dependencies = [("annotation", "0016_versions"), ("imports", "0002_later_files")]
    operations = [migrations.RunPython(start_series, migrations.RunPython.noop)]
