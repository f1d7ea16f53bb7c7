import re
import tempfile
from collections.abc import Callable
from typing import BinaryIO, cast

from django.http import FileResponse


def file_download(
    name: str, extension: str, media_type: str, write: Callable[[BinaryIO], object]
) -> FileResponse:
    """Writes the whole file first, so that a failure is a message and never half a download."""
    file = cast(BinaryIO, tempfile.TemporaryFile())  # noqa: SIM115 - the response closes it
    try:
        write(file)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return attachment(file, name, extension, media_type)


def attachment(file: BinaryIO, name: str, extension: str, media_type: str) -> FileResponse:
    stem = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]+', "-", name).strip(" .-")[:120] or "table"
    filename = f"{stem}.{extension.lstrip('.')}"
    return FileResponse(file, as_attachment=True, filename=filename, content_type=media_type)
