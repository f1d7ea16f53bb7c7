"""A command's streams: what it reads, where its result goes, and warnings and progress on standard error."""

import io
import os
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import click

from labelwright.cli.terminal import escape_line, escape_lines
from labelwright.errors import LabelwrightError
from labelwright.files import limits
from labelwright.files.content import CHUNK
from labelwright.files.errors import UnreadableFile
from labelwright.files.replacing import replacing
from labelwright.files.text import one_line_json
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
def open_output(path: str, *, inputs: Iterable[str | Path | None]) -> Iterator[TextIO]:
    """UTF-8 with line ends as written. Open it first, so that a bad path is refused before any work."""
    path = "-" if path in {"/dev/stdout", "/dev/fd/1"} else path
    _refuse_overwriting(path, [str(each) for each in inputs if each])
    if path != "-":
        with replacing(path) as stream:
            yield from _as_text(stream)
    else:
        yield from _as_text(sys.stdout.buffer)


def _as_text(stream: BinaryIO) -> Iterator[TextIO]:
    written = _Terminal(stream) if stream.isatty() else stream
    out = io.TextIOWrapper(written, encoding="utf-8", newline="", write_through=True)
    try:
        yield out
    finally:
        out.detach()  # It flushes the stream, and leaves it open for its owner.


def _refuse_overwriting(output: str, inputs: Iterable[str]) -> None:
    streams = {"standard output": _file_id(sys.stdout), "standard error": _file_id(sys.stderr)}
    # The two streams may share a file, as they do in any log.
    written = streams if output == "-" else {f"--output {output}": _file_id(output)} | streams
    for path in inputs:
        read = _file_id(sys.stdin if path == "-" else path)
        for name, file in written.items():
            if read and file == read:
                raise LabelwrightError(
                    f"The input {display_name(path)} is the same file as {name}. Write to another file."
                )
    for name, file in streams.items():
        if output != "-" and file and file == _file_id(output):
            raise LabelwrightError(f"--output {output} is the same file as {name}. Give each its own file.")


def _file_id(file: str | TextIO | None) -> tuple[int, int] | None:
    """The same under every name of a file. None for a missing one, and for a pipe or a terminal."""
    with suppress(OSError, RuntimeError, ValueError):
        if file is not None:
            status = Path(file).resolve().stat() if isinstance(file, str) else os.fstat(file.fileno())
            if stat.S_ISREG(status.st_mode):
                return status.st_dev, status.st_ino
    return None


class _Terminal(io.BufferedIOBase):
    """Escapes what is written, and first clears any progress bar. Each write must be of whole lines."""

    name = "<terminal>"

    def __init__(self, screen: BinaryIO) -> None:
        self._screen = screen

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        self._screen.write((_ERASE_LINE + escape_lines(bytes(content).decode())).encode())
        self._screen.flush()
        return len(content)


def write_json_line(out: TextIO, item: Any) -> None:
    out.write(one_line_json(item) + "\n")


def warn(message: str) -> None:
    click.echo(_ERASE_LINE * sys.stderr.isatty() + escape_line(message), err=True)


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """A bar for each step on a terminal, and nothing in a pipe or a log."""
    if not sys.stderr.isatty():
        yield silent
        return
    from tqdm import tqdm

    with tqdm(leave=False, bar_format="{desc}", dynamic_ncols=True, miniters=1) as bar:

        def show(step: str, done: int = 0, total: int = 0) -> None:
            step = escape_line(step)
            if step != bar.desc or total != bar.total:
                bar.desc = step
                bar.bar_format = "{l_bar}{bar}| {elapsed}<{remaining}" if total else "{desc}… {elapsed}"
                bar.reset(total)
            bar.update(done - bar.n)

        yield show
