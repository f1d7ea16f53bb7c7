"""The tables of an HTML page, each as a sheet. A row's line is its number in its table."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from labelwright.files import limits
from labelwright.files.errors import UnreadableFile
from labelwright.files.markup import check_html_depth
from labelwright.files.tables.sheets import Merge, Workbook, place
from labelwright.files.tables.source import Row
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _

_BREAKS = re.compile(r"<(?=/?(?:br|p|div|li|td|th|h\d)[\s/>])", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n\f]+")


class HtmlTables(Workbook):
    format = "html"

    def __init__(self, text: TextFile, sheet: str) -> None:
        super().__init__()
        self.text = text
        if text.head.lstrip().startswith("<?xml") and not re.search(r"<(html|table)[\s>]", text.head):
            raise UnreadableFile(
                _("The file is XML, which cannot be read as a table. Save it as CSV or XLSX.")
            )
        source = text.read(limits.HTML_SIZE)
        check_html_depth(source)
        # The space keeps apart the words that a browser would put on different lines.
        page = LexborHTMLParser(_BREAKS.sub(" <", source))
        self._warnings = list(text.problems)
        page.strip_tags(["script", "style", "template", "comment"], recursive=True)
        self._tables = page.css("table")
        if not self._tables:
            raise UnreadableFile(_("The file is an HTML page with no table in it."))
        self.sheets = [_name(number, table) for number, table in enumerate(self._tables, 1)]
        self.choose_sheet(sheet or str(self._largest() + 1))
        if not sheet and len(self.sheets) > 1:
            self.doubt_sheet()
        first = next(_rows_of(self._tables[self._index]), [])
        self.marks_header = len(first) > 1 and all(cell.tag == "th" for cell in first)

    def sheet_rows(self, index: int) -> Iterator[Row]:
        for warning in self._warnings:
            self.problems.add(warning.line, warning.message)
        widest = limits.COLUMNS.value
        taken_until: dict[int, int] = {}
        for line, nodes in enumerate(_rows_of(self._tables[index]), 1):
            cells: list[str] = []
            column = 0
            for node in nodes:
                while taken_until.get(column, 0) >= line:
                    column += 1
                if column >= widest:
                    raise limits.COLUMNS.refusal(limits.line_named(line))
                place(cells, column, _SPACES.sub(" ", node.text()).strip())
                across, down = min(_span(node, "colspan"), widest), _span(node, "rowspan")
                if down > 1:
                    self.merges.setdefault(line, []).append(Merge(column, line + down - 1))
                    taken_until |= dict.fromkeys(range(column, column + across), line + down - 1)
                column += across
            yield Row(line, cells)

    def _largest(self) -> int:
        """A page's other tables are mostly menus and layout."""
        sizes = [sum(map(len, _rows_of(table))) for table in self._tables]
        return sizes.index(max(sizes))


def _children(node: LexborNode, *tags: str) -> list[LexborNode]:
    return [child for child in node.iter() if child.tag in tags]


def _rows_of(table: LexborNode) -> Iterator[list[LexborNode]]:
    for tag in ("thead", "tbody", "tfoot"):
        for group in _children(table, tag):
            yield from (_children(row, "td", "th") for row in _children(group, "tr"))


def _name(number: int, table: LexborNode) -> str:
    caption = " ".join(word for node in _children(table, "caption") for word in node.text().split())
    return f"{number}: {caption[:60]}" if caption else str(number)


def _span(cell: LexborNode, attribute: str) -> int:
    digits = re.match(r"\s*([0-9]{1,6})", cell.attributes.get(attribute) or "")
    return max(1, int(digits[1])) if digits else 1
