"""Builds the full-text index of a corpus: a cache, named by its content, that any worker can rebuild."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from labeling.engine.counts.documents import Passage, read_passages
from labelwright import environment
from labelwright.errors import LabelwrightError
from labelwright.files.content import CHUNK, size_of
from labelwright.files.errors import UnreadableFile
from labelwright.progress import Progress, silent
from labelwright.translation import gettext as _

_FORMAT = 1
_COMMANDS = "commands"
_KEEP_UNUSED = 30 * 86_400
_MOST_WARNINGS = 20
_MERGE_PAGES = 500
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE VIRTUAL TABLE passages
        USING fts5(text, place UNINDEXED, tokenize = 'unicode61 remove_diacritics 2');
    CREATE TABLE summary (passages INTEGER NOT NULL, warnings TEXT NOT NULL);
"""


@dataclass(frozen=True)
class CorpusFile:
    name: str
    open: Callable[[], AbstractContextManager[BinaryIO]]
    """Gives a seekable stream, and may be called more than once."""
    sha256: str = ""
    """If it is known, the file is opened only when the index has to be built."""
    owner: str = _COMMANDS
    """Starts the index's file name, so that a project's index can be found and deleted."""


@dataclass(frozen=True)
class Index:
    path: Path
    passages: int
    warnings: Sequence[str]
    """What was left out or mended when it was built."""


def build_index(files: Sequence[CorpusFile], progress: Progress = silent) -> Index:
    """Returns at once if it exists. It appears whole or not at all, and is built by one process only."""
    if not files:
        raise LabelwrightError(_("There are no documents to search. Add some, or choose other evidence."))
    distinct = _by_digest(files, progress)
    path = _path(distinct)
    with _lock(path, progress):
        if not (index := _existing(path)):
            _remove_unused(path.parent)
            index = _build(path, list(distinct.values()), progress)
        path.touch()
    return index


def remove_outdated(corpus_of: Callable[[str], Sequence[CorpusFile]]) -> None:
    """Deletes each index that is not of its owner's present files. The commands' indexes go by age."""
    for path in [*_folder().glob("*.sqlite3"), *_folder().glob("*.partial")]:
        owner = path.stem.rpartition("-")[0]
        if owner == _COMMANDS:
            continue
        files = corpus_of(owner)
        if not files or path.stem != _path(_by_digest(files, silent)).stem:
            # One that is being built is left for the next time.
            with suppress(Timeout), FileLock(path.with_suffix(".lock"), timeout=0):
                path.unlink(missing_ok=True)


def connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable=1", uri=True)


def _by_digest(files: Sequence[CorpusFile], progress: Progress) -> dict[str, CorpusFile]:
    """In a fixed order. A file given twice must not count twice."""
    return dict(sorted({file.sha256 or _digest(file, progress): file for file in files}.items()))


def _digest(file: CorpusFile, progress: Progress) -> str:
    digest = hashlib.sha256()
    with _opened(file) as stream:
        size = size_of(stream)
        stream.seek(0)
        while chunk := stream.read(CHUNK):
            progress(_("Reading %(file)s") % {"file": file.name}, stream.tell(), size)
            digest.update(chunk)
    return digest.hexdigest()


def _path(files: dict[str, CorpusFile]) -> Path:
    # Names are part of the key: snippets show them, and another project's names are not ours to show.
    key = json.dumps([_FORMAT, [(digest, file.name) for digest, file in files.items()]])
    owner = next(iter(files.values())).owner
    return _folder() / f"{owner}-{hashlib.sha256(key.encode()).hexdigest()[:32]}.sqlite3"


def _folder() -> Path:
    folder = environment.data_folder() / "indexes"
    folder.mkdir(mode=0o700, exist_ok=True)
    folder.chmod(0o700)
    return folder


@contextmanager
def _opened(file: CorpusFile) -> Iterator[BinaryIO]:
    try:
        with file.open() as stream:
            yield stream
    except UnreadableFile as error:
        if f"{file.name}: " in str(error):  # A command's opener names the file itself.
            raise
        raise UnreadableFile(f"{file.name}: {error}") from error


@contextmanager
def _lock(path: Path, progress: Progress) -> Iterator[None]:
    lock = FileLock(path.with_suffix(".lock"))
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            progress(_("Waiting for another job to index the same documents"))
    try:
        yield
    finally:
        lock.release()


def _existing(path: Path) -> Index | None:
    try:
        with closing(connect(path)) as db:
            passages, warnings = db.execute("SELECT passages, warnings FROM summary").fetchone()
    except sqlite3.DatabaseError:  # Absent or damaged.
        return None
    return Index(path, passages, json.loads(warnings))


def _remove_unused(folder: Path) -> None:
    for path in [*folder.glob("*.sqlite3"), *folder.glob("*.partial")]:
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEEP_UNUSED:
                path.unlink()


def _build(path: Path, files: Sequence[CorpusFile], progress: Progress) -> Index:
    partial = path.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    warnings: list[str] = []
    try:
        with closing(sqlite3.connect(environment.private_database(partial))) as db, db:
            db.executescript(_SCHEMA)
            passages = _passages(files, warnings.append, progress)
            count = db.executemany("INSERT INTO passages VALUES (?, ?)", passages).rowcount
            if count < 1:
                raise UnreadableFile(" ".join([_("The documents hold no text."), *warnings[:3]]))
            if (more := len(warnings) - _MOST_WARNINGS) > 0:
                warnings[_MOST_WARNINGS:] = [_("More problems of this kind: %(count)d.") % {"count": more}]
            _merge_segments(db, progress)
            db.execute("INSERT INTO summary VALUES (?, ?)", (count, json.dumps(warnings)))
        partial.replace(path)
    except sqlite3.DatabaseError as error:
        message = _("The documents cannot be indexed in %(folder)s: %(error)s.")
        raise LabelwrightError(message % {"folder": path.parent, "error": error}) from error
    finally:
        partial.unlink(missing_ok=True)
    return Index(path, count, warnings)


def _merge_segments(db: sqlite3.Connection, progress: Progress) -> None:
    """FTS5's "optimize" in steps that can be cancelled. It nearly halves the time of a query."""
    pages = -_MERGE_PAGES  # Negative starts a merge of everything; positive goes on with it.
    while True:
        progress(_("Finishing the index"))
        before = db.total_changes
        db.execute("INSERT INTO passages (passages, rank) VALUES ('merge', ?)", (pages,))
        if db.total_changes - before < 2:
            return
        pages = _MERGE_PAGES


def _passages(
    files: Sequence[CorpusFile], warn: Callable[[str], None], progress: Progress
) -> Iterator[Passage]:
    for file in files:
        with _opened(file) as stream:
            size = size_of(stream)
            for count, passage in enumerate(read_passages(stream, file.name, warn)):
                if count % 200 == 0:
                    progress(_("Indexing %(file)s") % {"file": file.name}, min(stream.tell(), size), size)
                yield passage
