"""For the apps' migrations: brings the files and rows of release 0.1.0 here. Each function takes `apps`.

    file = add_file(apps, upload, "ads", "present", options=batch.options, rows=..., known=...)
    source = add_source(apps, project_id, (identity(ad) for ad in ads_in_order_of_number))
    hold(apps, file, source, numbers, lines)
    link_entries(apps, "annotation.import", lambda entry: ("imports.add", file_id_of(entry)))

The migration depends on ("imports", "0001_initial") and ("projects", "0003_history_links").
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from labelwright.imports import matching
from labelwright.imports.numbers import pack
from labelwright.later_files import digests
from labelwright.projects.old_entries import link_old_entries

_AT_ONCE = 1000


def add_file(apps: Any, upload: Any, kind: str, state: str, **fields: Any) -> Any:
    """One that is "importing" is imported from the top by a job of the kind "imports.import"."""
    fields = {"name": upload.name, "created_by_id": upload.created_by_id} | fields
    fields["options"] = {name: value for name, value in fields.get("options", {}).items() if value}
    files = apps.get_model("imports", "File").objects
    file = files.create(project_id=upload.project_id, upload_id=upload.pk, kind=kind, state=state, **fields)
    files.filter(pk=file.pk).update(created_at=upload.created_at)
    if state == "importing":
        from labelwright.imports import kinds

        apps.get_model("jobs", "Job").objects.get_or_create(
            project_id=upload.project_id,
            kind="imports.import",
            subject="" if kinds.get(kind).takes_turns else upload.sha256,
            state="queued",
            defaults={"created_by_id": file.created_by_id, "lane": "long"},
        )
    return file


def add_source(apps: Any, project_id: int, identities: Iterable[str]) -> Any:
    """Its rows get the numbers 1, 2, 3… in this order."""
    source = apps.get_model("imports", "Source").objects.create(project_id=project_id)
    rest = iter(identities)
    while content := digests.of_texts(islice(rest, 100_000)):
        source.digests.create(start=source.last_number + 1, content=content)
        source.last_number += len(content) // 8
    source.save()
    return source


def find(source: Any, rows: Iterable[tuple[int, str]]) -> tuple[list[int], list[int]]:
    """From a file's pairs of line and identity, the numbers and the lines of those that the source has."""
    same_rows = matching.SameRows(
        b"".join(source.digests.order_by("start").values_list("content", flat=True))
    )
    rest, numbers, lines = iter(rows), list[int](), list[int]()
    while chunk := list(islice(rest, _AT_ONCE)):
        found = same_rows.find(digests.of_texts(identity for _line, identity in chunk)).tolist()
        numbers += filter(None, found)
        lines += (line for (line, _identity), number in zip(chunk, found, strict=True) if number)
    return numbers, lines


def hold(
    apps: Any, file: Any, source: Any, numbers: Sequence[int], lines: Sequence[int], name: str = ""
) -> None:
    """Says that the file holds these rows, and counts the source's again."""
    holdings = apps.get_model("imports", "Holding").objects
    held = {"name": name, "size": len(numbers), "packed_numbers": pack(numbers), "packed_lines": pack(lines)}
    holdings.update_or_create(file_id=file.pk, source_id=source.pk, defaults=held)
    present = holdings.filter(source_id=source.pk, file__state="present")
    there = np.zeros(source.last_number + 1, bool)
    for packed in present.values_list("packed_numbers", flat=True):
        there[matching.as_array(packed)] = True
    source.bounds, source.size = matching.bounds(there), int(there.sum())
    source.save()


def link_entries(apps: Any, kind: str, becomes: Callable[[Any], tuple[str, int] | None]) -> None:
    """`becomes` gives an entry's new kind (imports.add, .remove or .read_again) and file id, or None."""
    from labelwright.imports import kinds

    def things(entry: Any) -> dict[str, list[str]]:
        if not (found := becomes(entry)):
            return {}
        file = apps.get_model("imports", "File").objects.get(pk=found[1])
        entry.kind, entry.payload, entry.subject = found[0], {"file": file.pk}, ""
        if entry.kind == "imports.remove":
            return {"removed": [f"file/{file.pk}"]}
        linked = {"made": [f"file/{file.pk}"]}
        if entry.kind == "imports.read_again":
            linked["removed"] = [f"file/{file.replaces_id}"]
        return linked | {"needs": list(kinds.get(file.kind).needs)}

    link_old_entries(apps, kind, things)


def put_in_bin(apps: Any, file: Any) -> None:
    """For a removed file that no entry removed, such as an undone import. Call it after `link_entries`."""
    entries = apps.get_model("projects", "HistoryEntry").objects.filter(project_id=file.project_id)
    if not entries.filter(kind="imports.remove", payload__file=file.pk, undone_at=None).exists():
        entry = entries.create(
            project_id=file.project_id,
            user_id=file.created_by_id,
            kind="imports.remove",
            values={"name": file.name},
            payload={"file": file.pk},
        )
        entry.links.create(project_id=file.project_id, thing=f"file/{file.pk}", how="removed")
