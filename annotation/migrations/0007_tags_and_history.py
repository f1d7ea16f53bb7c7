"""Says which of release 0.1.0's taggings take the model's suggestions, and gives its entries their links."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef, Q

from labelwright.projects.old_entries import link_old_entries

_DECIDED = ["tagged", "empty"]


def update_taggings(apps: Any, schema_editor: Any) -> None:
    taggings = apps.get_model("annotation.Tagging").objects
    has_spans = Exists(apps.get_model("annotation.TaggedSpan").objects.filter(tagging=OuterRef("pk")))
    taggings.filter(Q(state__in=_DECIDED) | Q(has_spans, state="returned")).update(suggestions=[])
    taggings.filter(~has_spans, suggestions__isnull=True).update(values=None)


def link_entries(apps: Any, schema_editor: Any) -> None:
    entries = apps.get_model("projects.HistoryEntry").objects
    borrowed = apps.get_model("annotation.StoredModel").objects.filter(borrowed=True)
    for project_id, model_id in borrowed.values_list("corpus__project", "pk"):
        taken = entries.filter(project=project_id, kind="annotation.borrow", undone_at=None).order_by("pk")
        if entry := taken.last():
            row = {"where": {"id": model_id}, "before": {"in_use": False}, "after": {"in_use": True}}
            entries.filter(pk=entry.pk).update(payload={"rows": [row]})
    link_old_entries(apps, "annotation.save", _of_save)
    link_old_entries(apps, "annotation.attribute", _of_attribute)
    link_old_entries(apps, "annotation.settings", lambda entry: {"changed": ["settings"]})
    for kind in ("annotation.borrow", "annotation.own_model"):
        link_old_entries(apps, kind, lambda entry: {"changed": ["model"]})


def _of_save(entry: Any) -> dict[str, list[str]]:
    if content := entry.payload["before"]["content"]:
        was_finished = content["state"] in _DECIDED or (content["state"] == "returned" and content["spans"])
        content["suggestions"] = [] if was_finished else None
    return {"changed": [f"ad/{entry.payload['ad']}"]}


def _of_attribute(entry: Any) -> dict[str, list[str]]:
    before, after = entry.payload["before"], entry.payload["after"]
    things = {"changed": [f"attribute/{entry.payload['attribute']}"]}
    if before["active"] != after["active"]:
        things["made" if after["active"] else "removed"] = [f"attribute/{entry.payload['attribute']}/in-use"]
    if into := after["merged_into_id"] or before["merged_into_id"]:
        things["needs"] = [f"attribute/{into}/in-use"]
    return things


class Migration(migrations.Migration):
    dependencies = [("annotation", "0006_suggestions"), ("projects", "0003_history_links")]

    operations = [
        migrations.RunPython(update_taggings, migrations.RunPython.noop),
        migrations.RunPython(link_entries, migrations.RunPython.noop),
    ]
