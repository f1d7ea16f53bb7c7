"""A command's streams: what it reads, where its result goes, and warnings and progress on standard error."""

import io
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import click

from labelwright.errors import LabelwrightError
from labelwright.files import limits
from labelwright.files.content import CHUNK
from labelwright.files.errors import UnreadableFile
from labelwright.files.text import escape_line_breaks
from labelwright.progress import Progress, silent

_ERASE_LINE = "\r\x1b[K"


@contextmanager
def open_input(path: str) -> Iterator[BinaryIO]:
    """A seekable stream of a file, or of standard input for "-". An UnreadableFile gains the name."""
    if path == "-" and (not sys.stdin or sys.stdin.buffer.closed):
        raise click.UsageError("Standard input (-) is closed. It can be only one of the files.")
    try:
        with _open_seekable(path) as stream:
            yield stream
    except UnreadableFile as error:
        raise UnreadableFile(f"{display_name(path)}: {error}") from error


@contextmanager
def _open_seekable(path: str) -> Iterator[BinaryIO]:
    try:
        stream = sys.stdin.buffer if path == "-" else Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise UnreadableFile(f"{error.strerror}.") from error
    with stream:
        if stream.seekable():
            yield stream
            return
        with tempfile.TemporaryFile() as copy:
            while chunk := stream.read(CHUNK):
                copy.write(chunk)
                limits.FILE_SIZE.check(copy.tell())  # A pipe may never end.
            copy.seek(0)
            yield copy


def display_name(path: str) -> str:
    return "standard input" if path == "-" else path


@contextmanager
def open_output(path: str) -> Iterator[TextIO]:
    """UTF-8 with line ends as written. Open it before the work, so that a bad path is refused at once."""
    if path != "-":
        with _replacing(path) as out:
            yield out
    elif sys.stdout.isatty() and sys.stderr.isatty():
        yield io.TextIOWrapper(_Terminal(), encoding="utf-8", newline="", write_through=True)
    else:
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
        yield sys.stdout
        sys.stdout.flush()


@contextmanager
def _replacing(path: str) -> Iterator[TextIO]:
    """The file is replaced only once it is whole: it may be the input."""
    if Path(path).exists() and not Path(path).is_file():  # A device or a pipe must not be replaced.
        with Path(path).open("w", encoding="utf-8", newline="") as out:
            yield out
        return
    target = Path(path).resolve()
    partial = target.with_name(f".{target.name}.partial")
    try:
        out = partial.open("w", encoding="utf-8", newline="")
    except OSError as error:
        raise LabelwrightError(f"{path} cannot be written: {error.strerror}.") from error
    try:
        with out:
            if target.exists():
                shutil.copymode(target, partial)
            yield out
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


class _Terminal(io.BufferedIOBase):
    """Standard output where a progress bar may stand on the line. Each write must be of whole lines."""

    name = "<stdout>"

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        click.echo(_ERASE_LINE.encode() + content, nl=False)
        return len(content)


def write_json_line(out: TextIO, item: Any) -> None:
    out.write(escape_line_breaks(json.dumps(item, ensure_ascii=False)) + "\n")


def warn(message: str) -> None:
    click.echo(_ERASE_LINE * sys.stderr.isatty() + message, err=True)


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """A bar for each step on a terminal, and nothing in a pipe or a log."""
    if not sys.stderr.isatty():
        yield silent
        return
    from tqdm import tqdm

    with tqdm(leave=False, bar_format="{desc}", dynamic_ncols=True, miniters=1) as bar:

        def show(step: str, done: int = 0, total: int = 0) -> None:
            if step != bar.desc or total != bar.total:
                bar.desc = step
                bar.bar_format = "{l_bar}{bar}| {elapsed}<{remaining}" if total else "{desc}… {elapsed}"
                bar.reset(total)
            bar.update(done - bar.n)

        yield show
