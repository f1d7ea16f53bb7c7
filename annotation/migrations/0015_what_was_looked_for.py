"""Works out what was looked for in each tagged ad, and each person's first answer; names nested fields."""

import json
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Any

from django.db import migrations
from django.db.models import Min

from labelwright.files.ads.types import flattened

_AT_ONCE = 500
_SAVES = ["annotation.save", "annotation.review", "annotation.send_back"]


def fill_in(apps: Any, schema_editor: Any) -> None:
    for corpus in apps.get_model("annotation.Corpus").objects.all():
        entries = (
            apps.get_model("projects.HistoryEntry").objects.filter(project=corpus.project_id).order_by("pk")
        )
        taggings = apps.get_model("annotation.Tagging").objects.filter(ad__corpus=corpus)
        spans = apps.get_model("annotation.TaggedSpan").objects.filter(attribute__corpus=corpus)
        _add_checklists(corpus, entries, taggings, spans)
        _name_nested_fields(apps, corpus)
    # These were whole ads. The next measurement finds spans.
    for report in apps.get_model("annotation.Report").objects.all():
        report.details["suspects"] = []
        report.save(update_fields=["details"])


def _add_checklists(corpus: Any, entries: Any, taggings: Any, spans: Any) -> None:
    """A person looked for the attributes that were in use when they saved; a file's people, for its labels."""
    in_use, groups = _in_use(corpus, entries, spans), defaultdict(list)
    checklist = cache(lambda ids: corpus.checklists.create(attribute_ids=sorted(ids)).pk)
    for pk, saved_at in taggings.filter(file=None).values_list("pk", "saved_at"):
        groups[in_use(saved_at)].append(pk)
    for ids, pks in groups.items():
        for start in range(0, len(pks), _AT_ONCE):
            taggings.filter(pk__in=pks[start : start + _AT_ONCE]).update(checklist=checklist(ids))
    for file_id in set(taggings.exclude(file=None).values_list("file", flat=True).distinct()):
        ids = frozenset(spans.filter(tagging__file=file_id).values_list("attribute", flat=True).distinct())
        taggings.filter(file=file_id).update(checklist=checklist(ids))
    for pk in list(entries.filter(kind__in=_SAVES, undone_at=None).values_list("pk", flat=True)):
        entry = entries.get(pk=pk)
        if before := entry.payload["before"]["content"]:
            before["checklist_id"] = checklist(in_use(datetime.fromisoformat(before["saved_at"])))
            own = taggings.filter(pk=entry.payload["tagging"])
            if before["state"] == "returned" and before["spans"]:
                answer = {"spans": before["spans"], "checklist_id": before["checklist_id"]}
                own.filter(first_answer__isnull=True).update(first_answer=answer)
            before["first_answer"] = own.values_list("first_answer", flat=True).first()
            entry.save(update_fields=["payload"])
    for tagging in taggings.filter(state="returned", first_answer__isnull=True):
        if given := sorted(map(list, tagging.spans.values_list("start", "end", "attribute", "meta"))):
            tagging.first_answer = {"spans": given, "checklist_id": tagging.checklist_id}
            tagging.save(update_fields=["first_answer"])


def _in_use(corpus: Any, entries: Any, spans: Any) -> Callable[[datetime], frozenset[int]]:
    """An attribute with no entry that added it came with a file, or else has always been there."""
    changes: dict[int, list[Any]] = defaultdict(list)
    for entry in entries.filter(kind="annotation.attribute"):
        before, after = (entry.payload[side]["active"] for side in ("before", "after"))
        if before != after:
            changes[entry.payload["attribute"]] += [(entry.created_at, after)]
            changes[entry.payload["attribute"]] += [(entry.undone_at, before)] if entry.undone_at else []
    imported = dict(spans.values_list("attribute").annotate(Min("tagging__file__created_at")))
    by_hand = dict(
        spans.filter(tagging__file=None).values_list("attribute").annotate(Min("tagging__saved_at"))
    )
    for pk in corpus.attributes.values_list("pk", flat=True):
        own = changes[pk] = sorted(changes[pk])
        if not (own and own[0][1]):
            came = imported.get(pk)
            own.insert(0, (came if came and came <= by_hand.get(pk, came) else None, True))

    def in_use(moment: datetime) -> frozenset[int]:
        states = {
            pk: [now for when, now in own if when is None or when <= moment] for pk, own in changes.items()
        }
        return frozenset(pk for pk, own in states.items() if own and own[-1])

    return in_use


def _name_nested_fields(apps: Any, corpus: Any) -> None:
    members: dict[int, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    ads = apps.get_model("annotation.Ad").objects.filter(corpus=corpus).values_list("extras", flat=True)
    if not ads.filter(extras__contains='": {').exists():
        return
    for extras in ads.exclude(extras="").iterator():
        for file_id, (_id, fields) in json.loads(extras).items():
            for name, value in fields.items():
                members[int(file_id)][name] |= dict.fromkeys(flattened({name: value}))
    shown = dict.fromkeys(corpus.annotator_fields)
    for file in apps.get_model("imports.File").objects.filter(pk__in=list(members)):
        names = [
            each
            for name in file.details.get("field_names", [])
            for each in members[file.pk].get(name, [name])
        ]
        file.details["field_names"] = list(dict.fromkeys(names))
        file.save(update_fields=["details"])
        shown |= {each: None for name in corpus.annotator_fields for each in members[file.pk].get(name, ())}
    known = {each for own in members.values() for names in own.values() for each in names}
    was_nested = {name for own in members.values() for name in own} - known
    corpus.annotator_fields = [name for name in shown if name not in was_nested]
    corpus.save(update_fields=["annotator_fields"])


class Migration(migrations.Migration):
    dependencies = [("annotation", "0014_checklists_and_amendments")]

    operations = [migrations.RunPython(fill_in, migrations.RunPython.noop)]
