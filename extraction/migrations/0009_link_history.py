"""Names what each entry of release 0.1.0 changed, so that the one rule for undo covers it."""

from typing import Any

from django.db import migrations

from labelwright.projects.old_entries import link_old_entries

Things = dict[str, list[str]]


def link(apps: Any, schema_editor: Any) -> None:
    def approved(entry: Any) -> Things:
        done = entry.payload["approvals"]
        found = apps.get_model("extraction.Approval").objects.filter(pk__in=[e["approval"] for e in done])
        used = [column_id for approval in found for _slot, column_id in approval.mapping]
        return {"removed": [f"site/{each['site']}/open" for each in done], "needs": _needs(used)}

    link_old_entries(apps, "extraction.create", lambda entry: {"made": ["target"]})
    link_old_entries(apps, "extraction.edit", _edited)
    link_old_entries(apps, "extraction.choose", _chosen)
    link_old_entries(apps, "extraction.correct", _corrected)
    link_old_entries(apps, "extraction.approve", approved)
    link_old_entries(apps, "extraction.reopen", _reopened)


def _needs(column_ids: list[int | None]) -> list[str]:
    return ["target", *(f"column/{column_id}" for column_id in column_ids if column_id)]


def _edited(entry: Any) -> Things:
    had, has = ({f"column/{c['id']}" for c in entry.payload[when]["columns"]} for when in ("before", "after"))
    return {"changed": ["target"], "made": [*has - had], "removed": [*had - has]}


def _chosen(entry: Any) -> Things:
    site, slot, before, after = (entry.payload[key] for key in ("site", "slot", "before", "after"))
    row = {"where": {"site_id": site, "slot": slot}, "after": {"column_id": after[0]}}
    entry.payload = {"site": site, "rows": [row | {"before": {"column_id": before[0]} if before else None}]}
    return {"changed": [f"site/{site}/field/{slot}"], "needs": [*_needs(after), f"site/{site}/open"]}


def _corrected(entry: Any) -> Things:
    used = [column_id for _element, column_id in entry.payload["after"]["overrides"]]
    return {"changed": [f"record/{entry.payload['record']}"], "needs": _needs(used)}


def _reopened(entry: Any) -> Things:
    return {"made": [f"site/{entry.payload['site']}/open"], "needs": ["target"]}


class Migration(migrations.Migration):
    dependencies = [("extraction", "0008_drop_intakes"), ("projects", "0003_history_links")]
    operations = [migrations.RunPython(link, migrations.RunPython.noop)]
