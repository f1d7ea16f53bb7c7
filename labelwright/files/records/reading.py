"""Tells the formats of records apart, and checks what each yields."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from labelwright.files import limits
from labelwright.files.content import is_named, is_packed, stem_of
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.json_items import JSON_ENDINGS, looks_like_json
from labelwright.files.records.from_json import json_records
from labelwright.files.records.from_tables import table_records
from labelwright.files.records.types import Record
from labelwright.files.tables import TableOptions, read_table
from labelwright.files.text import TextFile, html_file
from labelwright.translation import gettext as _

LONGEST_SOURCE = 200
_ROW_OF_TEXTS = re.compile(r'\s*\[\s*(?:\[\s*)?"')
_HTML = re.compile(r"\s*<(?:[!?]|[a-zA-Z]\w*[\s>/])")


def read_records(
    stream: BinaryIO,
    name: str,
    options: TableOptions | None = None,
    *,
    source: str = "",
    selector: str = "",
) -> Iterator[Record | Problem]:
    """In file order, with a rejecting Problem in the place of each bad record; other Problems are warnings.

    `source` is the site of records that name none, by default the file's name. `selector` picks a page's
    records. What `options` leaves empty is guessed; a Problem with a `doubt` is a question about it, and
    comes before any record.
    """
    count, most, longest, widest = 0, limits.ROWS.value, limits.CELL_LENGTH.value, limits.COLUMNS.value
    for item in _items(stream, name, options or TableOptions(), source or site_name(name), selector):
        count += isinstance(item, Record) or item.rejected
        if count > most:
            raise limits.ROWS.refusal()
        yield _checked(item, longest, widest) if isinstance(item, Record) else item
    if not count:
        raise UnreadableFile(_("The file holds no records."))


def site_name(file_name: str) -> str:
    stem = stem_of(file_name)
    return stem[:LONGEST_SOURCE] if stem not in {"", "-"} else "records"


def is_page(stream: BinaryIO, name: str, encoding: str = "") -> bool:
    if is_packed(stream):
        return False
    text = TextFile(stream, encoding)
    named_so = is_named(name, ".html", ".htm", ".xhtml")
    return bool(_HTML.match(text.head)) or (named_so and not looks_like_json(text))


def page_text(stream: BinaryIO, encoding: str = "") -> str:
    return html_file(stream, encoding).read(limits.HTML_SIZE)


def _items(
    stream: BinaryIO, name: str, options: TableOptions, source: str, selector: str
) -> Iterator[Record | Problem]:
    if is_packed(stream) or options.separator:
        return table_records(stream, name, options, source)
    if is_page(stream, name, options.encoding):
        return _page_records(html_file(stream, options.encoding), source, selector)
    text = TextFile(stream, options.encoding)
    is_json = looks_like_json(text) or is_named(name, *JSON_ENDINGS)
    if is_json and not (_ROW_OF_TEXTS.match(text.head) and _has_header(stream, name, options)):
        return json_records(text, source, options.sheet)
    return table_records(stream, name, options, source)


def _page_records(text: TextFile, source: str, selector: str) -> Iterator[Record | Problem]:
    from labelwright.files.records.pages import read_page

    if text.encoding_doubt:
        yield Problem.asking(text.encoding_doubt)
    for number, elements in enumerate(read_page(text.read(limits.HTML_SIZE), selector).records, 1):
        yield Record(source, elements, number)


def _has_header(stream: BinaryIO, name: str, options: TableOptions) -> bool:
    """For JSON arrays, the first of which may name the fields."""
    try:
        table = read_table(stream, name, options)
    except UnreadableFile:  # As records, only the bad ones are rejected.
        return False
    return table.header is not None or "first_row" in table.doubts or options.first_row == "skip"


def _checked(record: Record, longest: int, widest: int) -> Record | Problem:
    texts = [element[0] for element in record.elements]
    if not any(map(str.strip, texts)):
        return Problem(record.line, _("The record is empty: it has no element with text."), rejected=True)
    if max(map(len, texts)) > longest:
        raise limits.CELL_LENGTH.refusal(_("A text on line %(line)s") % {"line": record.line})
    if len(texts) > widest:
        return Problem(record.line, str(limits.COLUMNS.refusal(_("The record"))), rejected=True)
    if len(record.source) > LONGEST_SOURCE:
        message = _("The name of the source is longer than %(longest_source)s characters.") % {
            "longest_source": LONGEST_SOURCE
        }
        return Problem(record.line, message, rejected=True)
    return record
