"""Holds back some disk space, so that SQLite can still record why a job failed when the disk is full."""

import shutil
from contextlib import suppress
from pathlib import Path

from django.db import connection

# Room for the write-ahead log to reach its checkpoint at 4 MB, and for the database to take that in.
_BYTES = 16_000_000


def keep() -> None:
    """Takes the space, once there is plenty."""
    path = _path()
    with suppress(OSError):
        if path and not path.exists() and shutil.disk_usage(path.parent).free > 3 * _BYTES:
            path.write_bytes(bytes(_BYTES))


def release() -> None:
    """Call it only after a write has failed: any sooner, the job that is filling the disk would take it."""
    if path := _path():
        path.unlink(missing_ok=True)


def _path() -> Path | None:
    return Path(f"{connection.settings_dict['NAME']}.reserve") if connection.vendor == "sqlite" else None
