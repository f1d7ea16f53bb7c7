"""A file's bytes: what kind they are, and how to stream them, gzipped or not, within the limits."""

import gzip
import io
import re
import zlib
from collections import deque
from collections.abc import Iterator
from pathlib import PurePath
from typing import BinaryIO

from labelwright.files import limits
from labelwright.files.errors import UnreadableFile
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop

CHUNK = 256 * 1024
_PREVIEW_BYTES = 16 * CHUNK
_GZIP = b"\x1f\x8b\x08"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_SIGNATURES = {
    rb"%PDF-\d": gettext_noop("a PDF document"),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*": gettext_noop("an image"),
    rb"ID3[\x02-\x04]|OggS\x00|RIFF....(WAVE|AVI )|\x00...ftyp": gettext_noop("a sound, video or photo file"),
    rb"PK\x03\x04|PK\x05\x06": gettext_noop("a ZIP archive or an Office document"),
    re.escape(_OFFICE): gettext_noop("an Office document"),
    rb"\x1f\x8b\x08": gettext_noop("a file that was gzipped twice"),
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[ \x00]": (
        gettext_noop("an archive other than ZIP or gzip")
    ),
    rb"SQLite format 3\x00": gettext_noop("an SQLite database"),
    rb"PAR1\x15": gettext_noop("a Parquet file"),
    rb"\x7fELF|MZ\x90\x00": gettext_noop("a program"),
    rb"\{\\rtf1": gettext_noop("an RTF document"),
}


def size_of(stream: BinaryIO) -> int:
    """Refuses a file that is empty or too large."""
    size = stream.seek(0, io.SEEK_END)
    if size == 0:
        raise UnreadableFile(_("The file is empty."))
    limits.FILE_SIZE.check(size)
    return size


def is_zip(stream: BinaryIO) -> bool:
    """True of XLSX and ODS too."""
    return _start(stream).startswith(_ZIP)


def is_old_office(stream: BinaryIO) -> bool:
    return _start(stream).startswith(_OFFICE)


def is_parquet(stream: BinaryIO) -> bool:
    return _start(stream).startswith(b"PAR1\x15")


def is_packed(stream: BinaryIO) -> bool:
    """A workbook, Parquet or an archive, as against text that may be gzipped."""
    return is_zip(stream) or is_old_office(stream) or is_parquet(stream)


def is_named(name: str, *endings: str) -> bool:
    """Whatever the letter case, and gzipped or not."""
    return name.lower().removesuffix(".gz").endswith(endings)


def stem_of(name: str) -> str:
    return PurePath(re.sub(r"(?i)\.gz$", "", name)).stem.strip()


def binary_kind(start: bytes) -> str:
    """What a file that starts so is, such as "an image"; "" if no signature says."""
    return next((_(kind) for mark, kind in _SIGNATURES.items() if re.match(mark, start, re.DOTALL)), "")


def byte_chunks(stream: BinaryIO) -> Iterator[bytes]:
    """The content from its start. Several of these may take turns on one stream."""
    size_of(stream)
    if not _start(stream).startswith(_GZIP):
        yield from _raw_chunks(stream)
        return
    passed = 0
    for chunk in _gunzipped(stream):
        # A preview never gets this far. A whole reading learns of a bomb before it parses one.
        if passed <= _PREVIEW_BYTES < passed + len(chunk):
            deque(_gunzipped(stream), maxlen=0)
        passed += len(chunk)
        yield chunk


def _start(stream: BinaryIO) -> bytes:
    stream.seek(0)
    start = stream.read(8)
    stream.seek(0)
    return start


def _raw_chunks(stream: BinaryIO) -> Iterator[bytes]:
    position = stream.seek(0)
    while chunk := stream.read(CHUNK):
        position += len(chunk)
        yield chunk
        stream.seek(position)


def _gunzipped(stream: BinaryIO) -> Iterator[bytes]:
    room = limits.UNPACKED_SIZE.value
    try:
        with gzip.GzipFile(fileobj=stream, mode="rb") as unpacked:
            position = stream.seek(0)
            while chunk := unpacked.read(CHUNK):
                room -= len(chunk)
                if room < 0:
                    raise limits.UNPACKED_SIZE.refusal()
                position = stream.tell()
                yield chunk
                stream.seek(position)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UnreadableFile(_("The gzip file is damaged or cut short.")) from error
