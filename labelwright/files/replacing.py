"""Writes a file so that it is either whole, or as it was before."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from labelwright.errors import LabelwrightError


@contextmanager
def replacing(path: str | os.PathLike[str], *, private: bool = False) -> Iterator[BinaryIO]:
    """A `private` file is for its owner only. Any other keeps the permissions of the one it replaces."""
    if Path(path).exists() and not Path(path).is_file():  # A device or a pipe must not be replaced.
        with Path(path).open("wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    existed = target.exists()
    partial = target.with_name(f".labelwright-{secrets.token_hex(8)}.partial")
    try:
        if existed and not os.access(target, os.W_OK):  # Renaming would get round its protection.
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        mode = 0o600 if private or existed else 0o666
        out = open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
    except OSError as error:
        raise LabelwrightError(f"{path} cannot be written: {error.strerror}.") from error
    try:
        with out:
            if existed and not private:
                shutil.copymode(target, partial)
            yield out
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
