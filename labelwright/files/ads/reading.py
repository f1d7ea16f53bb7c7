"""Opens a file of ads, whichever format it is in."""

import re
from collections.abc import Callable
from typing import BinaryIO

from labelwright.files.ads.columns import TableColumn
from labelwright.files.ads.conll import Conll, looks_like_conll
from labelwright.files.ads.json_ads import JsonAds
from labelwright.files.ads.offsets import OFFSETS
from labelwright.files.ads.plain import Lines, Paragraphs, head_lines, lines_or_paragraphs
from labelwright.files.ads.prose import is_text_name
from labelwright.files.ads.source import AdSource
from labelwright.files.ads.types import DESCRIPTION, Options
from labelwright.files.ads.zipped import CONLL_ENDINGS, Zipped
from labelwright.files.archives import Archive
from labelwright.files.content import is_named, is_zip
from labelwright.files.errors import Doubt, UnreadableFile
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
_SPACY_PAIR = re.compile(r'"\s*,\s*\{[^\[\]]{0,200}"entities"\s*:')
_SEPARATOR = re.compile(r"[,;\t|]")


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
        return _zipped(stream, options)
    text = TextFile(stream, options.encoding)
    if options.format:
        return _TEXT_FORMATS[options.format](text, options)
    return _guessed(stream, name, text, options)


def _zipped(stream: BinaryIO, options: Options) -> AdSource:
    """A training set that was unpacked and packed again may lie in a folder."""
    names = [entry.filename for entry in Archive(stream).entries]
    if marks := [name for name in names if name.rpartition("/")[2] == DESCRIPTION]:
        from labelwright.files.ads.training_set import TrainingSet

        return TrainingSet(stream, marks[0].removesuffix(DESCRIPTION), options, read_ads)
    return Zipped(stream, options, read_ads)


def _guessed(stream: BinaryIO, name: str, text: TextFile, options: Options) -> AdSource:
    if looks_like_json(text) or is_named(name, *JSON_ENDINGS):
        is_table = _ROWS_AS_ARRAYS.match(text.head) and not _SPACY_PAIR.search(text.head)
        return TableColumn(stream, name, options) if is_table else JsonAds(text, options)
    if looks_like_conll(text) or is_named(name, *CONLL_ENDINGS):
        return Conll(text, options)
    if (
        options.column
        or options.separator
        or options.sheet
        or options.start_line
        or _looks_like_a_table(text)
    ):
        return TableColumn(stream, name, options)
    has_header = options.first_row in {"header", "skip"}
    if _is_bare_column(text, has_header) and not is_named(name, ".html", ".htm"):
        return Lines(text, options)
    if has_header:
        return TableColumn(stream, name, options)
    if is_named(name, *_TABLE_SUFFIXES):
        return _table_or_lines(TableColumn(stream, name, options), text, options)
    return lines_or_paragraphs(text, options)


def _table_or_lines(source: TableColumn, text: TextFile, options: Options) -> AdSource:
    """Plain lines are often saved as .csv, and their commas are then no separators."""
    table = source.table
    if table.format != "csv" or table.header or table.width == 1 or re.search(r'\t|(^|[,;\n])"', text.head):
        return source
    is_prose = not re.search(r"[,;|](?! )(?<!\d,(?=\d))", text.head)
    cuts_sentences = table.separator == "comma" and ", " in text.head
    if not (is_prose or cuts_sentences or source.is_ragged):
        return source
    lines = Lines(text, options)
    if not (is_prose and source.is_ragged):
        message = _("Each whole line could be an ad, or the file could be a table.")
        choices = (("lines", _("An ad on each line")), ("table", _("A column of a table")))
        lines.doubts["format"] = Doubt("format", message, choices)
    return lines


def _is_bare_column(text: TextFile, has_header: bool) -> bool:
    """One name above texts that are not in quotes, whatever commas they hold."""
    first, *others = [line for line in head_lines(text)[:200] if line.strip()] or [""]
    if (
        _SEPARATOR.search(first)
        or "  " in first.strip()
        or any(line.startswith('"') for line in [first, *others])
    ):
        return False
    return (has_header or is_text_name(first)) and not any("\t" in line for line in others)


def _looks_like_a_table(text: TextFile) -> bool:
    """For pasted or piped text, which has no name to go by."""
    lines = [line for line in head_lines(text)[:50] if line.strip()]
    if not lines or re.match(r"\s*(sep=.$|<(!doctype html|html|table)\b)", lines[0], re.IGNORECASE):
        return bool(lines)
    cells = [cell.strip(' "') for cell in _SEPARATOR.split(lines[0])]
    names_the_text = any(is_text_name(cell) and " " not in cell for cell in cells)
    if names_the_text and (len(cells) > 1 or any(line.startswith('"') for line in lines)):
        return True
    return len(lines) > 1 and all("\t" in line.strip() for line in lines)
