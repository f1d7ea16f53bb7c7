"""Finds a pretrained model on disk or downloads it, and checks it against known hashes."""

import hashlib
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labelwright import environment
from labelwright.errors import LabelwrightError
from labelwright.progress import Progress, silent
from labelwright.translation import gettext as _

_MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Pretrained:
    """A model on huggingface.co, pinned to one commit, and the SHA-256 of each file that we read."""

    repository: str
    revision: str
    files: Mapping[str, str]

    @property
    def name(self) -> str:
        return self.repository.rpartition("/")[2]


class ModelUnavailable(LabelwrightError):
    def __init__(self, model: Pretrained, cause: str) -> None:
        text = _(
            "The model %(name)s could not be had: %(cause)s. Run again with a connection to huggingface.co, "
            "or copy %(files)s from huggingface.co/%(repository)s into %(folder)s."
        )
        places = {
            "repository": model.repository,
            "files": ", ".join(model.files),
            "folder": _own_folder(model),
        }
        super().__init__(text % {"name": model.name, "cause": cause, **places})


class _NoDownload(Exception):
    """Its text is a clause that says why."""


@contextmanager
def suggesting(alternative: str) -> Iterator[None]:
    """Ends the text of a ModelUnavailable with the caller's way to do without the model."""
    try:
        yield
    except ModelUnavailable as error:
        error.args = (f"{error} {alternative}",)
        raise


def fetch(model: Pretrained, progress: Progress = silent) -> dict[str, Path]:
    """The path of each of the model's files. Nothing is sent anywhere once they are on disk."""
    return {name: _fetch_file(model, name, progress) for name in model.files}


def needs_download(model: Pretrained) -> bool:
    """Whether `fetch` would go to the hub for a file that this machine lacks."""
    from huggingface_hub import constants

    return not constants.HF_HUB_OFFLINE and not all(
        (_own_folder(model) / name).is_file() or _cached(model, name) for name in model.files
    )


def _cached(model: Pretrained, name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(model.repository, name, revision=model.revision)
    return Path(found) if isinstance(found, str) else None


def _own_folder(model: Pretrained) -> Path:
    return environment.data_folder() / "models" / model.name


def _fetch_file(model: Pretrained, name: str, progress: Progress) -> Path:
    digest = model.files[name]
    supplied = _own_folder(model) / name
    if supplied.is_file() and _has_hash(supplied, digest):
        return supplied
    cached = _cached(model, name)
    if cached and _has_hash(cached, digest):
        return cached
    try:
        path = _download(model, name, progress, damaged=cached)
    except _NoDownload as error:
        cause = str(error)
        if damaged := (supplied if supplied.is_file() else cached):
            text = _("%(path)s is damaged (it does not match its known hash), and %(cause)s")
            cause = text % {"path": damaged, "cause": cause}
        raise ModelUnavailable(model, cause) from error
    if not _has_hash(path, digest):
        raise ModelUnavailable(model, _("%s does not match its known hash") % name)
    return path


def _download(model: Pretrained, name: str, progress: Progress, *, damaged: Path | None) -> Path:
    from huggingface_hub import constants, hf_hub_download
    from tqdm import tqdm

    if constants.HF_HUB_OFFLINE:
        raise _NoDownload(_("HF_HUB_OFFLINE forbids downloads"))
    step = _("Downloading %s (MB)") % model.name

    class Reporter(tqdm):
        def __init__(self, *, total: int | None = None, initial: int = 0, **ignored: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += int(n or 0)
            progress(step, self.n // _MEGABYTE, (self.total or 0) // _MEGABYTE)

    # The hub's advice to sign in, and each retry, would bury our one message.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    progress(step)
    # Xet reports from threads of its own, where `progress` cannot stop the download, and draws its own bars.
    without_xet, constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_XET, True
    try:
        if damaged and not damaged.is_symlink():  # As on Windows. Not every release of the hub replaces it.
            damaged.unlink()
        path = hf_hub_download(
            model.repository,
            name,
            revision=model.revision,
            force_download=bool(damaged),
            token=False,
            tqdm_class=Reporter,
        )
    except Exception as error:  # The hub raises OSError, ValueError, RuntimeError and its client's own.
        reason = error.__cause__ or error  # The hub's own text says only that it failed.
        cause = str(reason).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        raise _NoDownload(_("the download failed (%s)") % (cause or type(reason).__name__)) from error
    finally:
        constants.HF_HUB_DISABLE_XET = without_xet
    return Path(path)


def _has_hash(path: Path, digest: str) -> bool:
    """Hashing takes a second or so, so a pass is remembered until the file changes."""
    status = path.stat()
    stamp = f"{path.resolve()} {status.st_size} {status.st_mtime_ns}"
    receipt = environment.data_folder() / "models" / ".checked" / digest
    if receipt.is_file() and receipt.read_text("utf-8") == stamp:
        return True
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != digest:
            return False
    receipt.parent.mkdir(parents=True, exist_ok=True)
    receipt.write_text(stamp, "utf-8")
    return True
