"""The tables of an HTML page, each as a sheet. A row's line is its number in its table."""

import email
import io
import re
from collections.abc import Iterator
from typing import BinaryIO, cast

from selectolax.lexbor import LexborHTMLParser, LexborNode

from labelwright.files import limits
from labelwright.files.content import byte_chunks
from labelwright.files.errors import UnreadableFile
from labelwright.files.markup import check_html_depth, hiding_classes, is_hidden
from labelwright.files.tables.sheets import Merge, Workbook, place
from labelwright.files.tables.source import Row
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _

_BREAKS = re.compile(r"<(?=/?(?:br|p|div|li|td|th|h\d)[\s/>])", re.IGNORECASE)
_FRAME = {"table", "thead", "tbody", "tfoot", "tr", "td", "th"}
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
        _drop_hidden(page)
        page.strip_tags(["script", "style", "template", "comment"], recursive=True)
        self._tables = page.css("table")
        if not self._tables:
            raise UnreadableFile(_("The file is an HTML page with no table in it."))
        self.sheets = [_name(number, table) for number, table in enumerate(self._tables, 1)]
        self.choose_sheet(sheet or str(self._largest() + 1))
        if not sheet and len(self.sheets) > 1:
            self.tell_of_sheets(self._rivals())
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

    def _rivals(self) -> list[int]:
        """The other tables of some size that hold rows, and are not only a frame around tables."""
        sizes = [[len(row) for row in _rows_of(table) if len(row) > 1] for table in self._tables]
        return [
            index
            for index, size in enumerate(sizes)
            if index != self._index
            and len(size) > 1
            and sum(size) >= sum(sizes[self._index]) / 10
            and len(self._tables[index].css("table")) == 1
        ]


def page_in_archive(stream: BinaryIO) -> TextFile:
    """The HTML of an MHTML file, which is how browsers and Excel save a page as a single file."""
    content = bytearray()
    for chunk in byte_chunks(stream):
        content += chunk
        limits.HTML_SIZE.check(len(content))
    try:
        parts = [
            each
            for each in email.message_from_bytes(content).walk()
            if each.get_content_type() == "text/html"
        ]
    except RecursionError:
        parts = []
    if not parts:
        raise UnreadableFile(_("The MHTML file holds no page."))
    html = b"".join(cast(bytes, part.get_payload(decode=True)) for part in parts)
    charset = parts[0].get_content_charset() or ""
    return TextFile(io.BytesIO(html), "" if charset in {"us-ascii", "unicode"} else charset)


def _drop_hidden(page: LexborHTMLParser) -> None:
    """Sort keys and the like, inside cells. A hidden row may only be folded away, and so it stays."""
    hiding = hiding_classes(page)
    for node in reversed(page.css("[style], [hidden], [class]")):
        if node.tag not in _FRAME and is_hidden(node, hiding) and node.css_first("table") is None:
            node.decompose()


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
