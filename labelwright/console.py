"""What the commands share: their common options, warnings and progress on standard error."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import click

from labelwright.files.errors import UnreadableFile
from labelwright.progress import Progress, silent

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["csv", "jsonl"]),
    default="csv",
    show_default=True,
    help="csv is the finished table; jsonl has a line for each input item.",
)
output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True),
    default="-",
    help="Write to this file instead of standard output.",
)


@contextmanager
def open_input(path: str) -> Iterator[BinaryIO]:
    """A seekable stream of a file, or of standard input for "-". An UnreadableFile gains the name."""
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
        import shutil
        import tempfile

        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield copy


def display_name(path: str) -> str:
    return "standard input" if path == "-" else path


@contextmanager
def open_output(path: str) -> Iterator[TextIO]:
    """UTF-8 with line ends as written. A file is replaced only once it is whole: it may be the input."""
    if path == "-":
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
        yield sys.stdout
        sys.stdout.flush()
        return
    target = Path(path).resolve()
    if target.exists() and not target.is_file():  # A device or a pipe must not be replaced.
        with target.open("w", encoding="utf-8", newline="") as out:
            yield out
        return
    partial = target.with_name(f".{target.name}.partial")
    try:
        with partial.open("w", encoding="utf-8", newline="") as out:
            yield out
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_json_line(out: TextIO, item: Any) -> None:
    out.write(json.dumps(item, ensure_ascii=False) + "\n")


def warn(message: str) -> None:
    click.echo(message, err=True)


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """A bar for each step on a terminal, and nothing in a pipe or a log."""
    if not sys.stderr.isatty():
        yield silent
        return
    from tqdm import tqdm

    with tqdm(leave=False, unit="", delay=0.3) as bar:

        def show(step: str, done: int = 0, total: int = 0) -> None:
            if step != bar.desc:
                bar.set_description_str(step, refresh=False)
                bar.reset()
            bar.total = total or None
            bar.update(done - bar.n)

        yield show
