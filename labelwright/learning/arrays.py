"""A model as bytes: a ZIP of numpy arrays and one JSON header. Loading runs no code."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from labelwright.errors import LabelwrightError
from labelwright.files.replacing import replacing
from labelwright.translation import gettext as _

_HEADER = "header.json"
_LARGE = 4_000_000  # Bytes.


class UnreadableModel(LabelwrightError):
    """The bytes are damaged, of another kind of model, or of another format version."""


def pack(kind: str, version: int, details: Any, arrays: Mapping[str, np.ndarray]) -> bytes:
    """`details` is anything that JSON holds. The same model always gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        header = json.dumps({"kind": kind, "version": version, "details": details})
        archive.writestr(zipfile.ZipInfo(_HEADER), header, zipfile.ZIP_DEFLATED, 1)
        for name, array in arrays.items():
            entry = zipfile.ZipInfo(f"{name}.npy")
            # A database copies a model several times as it stores it, so a large sparse table is compressed.
            if array.nbytes > _LARGE and np.count_nonzero(array) < array.size / 2:
                entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w") as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()


def save(path: str | os.PathLike[str], model: bytes) -> None:
    """A model holds the user's data, so only the owner can read it. It replaces nothing but a model."""
    file = Path(path)
    if file.is_file() and file.stat().st_size and not _is_model(file):
        raise LabelwrightError(f"{path} exists and is not a saved model, so it was left alone.")
    with replacing(path, private=True) as out:
        out.write(model)


def _is_model(file: Path) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            return _HEADER in archive.namelist()
    except zipfile.BadZipFile:
        return False


def unpack(data: bytes, kind: str, version: int) -> tuple[Any, dict[str, np.ndarray]]:
    """The details and arrays that `pack` was given."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            header = json.loads(archive.read(_HEADER))
            if header["kind"] != kind:
                raise UnreadableModel(_("This saved model is of another kind: %(kind)s.") % header)
            if header["version"] != version:
                raise UnreadableModel(
                    _("The model was saved in format %(saved)s, not %(read)s. Train it again.")
                    % {"saved": header["version"], "read": version}
                )
            return header["details"], {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
                for name in archive.namelist()
                if name != _HEADER
            }
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise UnreadableModel(_("The saved model is damaged. Train it again.")) from error
