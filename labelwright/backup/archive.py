"""The backup file: gzipped JSON lines.

A header comes first. Each table is then an object that names its columns, followed by an array for each
row. An object that marks the end comes last, and gzip's checksum covers it all.
"""

import gzip
import io
import json
import os
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.utils import timezone

from labelwright.errors import LabelwrightError

Migrations = set[tuple[str, str]]

_VERSION = 1
_START = b'{"format":"labelwright-backup",'
_END = b'{"end":true}\n'
_PARTIAL = ".labelwright-backup-"
# A backup that is running writes all the time.
_SECONDS_UNTIL_ABANDONED = 600


@contextmanager
def writing(path: Path, migrations: Migrations) -> Iterator[Callable[[Any], object]]:
    """Yields a function that adds a line. The file is private, and appears only once it is whole."""
    target = path.resolve()
    if target.exists() and not (target.is_file() and (not target.stat().st_size or _is_backup(target))):
        raise LabelwrightError(
            f"{path} exists and is not a backup, so it was left alone. Choose another name."
        )
    _remove_abandoned(target.parent)
    try:
        handle, partial = tempfile.mkstemp(prefix=_PARTIAL, suffix=".partial", dir=target.parent)
    except OSError as error:
        raise LabelwrightError(f"{path} cannot be written: {error.strerror}.") from error
    encode = json.JSONEncoder(separators=(",", ":")).encode
    try:
        with os.fdopen(handle, "wb") as file:
            with io.BufferedWriter(gzip.GzipFile("", "wb", 3, file), 1 << 20) as out:
                out.write(encode(_header(migrations)).encode() + b"\n")
                yield lambda item: out.write(encode(item).encode() + b"\n")
                out.write(_END)
            file.flush()
            os.fsync(file.fileno())
        Path(partial).replace(target)
    finally:
        Path(partial).unlink(missing_ok=True)


def check(path: Path) -> tuple[str, Migrations]:
    """Reads a file to its end. Returns the release that wrote it, and the migrations that it had applied."""
    if not _is_backup(path):
        raise LabelwrightError(f"{path} is not a Labelwright backup, or is damaged. Nothing was changed.")
    with refusing_damage(path):
        lines = _lines(path)
        header = json.loads(next(lines))
        if header["version"] > _VERSION:
            raise too_new(path, header["release"])
        for _line in lines:
            pass
        return header["release"], {(app, name) for app, name in header["migrations"]}


def items(path: Path) -> Iterator[Any]:
    """What lies between the header and the end."""
    lines = _lines(path)
    next(lines)
    yield from map(json.loads, lines)


def too_new(path: Path, release: str) -> LabelwrightError:
    return LabelwrightError(
        f"{path} was made by a newer Labelwright ({release}) than this one ({version('labelwright')}). "
        "Upgrade, then restore it. Nothing was changed."
    )


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, gzip.BadGzipFile, zlib.error, ValueError, LookupError, TypeError) as error:
        raise LabelwrightError(f"{path} is damaged or cut short. Nothing was changed.") from error


def _remove_abandoned(folder: Path) -> None:
    """What backups that were killed had begun to write."""
    for partial in folder.glob(f"{_PARTIAL}*.partial"):
        with suppress(OSError):  # It may be another user's.
            if partial.stat().st_mtime < time.time() - _SECONDS_UNTIL_ABANDONED:
                partial.unlink()


def _header(migrations: Migrations) -> dict[str, Any]:
    return {
        "format": "labelwright-backup",
        "version": _VERSION,
        "release": version("labelwright"),
        "created_at": timezone.now().isoformat(),
        "migrations": sorted(migrations),
    }


def _is_backup(path: Path) -> bool:
    # Not through `gzip`, which reads ahead and would take a cut backup for something else.
    with path.open("rb") as file:
        try:
            return zlib.decompressobj(wbits=31).decompress(file.read(4096), len(_START)) == _START
        except zlib.error:
            return False


def _lines(path: Path) -> Iterator[bytes]:
    with gzip.open(path) as file:
        for line in file:
            if line == _END and not file.read(1):
                return
            yield line
    raise EOFError
