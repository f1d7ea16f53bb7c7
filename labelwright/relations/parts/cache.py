"""This machine's copies of the parts, named by their content."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings

from labelwright.projects.models import Project
from labelwright.relations.models import StoredPart, StoredTable

# A page or an export may still be reading a part that has been replaced.
_SECONDS_KEPT = 300


def root() -> Path:
    folder = Path(settings.DATA_FOLDER) / "parts"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def folder_of(table: StoredTable) -> Path:
    folder = root() / str(table.project_id) / str(table.pk)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def paths(table: StoredTable, hashes: Iterable[str]) -> list[Path]:
    """Raises StoredPart.DoesNotExist if one has been replaced since the table was loaded."""
    folder = folder_of(table)
    found = [folder / f"{sha256}.parquet" for sha256 in hashes]
    for path in found:
        try:
            os.utime(path)
        except FileNotFoundError:
            stored = table.files.filter(sha256=path.stem).values_list("content", flat=True)[:1]
            put(path, bytes(stored.get()))
    return found


def put(path: Path, content: bytes) -> None:
    handle, partial = tempfile.mkstemp(dir=path.parent)
    with os.fdopen(handle, "wb") as file:
        file.write(content)
    Path(partial).replace(path)


def keep(files: Iterable[Path]) -> None:
    """For a reader that takes long."""
    for path in files:
        os.utime(path)


def prune(table: StoredTable) -> None:
    wanted = set(StoredPart.objects.filter(table=table).values_list("sha256", flat=True))
    for path in folder_of(table).iterdir():
        with suppress(FileNotFoundError):  # Another process is pruning too.
            if path.stem not in wanted and path.stat().st_mtime < time.time() - _SECONDS_KEPT:
                path.unlink()


def clear(**signal: Any) -> None:
    """Deletes the copies of erased projects' parts, and of parts that have been replaced."""
    for folder in root().glob("[0-9]*/[0-9]*"):
        project_id = int(folder.parent.name)
        tables = StoredTable.objects.filter(project=project_id, project__erased_at=None)
        if table := tables.filter(pk=int(folder.name)).only("project").first():
            prune(table)
        else:
            is_erased = not Project.objects.filter(pk=project_id).exists()
            shutil.rmtree(folder.parent if is_erased else folder, ignore_errors=True)
