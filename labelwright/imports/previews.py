"""A file's preview, and what keeps it from being imported."""

from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.files.content import binary_kind, byte_chunks
from labelwright.files.errors import Doubt, UnreadableFile
from labelwright.imports.choices import Choices
from labelwright.imports.importer import Preview, importer_of
from labelwright.imports.later import previews as later_previews
from labelwright.imports.models import File
from labelwright.projects.uploads import open_upload


class OpenDoubt(LabelwrightError):
    """The file can be read in several ways, and a person must choose."""

    def __init__(self, file: File, doubt: Doubt) -> None:
        super().__init__(f"{file.name}: {doubt}")
        self.doubt = doubt


def preview(file: File) -> Preview:
    """Even a file that cannot be read has one, where another encoding or sheet may mend it."""
    importer = importer_of(file)
    try:
        found = importer.preview()
    except UnreadableFile as error:
        found = importer.unreadable(str(error))
        if file.options and not found.sheets:
            _offer_sheets(file, found)
    found.form.initial = {**found.form.initial, **file.options}
    return found


def _offer_sheets(file: File, found: Preview) -> None:
    """A sheet with nothing on it, or nothing from that line on, must leave a way to the others."""
    unchosen = preview(file.read_with({}))
    if len(unchosen.sheets) > 1:
        found.sheets, found.sheet = unchosen.sheets, file.options.get("sheet", unchosen.sheet)
        found.form.fields["sheet"] = unchosen.form.fields["sheet"]


def open_doubts(file: File, found: Preview) -> list[Doubt]:
    return [doubt for doubt in found.doubts.values() if not file.options.get(doubt.option)]


def require_ready(file: File) -> Preview:
    found = preview(file)
    if found.error:
        raise UnreadableFile(f"{file.name}: {found.error}")
    if doubts := open_doubts(file, found):
        raise OpenDoubt(file, doubts[0])
    return found


def require_answered(file: File) -> Choices | None:
    """Of a later file: its source, its key, and which column is which. None for a first file."""
    later = later_previews.preview(file)
    if later and later.error:
        raise LabelwrightError(f"{file.name}: {later.error}")
    if not (later and later.found):
        return None
    if later.question:
        raise OpenDoubt(file, later.question)
    if later.found.match.kind.has_choices and later.doubts:
        text = _("%s Upload it on the project's page, and choose there.")
        raise LabelwrightError(f"{file.name}: {text % later.doubts[0]}")
    return later.shown


def require_mendable(file: File) -> None:
    """Another encoding or separator may mend a text, and another sheet a workbook, but nothing a PDF."""
    found = preview(file)
    if not found.error or found.sheets:
        return
    try:
        is_text = not binary_kind(next(byte_chunks(open_upload(file.upload)), b""))
    except UnreadableFile:
        is_text = False
    if not is_text:
        raise UnreadableFile(f"{file.name}: {found.error}")
