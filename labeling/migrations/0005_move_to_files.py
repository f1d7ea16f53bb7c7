"""The tables, documents and lists of names of release 0.1.0 become files, and its entries get links."""

import hashlib
import json
from array import array
from collections.abc import Iterator
from typing import Any

from django.db import migrations

from labeling.engine.counts.documents import read_passages
from labeling.engine.rows import identity
from labelwright.files.errors import UnreadableFile
from labelwright.imports import migrating
from labelwright.projects.old_entries import link_old_entries
from labelwright.projects.uploads import open_upload

_ACTIVE = ["queued", "running"]
_COLUMN_FIELDS = ["id", "header", "examples", "parser", "fingerprint"]


def move(apps: Any, schema_editor: Any) -> None:
    movers = {"table": _move_table, "document": _move_document, "namelist": _move_names}
    files = {}
    for model, mover in movers.items():
        items = apps.get_model("labeling", model).objects
        for pk in list(items.order_by("pk").values_list("pk", flat=True)):
            files[model, pk] = mover(apps, items.get(pk=pk))
    _link_entries(apps, files)
    for file in files.values():
        if file.state == "removed" and file.rows:
            migrating.put_in_bin(apps, file)


def _move_table(apps: Any, table: Any) -> Any:
    jobs = apps.get_model("jobs", "Job").objects.filter(kind="labeling.import", subject=f"table-{table.pk}")
    state, error = _state_of_import(jobs)
    _move_jobs(apps, jobs, table.upload.sha256)
    if table.stage == "ready":
        return _move_whole_table(apps, table)
    table.blocks.all().delete()
    if table.deleted_at or table.stage == "preview":
        state = "removed" if table.deleted_at else "preview"
        file = migrating.add_file(apps, table.upload, "tables", state, options=table.options)
        table.delete()
        return file
    # As it was previewed: the first row was data unless someone said otherwise.
    options = {"first_row": "data"} | table.options
    fields = {"options": options, "error": error, "sheet": _sheet(table)}
    file = migrating.add_file(apps, table.upload, "tables", state, **fields)
    table.source = migrating.add_source(apps, table.project_id, [])
    table.save()
    table.table_files.create(file=file)
    return file


def _sheet(table: Any) -> str:
    """Until a table was read, only its name told which of several sheets it is."""
    title, _dash, sheet = table.name.rpartition(" – ")
    return sheet if title and not table.upload.name.startswith(table.name) else ""


def _state_of_import(jobs: Any) -> tuple[str, str]:
    if jobs.filter(state__in=_ACTIVE, cancel_requested=False).exists():
        return "importing", ""
    last = jobs.order_by("pk").last()
    return ("failed", last.error) if last and last.state == "failed" else ("cancelled", "")


def _move_jobs(apps: Any, jobs: Any, subject: str) -> None:
    """They keep their ids, except that one job now imports all the tables of an upload."""
    for job in list(jobs):
        job.kind, job.subject, job.arguments = "imports.import", subject, {}
        same_work = {"project": job.project_id, "kind": job.kind, "subject": subject, "state": job.state}
        if job.state in _ACTIVE and apps.get_model("jobs", "Job").objects.filter(**same_work).exists():
            job.delete()
        else:
            job.save()


def _move_whole_table(apps: Any, table: Any) -> Any:
    report = {
        name: table.report[name]
        for name in ("sheet", "problems", "rejected", "unlisted")
        if name in table.report
    }
    file = migrating.add_file(
        apps, table.upload, "tables", _state(table), options=table.options, rows=table.row_count, **report
    )
    lines = array("i")

    def identities() -> Iterator[str]:
        for pk in list(table.blocks.order_by("start").values_list("pk", flat=True)):
            for line, cells in table.blocks.get(pk=pk).rows:
                lines.append(line)
                yield identity(cells)

    table.file, table.source = file, migrating.add_source(apps, table.project_id, identities())
    table.save()
    migrating.hold(apps, file, table.source, range(1, len(lines) + 1), lines)
    table.blocks.update(file=file)
    columns = list(table.columns.order_by("position").values(*_COLUMN_FIELDS))
    table.table_files.create(file=file, columns=columns, sample=table.sample.content)
    return file


def _move_document(apps: Any, document: Any) -> Any:
    """One that cannot be read, such as a PDF, was accepted, and then failed every naming run."""
    upload = document.upload
    try:
        next(read_passages(open_upload(upload), upload.name, lambda _warning: None), None)
    except UnreadableFile as error:
        if not document.deleted_at:
            return migrating.add_file(apps, upload, "documents", "failed", error=str(error))
    return _add_whole(apps, document, upload, "documents", [""])


def _move_names(apps: Any, names: Any) -> Any:
    """Its upload was not kept, so the names themselves become one."""
    entries = apps.get_model("projects", "HistoryEntry").objects.filter(project=names.project_id)
    added = entries.filter(kind="labeling.add", payload__model="namelist", payload__id=names.pk).get()
    content = json.dumps(names.names).encode()
    uploads = apps.get_model("projects", "Upload").objects
    upload = uploads.create(
        project_id=names.project_id,
        name=names.title[:255],
        size=len(content),
        sha256=hashlib.sha256(content).hexdigest(),
        created_by_id=added.user_id,
    )
    upload.chunks.create(offset=0, content=content)
    upload.created_at = added.created_at
    fields = {"name": names.title[:420], "options": {"format": "json"}, "details": {"names": names.names}}
    return _add_whole(apps, names, upload, "names", [name for name, _weight in names.names], **fields)


def _add_whole(apps: Any, item: Any, upload: Any, kind: str, identities: list[str], **fields: Any) -> Any:
    file = migrating.add_file(apps, upload, kind, _state(item), rows=len(identities), **fields)
    numbers = range(1, len(identities) + 1)
    migrating.hold(apps, file, migrating.add_source(apps, item.project_id, identities), numbers, numbers)
    return file


def _state(item: Any) -> str:
    return "removed" if item.deleted_at else "present"


def _link_entries(apps: Any, files: dict[tuple[str, int], Any]) -> None:
    def file_of(entry: Any) -> Any:
        return files[entry.payload["model"], entry.payload["id"]]

    def removal(entry: Any) -> dict[str, list[str]]:
        """A table that was never imported keeps its kind of entry, which restores it to the preview."""
        file = file_of(entry)
        entry.payload = {"file": file.pk}
        if file.rows:
            entry.kind = "imports.remove"
        return {"removed": [f"file/{file.pk}"]}

    def decision(entry: Any) -> dict[str, list[str]]:
        return {"changed": [f"column/{change['column']}" for change in entry.payload["changes"]]}

    migrating.link_entries(apps, "labeling.add", lambda entry: ("imports.add", file_of(entry).pk))
    link_old_entries(apps, "labeling.remove", removal)
    link_old_entries(apps, "labeling.decide", decision)
    link_old_entries(apps, "labeling.setup", lambda entry: {"changed": ["setup"]})
    apps.get_model("projects", "HistoryEntry").objects.filter(kind="labeling.add").update(kind="imports.add")


class Migration(migrations.Migration):
    dependencies = [("labeling", "0004_files"), ("projects", "0003_history_links"), ("jobs", "0001_initial")]

    operations = [migrations.RunPython(move, migrations.RunPython.noop)]
