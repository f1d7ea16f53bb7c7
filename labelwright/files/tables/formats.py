"""Tells a table's format from its content. Names lie: many an ".xls" is HTML or tab-separated text."""

import re
from collections import deque
from typing import BinaryIO

from labelwright.files import limits
from labelwright.files.archives import Archive, zip_members
from labelwright.files.content import byte_chunks, is_old_office, is_packed, is_parquet, is_zip
from labelwright.files.errors import UnreadableFile
from labelwright.files.json_items import looks_like_json
from labelwright.files.tables.delimited import Delimited
from labelwright.files.tables.source import Source, TableOptions
from labelwright.files.tables.table import Table
from labelwright.files.text import TextFile, html_file
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop

_MARKUP = re.compile(r"\s*<(!doctype|!--|\?xml|(html|head|body|meta|table|style)[\s>])", re.IGNORECASE)
_MHTML = re.compile(r"(?:(?:[\w-]+:|[ \t]).*\n){0,20}content-type: *multipart/related", re.IGNORECASE)
_OTHER_DOCUMENTS = {
    "word/document.xml": gettext_noop("a Word document"),
    "ppt/presentation.xml": gettext_noop("a PowerPoint presentation"),
    "xl/workbook.bin": gettext_noop("a binary Excel workbook (XLSB)"),
    "Index/Document.iwa": gettext_noop("an Apple Numbers or Pages document"),
}
_GUESS_ALL = TableOptions()


def read_table(stream: BinaryIO, name: str = "", options: TableOptions = _GUESS_ALL) -> Table:
    """Reads only the start of the file. The name is a hint, used when the content leaves a doubt."""
    return Table(_source(stream, name, options), options)


def check_row_count(stream: BinaryIO, name: str, options: TableOptions) -> None:
    """For a caller that keeps every row: refuses too many before they fill the memory."""
    if not is_packed(stream) and sum(chunk.count(b"\n") for chunk in byte_chunks(stream)) > limits.ROWS.value:
        deque(read_table(stream, name, options).items(), maxlen=0)


def is_workbook(stream: BinaryIO) -> bool:
    """True of Parquet too: of any table that is not text."""
    return (
        is_old_office(stream)
        or is_parquet(stream)
        or (is_zip(stream) and bool(_workbook_format(Archive(stream))))
    )


def _source(stream: BinaryIO, name: str, options: TableOptions) -> Source:
    if is_old_office(stream):
        from labelwright.files.tables.xls import Xls

        return Xls(stream, options.sheet)
    if is_zip(stream):
        return _zipped_source(stream, options)
    if is_parquet(stream):
        from labelwright.files.tables.parquet import Parquet

        return Parquet(stream)
    return _text_source(stream, name, options)


def _text_source(stream: BinaryIO, name: str, options: TableOptions) -> Source:
    text = TextFile(stream, options.encoding)
    if _MHTML.match(text.head):
        from labelwright.files.tables.html import HtmlTables, page_in_archive

        return HtmlTables(page_in_archive(stream), options.sheet)
    if not options.separator and looks_like_json(text):
        from labelwright.files.tables.json_rows import JsonRows

        return JsonRows(text, options.sheet)
    if not options.separator and _looks_like_markup(text.head):
        from labelwright.files.tables.html import HtmlTables

        return HtmlTables(html_file(stream, options.encoding), options.sheet)
    return Delimited(text, options.separator, name)


def _looks_like_markup(head: str) -> bool:
    return bool(_MARKUP.match(head) or (head.lstrip().startswith("<") and "<table" in head.lower()))


def _workbook_format(archive: Archive) -> str:
    from labelwright.files.tables.xlsx import workbook_part

    if workbook_part(archive):
        return "xlsx"
    return "ods" if archive.find("content.xml") and archive.find("META-INF/manifest.xml") else ""


def _zipped_source(stream: BinaryIO, options: TableOptions) -> Source:
    from labelwright.files.tables.ods import Ods
    from labelwright.files.tables.xlsx import Xlsx

    archive = Archive(stream)
    if kind := _workbook_format(archive):
        return Xlsx(archive, options.sheet) if kind == "xlsx" else Ods(archive, options.sheet)
    for part, document in _OTHER_DOCUMENTS.items():
        if archive.find(part):
            raise UnreadableFile(
                _("The file looks like %(kind)s. Save its table as XLSX or CSV.") % {"kind": _(document)}
            )
    members = zip_members(stream)
    only = next(members)
    if next(members, None) or is_workbook(only.stream):
        raise UnreadableFile(
            _("The file is a ZIP archive, not a table. Unpack it and give the tables in it.")
        )
    return _text_source(only.stream, only.name, options)
