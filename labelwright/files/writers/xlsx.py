"""XLSX, in constant memory. What Excel cannot hold is refused, never cut."""

import shutil
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from labelwright.errors import LabelwrightError
from labelwright.files.writers.columns import Columns, Rows
from labelwright.translation import gettext as _
from labelwright.translation import grouped
from labelwright.values.types import TEXTUAL, ColumnType, Value, as_text

_MOST_ROWS = 1_048_575
_MOST_COLUMNS = 16_384
_LONGEST_CELL = 32_767
_MOST_DIGITS = 15
# Spreadsheet programs disagree about earlier days.
_FIRST_DATE = date(1900, 3, 1)


def write_xlsx(out: BinaryIO, columns: Columns, rows: Rows) -> None:
    """Nothing reaches `out` unless all of it fits."""
    import xlsxwriter

    if len(columns) > _MOST_COLUMNS:
        raise _refusal(_("Excel holds at most %s columns, and this table has more.") % grouped(_MOST_COLUMNS))
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "table.xlsx")
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet = _Sheet(book, columns)
        try:
            for number, row in enumerate(rows, 1):
                sheet.write(number, row)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # The OSError, such as a full disk.
        finally:
            sheet.release()
        with path.open("rb") as finished:
            shutil.copyfileobj(finished, out)


class _Sheet:
    def __init__(self, book: Any, columns: Columns) -> None:
        self._sheet = book.add_worksheet("Table")
        self._date = book.add_format({"num_format": "yyyy-mm-dd"})
        self._datetime = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self._text = book.add_format({"num_format": "@"})
        self._plain = book.add_format()
        self._sheet.freeze_panes(1, 0)
        bold = book.add_format({"bold": True})
        for place, column in enumerate(columns):
            least = 24 if column.type in {*TEXTUAL, ColumnType.DATETIME} else 12
            self._sheet.set_column(place, place, min(max(len(column.name) + 2, least), 60))
            self._write_text(0, place, column.name, bold)

    def write(self, number: int, row: Sequence[Value]) -> None:
        if number > _MOST_ROWS:
            raise _refusal(_("Excel holds at most %s rows, and this table has more.") % grouped(_MOST_ROWS))
        for place, value in enumerate(row):
            if isinstance(value, str):
                self._write_text(number, place, value)
            elif isinstance(value, bool):
                self._sheet.write_boolean(number, place, value)
            elif isinstance(value, datetime) and _is_plain(value):
                self._sheet.write_datetime(number, place, value, self._datetime)
            elif type(value) is date and value >= _FIRST_DATE:
                self._sheet.write_datetime(number, place, value, self._date)
            elif isinstance(value, int | float | Decimal) and _fits(value):
                self._sheet.write_number(number, place, value)
            elif value is not None:
                self._write_text(number, place, as_text(value))

    def release(self) -> None:
        """Closes the file of rows, which xlsxwriter leaves open when a workbook is abandoned."""
        self._sheet.row_data_fh.close()

    def _write_text(self, number: int, place: int, text: str, style: Any = None) -> None:
        if len(text) > _LONGEST_CELL // 2 and len(text.encode("utf-16-le")) // 2 > _LONGEST_CELL:
            raise _refusal(
                _(
                    "Excel holds at most %(most)s characters in a cell, "
                    "and column %(column)d of row %(row)s has more."
                )
                % {"most": grouped(_LONGEST_CELL), "column": place + 1, "row": grouped(number)}
            )
        if text.startswith("<r>") and text.endswith("</r>"):
            # xlsxwriter would take this for its own markup, and write it unescaped.
            self._sheet.write_rich_string(number, place, text[:1], self._plain, text[1:])
        elif text:
            # The text format keeps 02134 and =1+1 text even after someone edits the cell.
            self._sheet.write_string(number, place, text, style or (self._text if len(text) < 256 else None))


def _refusal(reason: str) -> LabelwrightError:
    return LabelwrightError(reason + " " + _("Export it as CSV or JSONL instead."))


def _is_plain(moment: datetime) -> bool:
    """Excel has no zones, and nothing below a millisecond."""
    return not moment.tzinfo and not moment.microsecond % 1000 and moment.date() >= _FIRST_DATE


def _fits(number: float | Decimal) -> bool:
    """Whether Excel would keep every digit."""
    text = str(number)
    return abs(number) < 10**_MOST_DIGITS and (
        (len(text) <= _MOST_DIGITS and "E" not in text)
        or Decimal(f"{float(number):.{_MOST_DIGITS}g}") == Decimal(text)
    )
