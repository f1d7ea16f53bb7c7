"""Opens a file of ads, whichever format it is in."""

import re
from collections.abc import Callable
from typing import BinaryIO

from labelwright.files.ads.columns import TableColumn
from labelwright.files.ads.conll import Conll, looks_like_conll
from labelwright.files.ads.json_ads import JsonAds
from labelwright.files.ads.offsets import OFFSETS
from labelwright.files.ads.plain import Lines, Paragraphs, ZippedTexts, head_lines, lines_or_paragraphs
from labelwright.files.ads.source import TEXT_NAMES, AdSource
from labelwright.files.ads.types import Options
from labelwright.files.content import is_named, is_zip
from labelwright.files.errors import UnreadableFile
from labelwright.files.json_items import JSON_ENDINGS, looks_like_json
from labelwright.files.tables import is_workbook
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _

FORMATS = ("lines", "paragraphs", "table", "json", "conll", "zip")

_TEXT_FORMATS: dict[str, Callable[[TextFile, Options], AdSource]] = {
    "lines": Lines,
    "paragraphs": Paragraphs,
    "json": JsonAds,
    "conll": Conll,
}
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".html", ".htm")
_ROWS_AS_ARRAYS = re.compile(r"\s*\[\s*\[")


def read_ads(stream: BinaryIO, name: str = "", options: Options | None = None) -> AdSource:
    """Reads only the start of the seekable `stream`, which must stay open while `items()` is read."""
    options = options or Options()
    for given, known in ((options.format, FORMATS), (options.offsets, OFFSETS)):
        if given and given not in known:
            message = _("“%(given)s” is not one of %(choices)s.")
            raise UnreadableFile(message % {"given": given, "choices": ", ".join(known)})
    if options.format == "table" or (not options.format and is_workbook(stream)):
        return TableColumn(stream, name, options)
    if options.format == "zip" or (not options.format and is_zip(stream)):
        return ZippedTexts(stream, options)
    text = TextFile(stream, options.encoding)
    if options.format:
        return _TEXT_FORMATS[options.format](text, options)
    return _guessed(stream, name, text, options)


def _guessed(stream: BinaryIO, name: str, text: TextFile, options: Options) -> AdSource:
    if looks_like_json(text) or is_named(name, *JSON_ENDINGS):
        is_table = _ROWS_AS_ARRAYS.match(text.head)
        return TableColumn(stream, name, options) if is_table else JsonAds(text, options)
    if looks_like_conll(text) or is_named(name, ".conll", ".iob", ".bio"):
        return Conll(text, options)
    asks_for_table = options.column or options.separator or options.sheet or options.start_line
    if asks_for_table or options.first_row in {"header", "skip"} or _looks_like_a_table(text):
        return TableColumn(stream, name, options)
    if not is_named(name, *_TABLE_SUFFIXES):
        return lines_or_paragraphs(text, options)
    table = TableColumn(stream, name, options)
    if table.table.format != "csv" or not table.is_ragged or '"' in text.head or "\t" in text.head:
        return table
    lines = Lines(text, options)
    lines.doubts["format"] = _("The rows differ in length, so each whole line was taken as an ad.")
    return lines


def _looks_like_a_table(text: TextFile) -> bool:
    """For pasted or piped text, which has no name to go by."""
    lines = [line for line in head_lines(text)[:50] if line.strip()]
    if not lines or re.match(r"\s*(sep=.$|<(!doctype html|html|table)\b)", lines[0], re.IGNORECASE):
        return bool(lines)
    cells = [cell.strip(' "').casefold() for cell in re.split(r"[,;\t|]", lines[0])]
    if len(cells) > 1 and any(cell in TEXT_NAMES for cell in cells):
        return True
    return len(lines) > 1 and all("\t" in line.strip() for line in lines)
