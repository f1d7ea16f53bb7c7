"""Folders for the work of a restore. They hold a whole site, so none may outlast one that was killed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock, Timeout

from labelwright import environment

_PREFIX = "restoring-"


@contextmanager
def folder() -> Iterator[Path]:
    # In the data folder, which is private and has a real disk behind it.
    with _lock(), TemporaryDirectory(prefix=_PREFIX, dir=environment.data_folder()) as name:
        yield Path(name)


def remove_abandoned(**signal: Any) -> None:
    if found := list(environment.data_folder().glob(f"{_PREFIX}*")):
        with suppress(Timeout), _lock().acquire(blocking=False):
            for each in found:
                shutil.rmtree(each, ignore_errors=True)


def _lock() -> FileLock:
    return FileLock(environment.data_folder() / "restore.lock")
