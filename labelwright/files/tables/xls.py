"""Excel's old XLS, through xlrd. The format holds at most 65,536 rows, so it is read whole."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import xlrd

from labelwright.files.content import size_of
from labelwright.files.errors import UnreadableFile
from labelwright.files.tables.cell_formats import Formatter, formatter
from labelwright.files.tables.sheets import PROTECTED, Merge, Workbook
from labelwright.files.tables.source import Row
from labelwright.files.text import storable
from labelwright.translation import gettext as _


class Xls(Workbook):
    format = "xls"

    def __init__(self, stream: BinaryIO, sheet: str) -> None:
        super().__init__()
        size_of(stream)
        stream.seek(0)
        content = stream.read()
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise UnreadableFile(_(PROTECTED))
        with _damage_explained():
            self._book = xlrd.open_workbook(
                file_contents=content,
                logfile=io.StringIO(),
                formatting_info=True,
                ragged_rows=True,
                on_demand=True,
            )
            self.sheets = [storable(name) for name in self._book.sheet_names()]
            # The public way to learn this loads every sheet.
            hidden = [index for index, state in enumerate(self._book._sheet_visibility) if state]
        self._formatters: dict[int, Formatter] = {}
        self.choose_sheet(sheet, hidden)

    def sheet_rows(self, index: int) -> Iterator[Row]:
        with _damage_explained():
            sheet = self._book.sheet_by_index(index)
            for top, bottom, column, _right in sheet.merged_cells:
                self.merges.setdefault(top + 1, []).append(Merge(column, bottom))
            for number in range(sheet.nrows):
                if any(cells := [self._text(cell) for cell in sheet.row(number)]):
                    yield Row(number + 1, cells)

    def _text(self, cell: Any) -> str:
        if cell.ctype in {xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE}:
            return self._formatter(self._book.xf_list[cell.xf_index].format_key)(float(cell.value))
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if cell.value else "FALSE"
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(cell.value, "#N/A")
        return storable(cell.value)

    def _formatter(self, number: int) -> Formatter:
        if number not in self._formatters:
            code = getattr(self._book.format_map.get(number), "format_str", None)
            self._formatters[number] = formatter(number, code, from_1904=bool(self._book.datemode))
        return self._formatters[number]


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # On damaged bytes xlrd raises nearly every kind.
        if "encrypted" in str(error):
            raise UnreadableFile(_(PROTECTED)) from error
        raise UnreadableFile(
            _("The file is a damaged XLS workbook, or another kind of Office document.")
        ) from error
