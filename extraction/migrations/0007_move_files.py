"""Turns the intakes of release 0.1.0 into files, and numbers the records of each source.

That release dropped a record that its site had already. Such files are read again here, so that they hold it.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from django.db import migrations
from django.db.models import F

from extraction.engine.identities import identity, row_identity
from labelwright.errors import LabelwrightError
from labelwright.files import schemas
from labelwright.files.records import Record, read_records
from labelwright.files.records.reading import site_name
from labelwright.files.tables import Row, TableOptions
from labelwright.imports import migrating, numbers
from labelwright.projects.uploads import open_upload

_STATES = {"waiting": "importing", "failed": "failed", "removed": "cancelled"}
_CHUNK_BYTES = 1 << 20


def move(apps: Any, schema_editor: Any) -> None:
    _move_jobs(apps)
    files = {}
    for target in apps.get_model("extraction.Target").objects.all():
        intakes = list(target.intakes.order_by("pk"))
        for intake in intakes:
            files[intake.pk] = _add_file(apps, intake)
        target.sites.filter(record_sets=None).delete()
        _mark_replaced(target, files)
        _add_sources(apps, target)
        for intake in intakes:
            _hold(apps, intake, files[intake.pk])
        _count(apps, target)
    _link_entries(apps, files)


def _move_jobs(apps: Any) -> None:
    """A program may be waiting for one, so the newest keeps its id."""
    jobs = apps.get_model("jobs.Job").objects
    jobs.filter(whole__kind="extraction.read").delete()
    reading = jobs.filter(kind="extraction.read")
    active = reading.filter(state__in=["queued", "running"])
    newest = dict(active.order_by("pk").values_list("project", "pk"))
    active.exclude(pk__in=newest.values()).delete()
    active.update(state="queued", attempt=F("attempt") + 1, worker="", cancel_requested=False)
    reading.update(kind="imports.import", is_split=False, stage="whole")


def _add_file(apps: Any, intake: Any) -> Any:
    sets = intake.record_sets.all()
    was_stored = intake.kept + intake.known > 0 and intake.kept == sum(each.total for each in sets)
    is_whole = intake.state == "done" or (intake.state == "removed" and was_stored)
    options = dict(intake.options)
    details = {"remarks": intake.problems, "selector": intake.selector}
    if "columns" in options:
        details["columns"] = options.pop("columns")
    if is_whole:
        state = "present" if intake.state == "done" else "removed"
        options.pop("approved_only", None)
        counts = {"rows": intake.kept + intake.known, "known": intake.known, "rejected": intake.rejected}
    else:
        sets.delete()
        state, counts, details["remarks"] = _STATES[intake.state], {}, []
        options["relation"] = intake.relation
        options.setdefault("approved_only", bool(intake.relation) and intake.kind == "rows")
    fields = {"name": intake.name, "created_by_id": intake.created_by_id, "error": intake.error, **counts}
    fields |= {"options": options, "details": details, "is_copy": bool(intake.relation)}
    file = migrating.add_file(apps, intake.upload or _copy(apps, intake), intake.kind, state, **fields)
    sets.update(file=file, target=intake.target_id)
    return file


def _copy(apps: Any, intake: Any) -> Any:
    """An upload of what was taken from another project, in the form of `imports.copies`."""
    records = apps.get_model("extraction.Record").objects.filter(record_set__intake=intake)
    stored = records.order_by("number").values_list("elements", "labels")
    if ids := intake.options.get("columns"):
        names = [intake.target.all_columns.get(pk=column_id).name for column_id in ids]
        rows = ({label: each[0] for each, label in zip(*pair, strict=True)} for pair in stored.iterator())
    else:
        ids = names = list({key: 0 for elements, _labels in stored.iterator() for *_, key in elements})
        rows = ({key: text for text, _path, key in elements} for elements, _labels in stored.iterator())
    lines = [json.dumps(names), *(json.dumps([row.get(key, "") for key in ids]) for row in rows)]
    content = "\n".join(lines).encode()
    upload = apps.get_model("projects.Upload").objects.create(
        project_id=intake.target.project_id,
        name=intake.name[:255],
        size=len(content),
        sha256=hashlib.sha256(content).hexdigest(),
        created_by_id=intake.created_by_id,
    )
    for offset in range(0, len(content), _CHUNK_BYTES):
        upload.chunks.create(offset=offset, content=content[offset : offset + _CHUNK_BYTES])
    return upload


def _mark_replaced(target: Any, files: dict[int, Any]) -> None:
    for entry in target.project.history.filter(kind="extraction.intake", undone_at=None).order_by("pk"):
        new, old = files.get(entry.payload["added"]), files.get(entry.payload["removed"])
        if new and old and new.rows and old.state == "removed":
            new.replaces, old.state = old, "replaced"
            new.save(update_fields=["replaces"])
            old.save(update_fields=["state"])


def _identities(record_set: Any) -> Iterator[str]:
    of = row_identity if record_set.file.kind == "rows" else identity
    stored = record_set.records.order_by("number").values_list("elements", "labels")
    return (of(elements, labels) for elements, labels in stored.iterator())


def _add_sources(apps: Any, target: Any) -> None:
    """One for each site, one for each name of labelled records, and one for the target's rows."""
    groups = defaultdict(list)
    for record_set in target.all_sets.select_related("file").order_by("pk"):
        kind = record_set.file.kind
        groups[kind, record_set.name if kind == "labelled" else record_set.site_id].append(record_set)
    for sets in groups.values():
        identities = (each for record_set in sets for each in _identities(record_set))
        source, start = migrating.add_source(apps, target.project_id, identities), 1
        target.sites.filter(pk=sets[0].site_id).update(source=source)
        for record_set in sets:
            target.all_sets.filter(pk=record_set.pk).update(source=source, start=start)
            start += record_set.total


def _hold(apps: Any, intake: Any, file: Any) -> None:
    held: dict[tuple[Any, str], dict[int, int]] = defaultdict(dict)  # By source and name: number to line.
    for record_set in intake.record_sets.select_related("source"):
        own = record_set.records.values_list(F("number") + record_set.start, "line")
        held[record_set.source, record_set.name] = dict(own.iterator())
    if intake.known and intake.upload and file.rows:
        with suppress(LabelwrightError):  # It then holds what it brought.
            _add_known(intake, held)
    for (source, name), lines in held.items():
        in_order = sorted(lines, key=lines.__getitem__)
        called = _source_name(intake, name)
        migrating.hold(apps, file, source, in_order, [lines[number] for number in in_order], called)


def _add_known(intake: Any, held: dict[tuple[Any, str], dict[int, int]]) -> None:
    found: dict[str, tuple[Any, dict[str, list[int]]]] = {}
    for name, line, mark in _read(intake):
        if name not in found:
            found[name] = _others(intake, name)
        source, others = found[name]
        if others.get(mark):
            held[source, name][others[mark].pop(0)] = line


def _others(intake: Any, name: str) -> tuple[Any, dict[str, list[int]]]:
    """The source, and the numbers of the records that the intake did not bring. Those that are there win."""
    alike = intake.target.all_sets.filter(name=name, file__kind=intake.kind, intake__lte=intake.pk)
    if not (last := alike.order_by("pk").last()):
        return None, {}
    own = {mark for each in alike.filter(intake=intake) for mark in _identities(each)}
    others: dict[str, list[int]] = {}
    for record_set in last.source.record_sets.filter(name=name).order_by("-live", "pk"):
        new = defaultdict(list)
        for number, mark in enumerate(_identities(record_set), record_set.start):
            if mark not in own and mark not in others:
                new[mark].append(number)
        others |= new
    return last.source, others


def _read(intake: Any) -> Iterator[tuple[str, int, str]]:
    """The source's name, the line and the identity of each record in its file."""
    stream, options = open_upload(intake.upload), intake.options
    default = options.get("source") or site_name(intake.name)
    if intake.kind == "rows":
        for row in schemas.target_rows(schemas.open_target_table(stream, intake.name)):
            if isinstance(row, Row):
                filled = [
                    pair for pair in zip(row.cells, options["columns"], strict=False) if pair[0].strip()
                ]
                cells, labels = [(cell, "", "") for cell, _id in filled], [pair[1] for pair in filled]
                yield default, row.line, row_identity(cells, labels)
        return
    ids = {column.name.casefold(): column.pk for column in intake.target.all_columns.order_by("-removed")}
    how = TableOptions(**{name: options.get(name, "") for name in ("encoding", "separator", "first_row")})
    for item in read_records(stream, intake.name, how, source=default, selector=options.get("selector", "")):
        if isinstance(item, Record):
            labels = [ids.get((each.label or "").casefold()) for each in item.elements]
            elements = [(text, path, key) for text, _label, path, key in item.elements]
            yield item.source, item.line, identity(elements, labels if intake.kind == "labelled" else ())


def _source_name(intake: Any, name: str) -> str:
    """As the importer calls it. A later file joins the site only by a name that is not a file's."""
    if intake.kind == "rows":
        return ""
    if (chosen := intake.options.get("source")) and name.startswith(chosen):
        return f"chosen:{name}"
    if intake.relation:
        return "file:"
    stem = site_name(intake.name)
    if name.startswith(stem) and b'"source"' not in open_upload(intake.upload).read(_CHUNK_BYTES):
        return f"file:{name.removeprefix(stem)}"
    return f"own:{name}"


def _count(apps: Any, target: Any) -> None:
    for record_set in target.all_sets.select_related("source"):
        start, stop = record_set.start, record_set.start + record_set.total
        ranges = numbers.ranges(record_set.source.bounds)
        record_set.size = sum(len(range(max(start, each.start), min(stop, each.stop))) for each in ranges)
        record_set.save(update_fields=["size"])
    # Records that another file holds are back, and with them their site.
    for site in target.sites.filter(live=False, source__size__gt=0):
        taken = set(target.sites.filter(live=True).values_list("name", flat=True))
        names = (site.name if number == 1 else f"{site.name[:190]} ({number})" for number in count(1))
        site.name, site.live = next(name for name in names if name not in taken), True
        site.save()
        site.record_sets.update(name=site.name)


def _link_entries(apps: Any, files: dict[int, Any]) -> None:
    """The entry of a file that was never whole keeps its words, and has nothing to undo."""

    def added(entry: Any) -> tuple[str, int] | None:
        file = files.get(entry.payload["added"])
        if not (file and file.rows):
            return None
        return "imports.read_again" if file.replaces_id else "imports.add", file.pk

    def removed(entry: Any) -> tuple[str, int] | None:
        file = files.get(entry.payload["removed"])
        return ("imports.remove", file.pk) if file and file.state == "removed" else None

    migrating.link_entries(apps, "extraction.intake", added)
    migrating.link_entries(apps, "extraction.remove", removed)
    apps.get_model("projects.HistoryEntry").objects.filter(kind="extraction.remove").update(
        kind="extraction.intake"
    )
    for file in files.values():
        if file.state == "removed":
            migrating.put_in_bin(apps, file)


class Migration(migrations.Migration):
    dependencies = [("extraction", "0006_files"), ("projects", "0003_history_links")]
    operations = [migrations.RunPython(move, migrations.RunPython.noop)]
