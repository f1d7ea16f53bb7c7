"""Stores a file in the database in chunks, and reads it back as a seekable stream."""

import hashlib
import io
import unicodedata
from datetime import timedelta
from typing import IO, Any, BinaryIO

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from labelwright.files.errors import UnreadableFile
from labelwright.files.limits import FILE_SIZE
from labelwright.projects import deleting
from labelwright.projects.models import Project, Upload, UploadChunk

# Small enough that storing one never holds SQLite's write lock for long.
_CHUNK_BYTES = 1 << 20
_ABANDONED_AFTER = timedelta(hours=1)
_MOST_DELETED_AT_ONCE = 4 * _CHUNK_BYTES


def store_upload(project: Project, user: User, name: str, content: IO[bytes]) -> Upload:
    """Call it outside a transaction: each chunk commits alone, so a large file blocks nobody."""
    size = content.seek(0, io.SEEK_END)
    content.seek(0)
    if not size:
        raise UnreadableFile(_("The file is empty."))
    FILE_SIZE.check(size)
    upload = Upload.objects.create(project=project, name=_printable(name), size=size, created_by=user)
    try:
        digest, offset = hashlib.sha256(), 0
        while chunk := content.read(_CHUNK_BYTES):
            UploadChunk.objects.create(upload=upload, offset=offset, content=chunk)
            digest.update(chunk)
            offset += len(chunk)
        upload.sha256 = digest.hexdigest()
        upload.save(update_fields=["sha256"])
    except Exception:
        discard_uploads(Upload.objects.filter(pk=upload.pk))
        raise
    return upload


def discard_uploads(uploads: QuerySet[Upload]) -> None:
    """Large ones are left to the workers, as deleting one whole would hold up everyone's changes."""
    uploads.filter(size__lte=_MOST_DELETED_AT_ONCE).delete()
    uploads.update(discarded_at=timezone.now())


def delete_abandoned() -> None:
    """For an idle worker: some of what was discarded, or what a server that was killed had begun to store."""
    unfinished = Q(sha256="", created_at__lt=timezone.now() - _ABANDONED_AFTER)
    abandoned = Upload.objects.filter(unfinished | Q(discarded_at__isnull=False))
    deleting.delete_some(UploadChunk.objects.filter(upload__in=abandoned), seconds=2)
    deleting.delete_some(abandoned.filter(chunks=None), seconds=1)


def open_upload(upload: Upload) -> BinaryIO:
    return io.BufferedReader(_ChunkReader(upload))


def _printable(name: str) -> str:
    return "".join(c for c in name if unicodedata.category(c) not in {"Cc", "Cs"})[-255:] or "upload"


class _ChunkReader(io.RawIOBase):
    def __init__(self, upload: Upload) -> None:
        self._upload = upload
        self._position = 0
        self._chunk_offset = 0
        self._chunk = b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        base = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._upload.size}[whence]
        if base + offset < 0:
            raise OSError("Cannot seek before the start of an upload.")
        self._position = base + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._upload.size:
            return 0
        if not 0 <= self._position - self._chunk_offset < len(self._chunk):
            chunk = self._upload.chunks.filter(offset__lte=self._position).latest("offset")
            self._chunk_offset, self._chunk = chunk.offset, bytes(chunk.content)
        start = self._position - self._chunk_offset
        piece = self._chunk[start : start + len(buffer)]
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)
