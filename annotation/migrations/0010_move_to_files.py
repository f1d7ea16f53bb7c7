"""Release 0.1.0's batches become files, which also hold the ads that an earlier one had brought."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.db import migrations
from django.db.models import Count, F, TextField, Value
from django.db.models.functions import Concat

from annotation.engine import same_ads
from labelwright.errors import LabelwrightError
from labelwright.files.ads.reading import read_ads
from labelwright.files.ads.types import Ad, Options
from labelwright.imports import migrating
from labelwright.imports.numbers import condition
from labelwright.projects.uploads import open_upload

_STATES = {"preview": "preview", "done": "present", "removed": "removed", "failed": "failed"}
_KINDS = {"annotation.import": "imports.add", "annotation.remove": "imports.remove"}
_COUNTS = ("has_ids", "tagged", "flagged", "tagged_before", "duplicates")


def move(apps: Any, schema_editor: Any) -> None:
    files: dict[int, Any] = {}
    for corpus in list(apps.get_model("annotation.Corpus").objects.all()):
        files |= _move_corpus(apps, corpus)
    apps.get_model("jobs.Job").objects.filter(kind="annotation.import").delete()
    entries = apps.get_model("projects.HistoryEntry").objects
    for old, new in _KINDS.items():
        migrating.link_entries(
            apps, old, lambda entry: (_KINDS[entry.kind], files[entry.payload["batch"]].pk)
        )
        entries.filter(kind=old).update(kind=new)
    for entry in list(entries.filter(kind="annotation.save", payload__before__content__has_key="batch_id")):
        content = entry.payload["before"]["content"]
        if file := files.get(content.pop("batch_id")):
            content["file_id"] = file.pk
        entry.save(update_fields=["payload"])
    for file in files.values():
        if file.state == "removed":
            migrating.put_in_bin(apps, file)


def _move_corpus(apps: Any, corpus: Any) -> dict[int, Any]:
    ads = apps.get_model("annotation.Ad").objects.filter(corpus=corpus)
    ads.filter(number__gt=corpus.last_number).delete()  # What an import that stopped had written.
    discarded = corpus.batches.filter(state="discarded")
    uploads = list(discarded.values_list("upload", flat=True))
    discarded.delete()
    apps.get_model("projects.Upload").objects.filter(pk__in=uploads).delete()
    batches = list(corpus.batches.order_by("pk"))
    files = {batch.pk: _add_file(apps, batch) for batch in batches}
    if not corpus.last_number:
        return files
    texts = ads.order_by("number").values_list("text", flat=True).iterator()
    corpus.source = migrating.add_source(apps, corpus.project_id, texts)
    for pk, file in files.items():
        apps.get_model("annotation.Tagging").objects.filter(batch=pk).update(file=file)
        by_file = Concat(Value(f'{{"{file.pk}": '), F("extras"), Value("}"), output_field=TextField())
        ads.filter(batch=pk).exclude(extras="").update(extras=by_file)
    for batch in batches:
        if batch.state in ("done", "removed"):
            lines = dict(ads.filter(batch=batch).values_list("number", "line"))
            if batch.counts.get("known"):
                tagged = ads.filter(taggings__batch=batch).values_list("number", flat=True)
                lines = dict.fromkeys(tagged, 0) | lines | _known_ads(ads, batch, files)
            numbers = sorted(lines, key=lambda number: (lines[number], number))
            migrating.hold(apps, files[batch.pk], corpus.source, numbers, [lines[each] for each in numbers])
    there = ads.filter(condition("number", bytes(corpus.source.bounds)))
    _drop_tags_of_removed_files(there)
    corpus.distinct = corpus.source.size - _mark_duplicates(there)
    corpus.save()
    return files


def _add_file(apps: Any, batch: Any) -> Any:
    jobs = apps.get_model("jobs.Job").objects.filter(
        project=batch.upload.project_id, kind="annotation.import"
    )
    is_wanted = jobs.filter(state__in=["queued", "running"], cancel_requested=False).exists()
    state = _STATES.get(batch.state) or ("importing" if is_wanted else "cancelled")
    counts, failed = Counter(batch.counts), state == "failed"
    details = {name: counts[name] for name in _COUNTS} | {"field_names": batch.field_names}
    return migrating.add_file(
        apps,
        batch.upload,
        "ads",
        state,
        options=batch.options | {"random": batch.random},
        error=" ".join(batch.remarks) if failed else "",
        rows=counts["added"] + counts["known"],
        known=counts["known"],
        rejected=counts["rejected"],
        details=details | {"remarks": [] if failed else batch.remarks},
    )


def _known_ads(ads: Any, batch: Any, files: dict[int, Any]) -> dict[int, int]:
    """The line of each earlier ad that it holds. Only its upload tells."""
    own = Counter(ads.filter(batch=batch).values_list("line", "digest"))
    file_ids, lines = {file.pk for file in files.values()}, dict[int, int]()
    for item in _items(batch):
        digest = same_ads.digest_of(item.text)
        if own[item.line, digest]:
            own[item.line, digest] -= 1
            continue
        same = ads.filter(digest=digest).exclude(batch=batch).values_list("batch__state", "number", "extras")
        known = [same_ads.KnownAd(number, extras) for _state, number, extras in sorted(same)]
        given = item.id, item.fields
        if found := same_ads.find(given, [ad for ad in known if ad.number not in lines], file_ids):
            lines[found.number] = item.line
            extras = same_ads.with_file(found.extras, files[batch.pk].pk, given)
            if extras != found.extras:
                ads.filter(number=found.number).update(extras=extras)
    return lines


def _items(batch: Any) -> Iterator[Ad]:
    """A lower limit, say, must not stop the upgrade: the file then holds only the ads that it added."""
    with suppress(LabelwrightError):
        reader = read_ads(open_upload(batch.upload), batch.upload.name, Options(**batch.options))
        yield from (item for item in reader.items() if isinstance(item, Ad))


def _drop_tags_of_removed_files(ads: Any) -> None:
    """From the ads that went to the bin with their first file, and are back since another holds them."""
    for ad in list(ads.filter(tagging__file__state="removed")):
        others = list(ad.taggings.filter(file=None).order_by("saved_at"))
        ad.tagging = others[-1] if others else None
        ad.state = "new" if not others else others[0].state if len(others) == 1 else "disputed"
        ad.save(update_fields=["tagging", "state"])


def _mark_duplicates(ads: Any) -> int:
    ads.filter(duplicate=True).update(duplicate=False)
    repeated = ads.values_list("digest").annotate(count=Count("pk")).filter(count__gt=1)
    duplicates = 0
    for digest, _count in list(repeated):
        same = ads.filter(digest=digest)
        duplicates += same.filter(number__gt=same.earliest("number").number).update(duplicate=True)
    return duplicates


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0009_files"),
        ("projects", "0003_history_links"),
        ("jobs", "0001_initial"),
    ]

    operations = [migrations.RunPython(move, migrations.RunPython.noop)]
