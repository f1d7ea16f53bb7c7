"""Takes the files, or the pasted text, of an upload form."""

import io
from collections.abc import Callable
from typing import IO, TypeVar

from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.files.errors import UnreadableFile

_Taken = TypeVar("_Taken")


def take_files(
    request: HttpRequest, take: Callable[[str, IO[bytes]], _Taken], pasted_name: str = ""
) -> list[_Taken]:
    """Calls `take(name, content)` for each. One that cannot be read is reported, and stops no other."""
    files: list[tuple[str, IO[bytes]]] = [(file.name or "", file) for file in request.FILES.getlist("files")]
    if pasted_name and request.POST.get("pasted", "").strip():
        files.append((pasted_name, io.BytesIO(request.POST["pasted"].encode("utf-8", "replace"))))
    if not files:
        raise LabelwrightError(
            _("Choose a file, or paste some text.") if pasted_name else _("Choose a file.")
        )
    taken = []
    for name, content in files:
        try:
            taken.append(take(name, content))
        except UnreadableFile as error:
            messages.error(request, f"{name}: {error}")
    return taken
