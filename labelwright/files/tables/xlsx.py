"""Excel's XLSX, a row at a time."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from labelwright.files import limits
from labelwright.files.archives import Archive
from labelwright.files.errors import Problems, UnreadableFile
from labelwright.files.tables.cell_formats import Formatter, formatter, number_text
from labelwright.files.tables.sheets import Merge, Workbook, place
from labelwright.files.tables.source import Row
from labelwright.files.tables.xlsx_strings import SharedStrings, StringReader, unescaped
from labelwright.files.tables.xml_parts import DAMAGED, elements
from labelwright.translation import gettext as _
from labelwright.values.types import NumberText

_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,9}):[A-Z]{1,3}(\d{1,9})["']""")


class Xlsx(Workbook):
    format = "xlsx"

    def __init__(self, archive: Archive, sheet: str) -> None:
        super().__init__()
        self._archive = archive
        self._all_merges: dict[int, list[Merge]] = {}
        folder, file = posixpath.split(workbook_part(archive))
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        links = [link for _, link in elements(archive, listing, "Relationship")]
        parts = {
            link.get("Id"): _part(link, folder)
            for link in links
            if link.get("Type", "").endswith("/worksheet")
        }
        by_kind = {link.get("Type", "").rpartition("/")[2]: _part(link, folder) for link in links}
        book = elements(archive, posixpath.join(folder, file), "sheet", "workbookPr")
        sheets = [each for name, each in book if name == "sheet" and each.get("id") in parts]
        from_1904 = any(each.get("date1904") in {"1", "true"} for _, each in book)
        self.sheets = [unescaped(each.get("name", "")) for each in sheets]
        self._parts = [parts[each["id"]] for each in sheets]
        self._strings = SharedStrings(archive, by_kind.get("sharedStrings", "xl/sharedStrings.xml"))
        self._formatters = _formatters(archive, by_kind.get("styles", "xl/styles.xml"), from_1904)
        self.choose_sheet(
            sheet, (i for i, each in enumerate(sheets) if each.get("state", "visible") != "visible")
        )
        self._all_merges = self._find_merges(self._parts[self._index])

    def sheet_rows(self, index: int) -> Iterator[Row]:
        self.merges = dict(self._all_merges)
        reader = _SheetReader(self._strings, self._formatters, self.problems)
        for _step in reader.steps(self._archive, self._parts[index]):
            yield from reader.rows
            reader.rows.clear()

    def _find_merges(self, part: str) -> dict[int, list[Merge]]:
        """They are listed after the rows. Searching the bytes is far quicker than parsing them."""
        merges: dict[int, list[Merge]] = {}
        entry, tail, count, values = self._archive.find(part), b"", 0, 0
        for chunk in self._archive.chunks(entry) if entry else ():
            values += chunk.count(b"</c></row>")
            for match in _MERGE.finditer(tail + chunk):
                if match.end() > len(tail) and int(match[3]) > int(match[2]):
                    merges.setdefault(int(match[2]), []).append(
                        Merge(_column(match[1].decode()), int(match[3]))
                    )
                    count += 1
            tail = chunk[-80:]
            # A few rows may be titles or a header.
            limits.ROWS.check(max(count, values - 20))
        return merges


def workbook_part(archive: Archive) -> str:
    """Where the package keeps its workbook; "" if it has none."""
    if archive.find("xl/workbook.xml"):
        return "xl/workbook.xml"
    parts = (_part(link, "") for _, link in elements(archive, "_rels/.rels", "Relationship"))
    return next((part for part in parts if re.search(r"(?i)workbook[^/]*\.xml$", part)), "")


def _part(link: dict[str, str], folder: str) -> str:
    return posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/")


def _formatters(archive: Archive, part: str, from_1904: bool) -> dict[str, Formatter]:
    """By style number, for the styles that change how a number reads."""
    codes: dict[str, str | None] = {}
    styles: list[str] = []
    for name, attributes in elements(archive, part, "numFmt", "cellXfs", "xf"):
        if name == "numFmt":
            codes.setdefault(attributes.get("numFmtId", ""), attributes.get("formatCode", "")[:255])
        elif name == "cellXfs":
            styles.clear()  # Those before it are named styles, which cells do not refer to.
        else:
            styles.append(attributes.get("numFmtId", "0"))
    made = {
        number: formatter(
            int(number[:9]) if number.isdecimal() else 0, codes.get(number), from_1904=from_1904
        )
        for number in set(styles)
    }
    return {
        str(style): made[number] for style, number in enumerate(styles) if made[number] is not number_text
    }


@lru_cache(maxsize=20_000)
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Za-z]{1,3}", letters):
        raise UnreadableFile(_(DAMAGED))
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters.upper()))) - 1


class _SheetReader(StringReader):
    def __init__(self, strings: SharedStrings, formatters: dict[str, Formatter], problems: Problems) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self._strings, self._formatters, self._problems = strings, formatters, problems
        self._widest = limits.COLUMNS.value
        self._line, self._column = 0, -1
        self._cells: list[str] = []
        self._cell: dict[str, str] = {}
        self._lacks_result = False

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self.pieces.clear()
        if name == "c":
            self._cell = attributes
            reference = attributes.get("r")
            self._column = _column(reference.rstrip("0123456789")) if reference else self._column + 1
        elif name == "row":
            self._line = max(int(attributes.get("r", 0)), self._line + 1)
            self._cells, self._column = [], -1
        elif name == "is":  # Some writers give the text as a value as well.
            self.string = ""
        elif name == "f":
            self._lacks_result = True
        elif name == "rPh":
            self.in_guide = True

    def end(self, name: str) -> None:
        if name == "v":
            self.string = self._value("".join(self.pieces))
        elif name == "c":
            self._end_cell()
        elif name == "t":
            self.end_run()
        elif name == "row" and self._cells:
            self.rows.append(Row(self._line, self._cells))
        elif name == "rPh":
            self.in_guide = False

    def _value(self, stored: str) -> str:
        kind = self._cell.get("t", "n")
        if stored or kind == "str":
            self._lacks_result = False
        if not stored:
            return ""
        if kind == "s":
            return self._strings[int(stored)]
        if kind == "n":
            if show := self._formatters.get(self._cell.get("s", "0")):
                return show(float(stored))
            return NumberText(stored) if stored.isdigit() else number_text(float(stored))
        if kind == "b":
            return "TRUE" if stored in {"1", "true"} else "FALSE"
        if kind == "d":
            return stored.replace("T", " ").removesuffix("Z").removesuffix(" 00:00:00").strip()
        return unescaped(stored)

    def _end_cell(self) -> None:
        if self.string:
            if self._column >= self._widest:
                raise limits.COLUMNS.refusal(limits.line_named(self._line))
            if self._column == len(self._cells):
                self._cells.append(self.string)
            else:
                place(self._cells, self._column, self.string)
            self.string = ""
        elif self._lacks_result:
            self._problems.add(
                self._line, _("A formula has no saved result. Open the workbook and save it again.")
            )
        self._lacks_result = False
