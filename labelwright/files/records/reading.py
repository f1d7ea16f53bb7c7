"""Tells the formats of records apart, and checks what each yields."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import BinaryIO

from labelwright.files import limits
from labelwright.files.content import is_old_office, is_zip
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.json_items import looks_like_json
from labelwright.files.records.from_json import json_records
from labelwright.files.records.types import Element, Record
from labelwright.files.tables import TableOptions, read_table
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _

LONGEST_SOURCE = 200
_CHARSET = re.compile(r"<meta[^<>]{0,200}charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
# Servers say these of any page at all.
_MISDECLARED = re.compile(r"utf|(us-)?ascii|latin-?1$|iso-?8859-1$", re.IGNORECASE)
_HTML = re.compile(r"\s*<(?:[!?]|[a-zA-Z]\w*[\s>/])")


def read_records(
    stream: BinaryIO, name: str, *, source: str = "", selector: str = "", first_row: str = ""
) -> Iterator[Record | Problem]:
    """In file order, with a rejecting Problem in the place of each bad record; other Problems are warnings.

    `source` is the site of records that name none, by default the file's name. `selector` picks a page's
    records. `first_row` is "header" or "data" for a table, and is guessed if empty.
    """
    count, longest = 0, limits.CELL_LENGTH.value
    for item in _items(stream, name, source or site_name(name), selector, first_row):
        count += isinstance(item, Record) or item.rejected
        yield _checked(item, longest) if isinstance(item, Record) else item
    if not count:
        raise UnreadableFile(_("The file holds no records."))


def site_name(file_name: str) -> str:
    stem = PurePath(file_name.removesuffix(".gz")).stem.strip()
    return stem[:LONGEST_SOURCE] if stem not in {"", "-"} else "records"


def is_page(stream: BinaryIO, name: str) -> bool:
    if _is_packed(stream):
        return False
    text = TextFile(stream)
    named_so = name.lower().removesuffix(".gz").endswith((".html", ".htm", ".xhtml"))
    return bool(_HTML.match(text.head)) or (named_so and not looks_like_json(text))


def _is_packed(stream: BinaryIO) -> bool:
    """A workbook, or an archive, which the reader of tables knows what to say about."""
    return is_zip(stream) or is_old_office(stream)


def page_text(stream: BinaryIO) -> str:
    """A browser may save a page as UTF-8 and leave its old declaration in, so that counts only second."""
    text = TextFile(stream)
    html = text.read(limits.HTML_SIZE)
    declared = _CHARSET.search(text.head)
    if text.encoding.startswith("utf") or not declared or _MISDECLARED.match(declared[1]):
        return html
    try:
        return TextFile(stream, declared[1]).read(limits.HTML_SIZE)
    except UnreadableFile:
        return html


def _items(
    stream: BinaryIO, name: str, source: str, selector: str, first_row: str
) -> Iterator[Record | Problem]:
    if is_page(stream, name):
        from labelwright.files.records.pages import read_page

        records = read_page(page_text(stream), selector).records
        return (Record(source, elements, number) for number, elements in enumerate(records, 1))
    if not _is_packed(stream):
        text = TextFile(stream)
        if looks_like_json(text) or name.lower().removesuffix(".gz").endswith((".json", ".jsonl", ".ndjson")):
            return json_records(text, source)
    return _table_records(stream, name, source, first_row)


def _table_records(stream: BinaryIO, name: str, source: str, first_row: str) -> Iterator[Record | Problem]:
    """Each sheet of a workbook is a site."""
    sheets = read_table(stream, name).sheets
    for sheet in sheets if len(sheets) > 1 else [""]:
        options = TableOptions(sheet=sheet, first_row=first_row or "data")
        try:
            table = read_table(stream, name, options)
        except UnreadableFile as error:
            if not sheet or isinstance(error, limits.OverLimit):
                raise
            yield Problem(
                1, _("The sheet “%(sheet)s” was passed over. %(error)s") % {"sheet": sheet, "error": error}
            )
            continue
        if not first_row and table.looks_like_header:
            table = read_table(stream, name, replace(options, first_row="header"))
        elif not first_row:
            yield Problem(1, _("The first row does not look like field names, so it was read as a record."))
        keys = [cell.strip() for cell in table.header or []]
        site = f"{source} {sheet}".strip()
        for row in table.items():
            yield row if isinstance(row, Problem) else Record(site, _cells(row.cells, keys), row.line)
        yield from (problem for problem in table.problems if not problem.rejected)


def _cells(cells: list[str], keys: list[str]) -> tuple[Element, ...]:
    return tuple(
        Element(cell, key=(index < len(keys) and keys[index]) or f"column {index + 1}")
        for index, cell in enumerate(cells)
        if cell.strip()
    )


def _checked(record: Record, longest: int) -> Record | Problem:
    texts = [element[0] for element in record.elements]
    if not any(map(str.strip, texts)):
        return Problem(record.line, _("The record is empty: it has no element with text."), rejected=True)
    if max(map(len, texts)) > longest:
        raise limits.CELL_LENGTH.refusal(_("A text on line %(line)s") % {"line": record.line})
    if len(record.source) > LONGEST_SOURCE:
        message = _("The name of the source is longer than %(longest_source)s characters.") % {
            "longest_source": LONGEST_SOURCE
        }
        return Problem(record.line, message, rejected=True)
    return record
