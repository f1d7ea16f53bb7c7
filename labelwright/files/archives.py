"""ZIP archives, read in place: nothing is written to disk, so a member's name can do no harm."""

import io
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, NamedTuple

from labelwright.files import limits
from labelwright.files.content import CHUNK, byte_chunks, size_of
from labelwright.files.errors import UnreadableFile
from labelwright.files.text import storable
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop

_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, OverflowError)
_DAMAGED = gettext_noop("The file is a damaged or incomplete ZIP archive or workbook.")
_SHORTEST_ENTRY = 46
_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.[^./]|Thumbs\.db$|desktop\.ini$)")


class Member(NamedTuple):
    name: str
    stream: BinaryIO


class Archive:
    """zipfile never yields more of a member than its declared size, so the declared sizes bound a bomb."""

    def __init__(self, stream: BinaryIO) -> None:
        _check_member_count(stream)
        with _damage_explained():
            self._zip = zipfile.ZipFile(stream)
        entries = self._zip.infolist()
        limits.UNPACKED_SIZE.check(sum(entry.file_size for entry in entries))
        self.entries = [entry for entry in entries if not entry.filename.endswith("/")]

    def find(self, name: str) -> zipfile.ZipInfo | None:
        """Whatever the letter case and the kind of slash, as Office does."""
        wanted = name.lower()
        return next(
            (each for each in self.entries if each.filename.replace("\\", "/").lower() == wanted), None
        )

    def chunks(self, entry: zipfile.ZipInfo) -> Iterator[bytes]:
        if entry.flag_bits & 1:
            raise UnreadableFile(_("The ZIP archive is protected by a password. Save it without one."))
        # Only with deflate does zipfile bound what one read unpacks.
        if entry.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise UnreadableFile(
                _("The ZIP archive uses an unusual compression. Pack it again with deflate.")
            )
        if entry.header_offset < 0:
            raise UnreadableFile(_(_DAMAGED))
        with _damage_explained(), self._zip.open(entry) as member:
            while chunk := member.read(CHUNK):
                yield chunk

    def search(self, name: str, pattern: re.Pattern[bytes], longest: int) -> Iterator[re.Match[bytes]]:
        """The matches in a member, if there is one, of up to `longest` bytes each."""
        entry, tail = self.find(name), b""
        for chunk in self.chunks(entry) if entry else ():
            yield from (match for match in pattern.finditer(tail + chunk) if match.end() > len(tail))
            tail = chunk[-longest:]


def zip_members(stream: BinaryIO) -> Iterator[Member]:
    """The files in natural order of name (2 before 10), without folders and system clutter.

    Each is in memory, one at a time, and may be as large as a file.
    """
    archive = Archive(stream)
    entries = [entry for entry in archive.entries if not _CLUTTER.search(entry.filename)]
    if not entries:
        raise UnreadableFile(_("The ZIP archive holds no files."))
    limits.ROWS.check(len(entries))
    for entry in sorted(entries, key=lambda entry: _natural(entry.filename)):
        name = storable(entry.filename)
        limits.FILE_SIZE.check(entry.file_size, _("%(name)s in the archive") % {"name": name})
        content = io.BytesIO()
        content.writelines(archive.chunks(entry))
        content.seek(0)
        yield Member(name, content)


def _check_member_count(stream: BinaryIO) -> None:
    """Before zipfile makes an object for each of millions. The count that an archive states may be false."""
    most = max(limits.ROWS.value, limits.ROWS.default) + 1000
    could_pass = size_of(stream) > most * _SHORTEST_ENTRY
    if could_pass and sum(chunk.count(b"PK\x01\x02") for chunk in byte_chunks(stream)) > most:
        raise limits.ROWS.refusal()


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, NotImplementedError) as error:
        raise UnreadableFile(_(_DAMAGED)) from error
