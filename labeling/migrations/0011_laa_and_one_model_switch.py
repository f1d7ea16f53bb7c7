"""Gives stored candidates their LAA, and leaves the choice of model as the one way to turn it off."""

from typing import Any

from django.db import migrations

_DOCUMENTS = ("Your documents", "Seus documentos")


def _laa(evidence: dict[str, Any]) -> dict[str, float]:
    """Estimates are shares already, of more names than were kept."""
    rows = [row for row in evidence["weights"] if any(row)]
    totals = [1 if evidence["estimated"] else sum(filter(None, row)) for row in rows]
    return {
        label: sum((row[place] or 0) / total for row, total in zip(rows, totals, strict=True)) / len(rows)
        for place, label in enumerate(evidence["labels"] if rows else ())
    }


def add_laa(apps: Any, schema_editor: Any) -> None:
    suggestions = apps.get_model("labeling", "Suggestion").objects
    for pk in list(suggestions.values_list("pk", flat=True)):
        suggestion = suggestions.get(pk=pk)
        if [each["origin"] for each in suggestion.candidates] == ["decided"]:
            # It only repeats the column's decision, and would be approved again if that were reopened.
            suggestion.confident, suggestion.weak, suggestion.confidence = False, True, 0
        suggestion.evidence.sort(key=lambda each: (not _laa(each), each["estimated"]))
        for each in suggestion.evidence:
            each["key"] = "corpus" if each["source"] in _DOCUMENTS else each["source"]
        laa = _laa(suggestion.evidence[0]) if suggestion.evidence else {}
        for each in suggestion.candidates:
            each |= {"laa": laa.get(each["label"]), "points": {}, "unstyled": each["label"]}
        suggestion.save()


def _with_one_switch(choices: dict[str, Any]) -> dict[str, Any]:
    sources = choices["sources"].get("sources", ["model"])
    if "model" in sources:
        return choices
    return choices | {"model": "none", "sources": choices["sources"] | {"sources": ["model", *sources]}}


def move_model_switch(apps: Any, schema_editor: Any) -> None:
    setups = apps.get_model("labeling", "Setup").objects
    for choices in list(setups.values("id", "model", "sources")):
        setups.filter(pk=choices["id"]).update(**_with_one_switch(choices))
    for entry in apps.get_model("projects", "HistoryEntry").objects.filter(kind="labeling.setup"):
        entry.payload |= {side: _with_one_switch(entry.payload[side]) for side in ("before", "after")}
        entry.save(update_fields=["payload"])


class Migration(migrations.Migration):
    dependencies = [("labeling", "0010_ranking")]

    operations = [
        migrations.RunPython(add_laa, migrations.RunPython.noop),
        migrations.RunPython(move_model_switch, migrations.RunPython.noop),
    ]
