"""Release 0.1.0 kept a format in each site's layout, settled on a sample. This settles it on all records."""

import re
from itertools import islice
from typing import Any

from django.db import migrations
from django.db.models import F

from extraction.engine.table.formats import SourceFormat
from labelwright.files.records import Element, Record

_TABLE = re.compile(r"\.(?:csv|tsv|tab|txt|xlsx|xlsm|xls|ods)(?:\.gz)?$", re.IGNORECASE)
_AT_ONCE = 2000


def settle(apps: Any, schema_editor: Any) -> None:
    batches = apps.get_model("extraction.Batch").objects
    for pk in list(batches.values_list("pk", flat=True)):
        batch = batches.select_related("intake").get(pk=pk)
        intake = batch.intake
        written = SourceFormat(bool(intake.kind == "rows" or intake.relation or _TABLE.search(intake.name)))
        stored = batch.records.values_list("elements", "slots").iterator(_AT_ONCE)
        while part := list(islice(stored, _AT_ONCE)):
            records = [_record(elements) for elements, _slots in part]
            written.add_named(records)
            if batch.site_id:
                written.add_unnamed(records, [slots for _elements, slots in part])
        for parcel in apps.get_model("extraction.Parcel").objects.filter(batch=batch).iterator(10):
            written.add_named(_record(elements) for _line, _digest, elements, _labels in parcel.records)
        earlier = batches.filter(site_id=batch.site_id, live=True, pk__lt=pk).order_by("pk").last()
        if batch.site_id and earlier:
            written.inherit(SourceFormat.from_json(earlier.format))
        changed = {"format": written.to_json(), "new_layout": _without_format(batch.new_layout)}
        batches.filter(pk=pk).update(revision=F("revision") + 1, **changed)
    sites = apps.get_model("extraction.Site").objects
    for pk in list(sites.values_list("pk", flat=True)):
        sites.filter(pk=pk).update(layout=_without_format(sites.get(pk=pk).layout))


def _record(elements: list[list[str]]) -> Record:
    return Record("", tuple(Element(text, None, path, key) for text, path, key in elements))


def _without_format(layout: dict[str, Any]) -> dict[str, Any]:
    for slot in layout.get("slots", []):
        slot.pop("decimal", None)
        slot.pop("date_order", None)
    return layout


class Migration(migrations.Migration):
    dependencies = [("extraction", "0003_rules")]
    operations = [migrations.RunPython(settle, migrations.RunPython.noop)]
