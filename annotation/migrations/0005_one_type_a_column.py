"""Keeps what release 0.1.0's attributes meant, now that a column holds one type and "best" is the default."""

from typing import Any

from django.db import migrations


def update_attributes(apps: Any, schema_editor: Any) -> None:
    attributes = apps.get_model("annotation.Attribute").objects
    spans = apps.get_model("annotation.TaggedSpan").objects
    changes = apps.get_model("projects.HistoryEntry").objects.filter(
        kind="annotation.attribute", undone_at=None
    )
    chosen = {
        payload["attribute"]
        for payload in changes.values_list("payload", flat=True)
        if payload["before"]["repeats"] != payload["after"]["repeats"]
    }
    for attribute in list(attributes.all()):
        own = spans.filter(attribute=attribute) | spans.filter(attribute__merged_into=attribute)
        # Metadata alone gave yes, whatever the type. One that has nothing else was meant as yes or no.
        if own.exists() and not own.filter(meta=False).exists():
            attribute.type = "boolean"
        if attribute.pk not in chosen and attribute.type != "text":
            attribute.repeats = "best"
        attribute.save()


class Migration(migrations.Migration):
    dependencies = [("annotation", "0004_rules")]
    operations = [migrations.RunPython(update_attributes, migrations.RunPython.noop)]
