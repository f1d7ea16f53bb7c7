"""Notes the units of the sites that are approved already, so that later sites are held to them."""

from typing import Any

from django.db import migrations


def note_units(apps: Any, schema_editor: Any) -> None:
    # They need numpy, and every start loads the migrations.
    from extraction.engine.layouts.layout import Layout
    from extraction.engine.table.formats import SourceFormat
    from extraction.engine.table.units import units_of_site

    for approval in apps.get_model("extraction", "Approval").objects.select_related("site").order_by("pk"):
        if first := approval.record_sets.order_by("pk").first():
            slots, written = (
                Layout.from_json(approval.site.layout).slots,
                SourceFormat.from_json(first.format),
            )
            approval.units = units_of_site(
                slots, {slot: str(pk) for slot, pk in approval.mapping if pk}, written
            )
            approval.save(update_fields=["units"])


class Migration(migrations.Migration):
    dependencies = [("extraction", "0012_reshapes")]

    operations = [migrations.RunPython(note_units, migrations.RunPython.noop)]
