"""OpenDocument spreadsheets, a row at a time."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import islice

from labelwright.files import limits
from labelwright.files.archives import Archive
from labelwright.files.errors import UnreadableFile
from labelwright.files.tables.cell_formats import duration_text, number_text, percent_text
from labelwright.files.tables.sheets import PROTECTED, Merge, Workbook
from labelwright.files.tables.source import Row
from labelwright.files.tables.xml_parts import PartReader, elements
from labelwright.translation import gettext as _

_SHEET_OR_STYLE = re.compile(
    rb"<table:table(?:\s[^<>]{0,2000})?>"
    rb"""|<style:style\s[^<>]{0,500}>\s{0,99}<style:table-properties\s[^<>]{0,500}:display=["']false"""
)
_ATTRIBUTE = re.compile(r"""([\w:-]+)=(["'])(.*?)\2""")
_MOST_SHEETS = 10_000
_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M([\d.]+)S")
_CELLS = {"table-cell", "covered-table-cell"}
_NOT_CONTENT = {"annotation", "frame", "shapes", "tracked-changes"}


class Ods(Workbook):
    format = "ods"

    def __init__(self, archive: Archive, sheet: str) -> None:
        super().__init__()
        self._archive = archive
        if elements(archive, "META-INF/manifest.xml", "encryption-data"):
            raise UnreadableFile(_(PROTECTED))
        self.sheets, hidden = self._find_sheets()
        self.choose_sheet(sheet, hidden)

    def sheet_rows(self, index: int) -> Iterator[Row]:
        reader = _SheetReader(index, self.merges)
        for _step in reader.steps(self._archive, "content.xml"):
            for line, cells, repeats in reader.rows:
                yield from (Row(line + repeat, cells.copy()) for repeat in range(repeats))
            reader.rows.clear()
            if reader.is_done:
                return

    def _find_sheets(self) -> tuple[list[str], list[int]]:
        """Their names, and which are hidden. Searching their one part is far quicker than parsing it."""
        names: list[str] = []
        hidden, hiding_styles = [], set()
        for match in islice(self._archive.search("content.xml", _SHEET_OR_STYLE, 2100), _MOST_SHEETS):
            tag = {
                name: value for name, _quote, value in _ATTRIBUTE.findall(match[0].decode(errors="replace"))
            }
            if "style:name" in tag:
                hiding_styles.add(tag["style:name"])
                continue
            if tag.get("table:style-name") in hiding_styles:
                hidden.append(len(names))
            names.append(unescape(tag.get("table:name", str(len(names) + 1))))
        return names, hidden


class _SheetReader(PartReader):
    def __init__(self, index: int, merges: dict[int, list[Merge]]) -> None:
        super().__init__()
        self.rows: list[tuple[int, list[str], int]] = []
        self.is_done = False
        self._sheets_to_pass, self._merges = index, merges
        self._in_sheet = self._in_paragraph = False
        self._ignored_depth = self._column = self._size = 0
        self._line = self._repeats = 1
        self._cells: list[str] = []
        self._cell: dict[str, str] = {}
        self._text: str | None = None
        self._widest, self._longest = limits.COLUMNS.value, limits.CELL_LENGTH.value

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self._take_text()
        if name == "table":
            self._in_sheet = self._in_sheet or self._sheets_to_pass == 0
            self._sheets_to_pass -= 1
        elif self._ignored_depth or not self._in_sheet:
            return
        elif name in _CELLS:
            self._cell, self._text = attributes, None
        elif name in {"p", "h"}:
            self._text, self._in_paragraph = "" if self._text is None else self._text + "\n", True
        elif name == "table-row":
            self._cells, self._column = [], 0
            self._repeats = max(1, int(attributes.get("table:number-rows-repeated", 1)))
        elif name in _NOT_CONTENT:
            self._ignored_depth = self.depth
        elif name == "s":
            self.pieces.append(" " * min(int(attributes.get("text:c", 1)), self._longest + 1))
        elif name in {"tab", "line-break"}:
            self.pieces.append("\t" if name == "tab" else "\n")

    def end(self, name: str) -> None:
        self._take_text()
        if self._ignored_depth or not self._in_sheet:
            self._ignored_depth *= self.depth >= self._ignored_depth
        elif name in _CELLS:
            self._end_cell()
        elif name in {"p", "h"}:
            self._in_paragraph = False
        elif name == "table-row":
            self._end_row()
        elif name == "table":
            self._in_sheet, self.is_done = False, True

    def _take_text(self) -> None:
        if self.pieces and self._in_paragraph and not self._ignored_depth:
            self._text = (self._text or "") + "".join(self.pieces)
            if len(self._text) > self._longest:
                raise limits.CELL_LENGTH.refusal(limits.cell_named(self._line))
        self.pieces.clear()

    def _end_cell(self) -> None:
        repeats = max(1, int(self._cell.get("table:number-columns-repeated", 1)))
        if value := _value(self._cell, self._text or ""):
            if self._column + repeats > self._widest:
                raise limits.COLUMNS.refusal(limits.line_named(self._line))
            self._cells += [""] * (self._column - len(self._cells)) + [value] * repeats
            if (spanned := int(self._cell.get("table:number-rows-spanned", 1))) > 1:
                self._merges.setdefault(self._line, []).append(Merge(self._column, self._line + spanned - 1))
        self._column += repeats

    def _end_row(self) -> None:
        if self._cells:
            if self._repeats > 1:  # Refused now, not after a million copies.
                limits.ROWS.check(self._repeats)
                self._size += self._repeats * (len(self._cells) + sum(map(len, self._cells)))
                limits.UNPACKED_SIZE.check(self._size)
            self.rows.append((self._line, self._cells, self._repeats))
        self._line += self._repeats


def _value(cell: dict[str, str], shown: str) -> str:
    kind = cell.get("office:value-type")
    if kind in {"float", "currency", "percentage"} and "office:value" in cell:
        number = float(cell["office:value"])
        if kind == "percentage":
            return percent_text(number)
        return shown if re.fullmatch(r"0\d[\d-]*", shown) else number_text(number)
    if kind == "date":
        return cell.get("office:date-value", shown).replace("T", " ").removesuffix(" 00:00:00")
    if kind == "time" and (parts := _DURATION.fullmatch(cell.get("office:time-value", ""))):
        return parts[1] + duration_text(
            (int(parts[2]) * 3600 + int(parts[3]) * 60 + float(parts[4])) / 86_400
        )
    if kind == "boolean":
        return cell.get("office:boolean-value", shown).upper()
    return shown or cell.get("office:string-value", "")
