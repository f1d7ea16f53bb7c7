"""Reads settings from the environment. Free of Django, so that commands and engines share it."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import platformdirs

from labelwright.errors import LabelwrightError


class BadSetting(LabelwrightError):
    def __init__(self, name: str, expected: str) -> None:
        super().__init__(f"{name} is {os.environ.get(name)!r}, but must be {expected}.")


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def words(name: str) -> list[str]:
    return [word.strip() for word in text(name).split(",") if word.strip()]


def whole_number(name: str, default: int) -> int:
    value = text(name, str(default)).replace("_", "")
    if not value.isdecimal() or int(value) < 1:
        raise BadSetting(name, "a whole number above 0")
    return int(value)


def choice(name: str, options: Collection[str], default: str) -> str:
    value = text(name, default)
    if value not in options:
        raise BadSetting(name, "one of " + ", ".join(options))
    return value


def flag(name: str) -> bool:
    value = text(name, "0").lower()
    if value not in {"1", "true", "yes", "on", "0", "false", "no", "off"}:
        raise BadSetting(name, "1 or 0")
    return value in {"1", "true", "yes", "on"}


def data_folder() -> Path:
    """The folder for the database, the secret key and caches; made, private to the user, on first use."""
    chosen = text("LABELWRIGHT_HOME")
    folder = Path(chosen).expanduser().resolve() if chosen else platformdirs.user_data_path("labelwright")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise LabelwrightError(
            f"The data folder {folder} cannot be made: {error.strerror}. Set LABELWRIGHT_HOME to another."
        ) from error
    return folder


def cache_folder() -> Path:
    folder = data_folder() / "cache"
    folder.mkdir(exist_ok=True)
    return folder


def sqlite_files(database: Path) -> list[Path]:
    return [Path(f"{database}{suffix}") for suffix in ("", "-wal", "-shm", "-journal")]


def private_database(path: Path) -> Path:
    """Makes a SQLite file private to the user, whatever its folder allows. It is created if it is absent.

    SQLite gives a new journal the mode of its database.
    """
    try:
        if not path.exists():
            path.touch(mode=0o600)
        for file in sqlite_files(path):
            with suppress(FileNotFoundError):
                if file.stat().st_mode & 0o077:
                    file.chmod(0o600)
    except OSError as error:
        raise LabelwrightError(f"The database {path} cannot be opened: {error.strerror}.") from error
    return path
