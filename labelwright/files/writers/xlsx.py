"""XLSX, in constant memory. What Excel cannot hold is refused, never cut.

The sheet's XML is made a column at a time: a library that takes one cell at a time was five times slower.
"""

import re
import shutil
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from tempfile import TemporaryFile
from typing import IO, BinaryIO
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from labelwright.errors import LabelwrightError
from labelwright.files.writers import xlsx_parts
from labelwright.files.writers.columns import Batch, Batches, Columns
from labelwright.files.writers.xlsx_parts import BOLD, DATE, DATETIME, TEXT
from labelwright.translation import gettext as _
from labelwright.translation import grouped
from labelwright.values.types import TEXTUAL, ColumnType, Value, as_text

_MOST_ROWS = 1_048_575
_MOST_COLUMNS = 16_384
_LONGEST_CELL = 32_767
_MOST_DIGITS = 15
# Spreadsheet programs disagree about earlier days.
_FIRST_DATE = date(1900, 3, 1)
_DAY_ZERO = datetime(1899, 12, 30)
# What XML cannot hold or would change, and an underscore that Excel would take for the start of an escape.
_NEEDS_ESCAPING = re.compile(r"[&<>\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}


def write_xlsx(out: BinaryIO, columns: Columns, batches: Batches) -> None:
    """Nothing reaches `out` unless all of it fits."""
    if len(columns) > _MOST_COLUMNS:
        raise _refusal(_("Excel holds at most %s columns, and this table has more.") % grouped(_MOST_COLUMNS))
    with TemporaryFile() as rows, TemporaryFile() as package:
        rows.write(_rows([[column.name] for column in columns], 0).encode())
        count = 0
        for batch in batches:
            if count + len(batch[0]) > _MOST_ROWS:
                message = _("Excel holds at most %s rows, and this table has more.")
                raise _refusal(message % grouped(_MOST_ROWS))
            rows.write(_rows(batch, count + 1).encode())
            count += len(batch[0])
        _pack(package, rows, columns, count)
        package.seek(0)
        shutil.copyfileobj(package, out)


def _pack(package: IO[bytes], rows: IO[bytes], columns: Columns, count: int) -> None:
    widths = [
        min(max(len(column.name) + 2, 24 if column.type in {*TEXTUAL, ColumnType.DATETIME} else 12), 60)
        for column in columns
    ]
    start = xlsx_parts.sheet_start(widths, f"{_letters(len(columns) - 1)}{count + 1}")
    # Only where it must, since some programs cannot open ZIP64.
    is_large = rows.tell() + len(start) > 0.9 * ZIP64_LIMIT
    with ZipFile(package, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        for name, content in xlsx_parts.FIXED.items():
            archive.writestr(name, content)
        with archive.open(xlsx_parts.SHEET, "w", force_zip64=is_large) as sheet:
            sheet.write(start.encode())
            rows.seek(0)
            shutil.copyfileobj(rows, sheet)
            sheet.write(xlsx_parts.SHEET_END.encode())


def _rows(batch: Batch, first: int) -> str:
    """The header is row 0."""
    numbers = [str(first + 1 + at) for at in range(len(batch[0]))]
    columns = [_cells(values, place, first, numbers) for place, values in enumerate(batch)]
    rows = zip(numbers, map("".join, zip(*columns, strict=True)), strict=True)
    return "".join([f'<row r="{number}">{cells}</row>' for number, cells in rows])


def _cells(values: Sequence[Value], place: int, first: int, numbers: Sequence[str]) -> list[str]:
    for row, value in enumerate(values, first):
        if isinstance(value, str) and len(value) > _LONGEST_CELL // 2:
            _check_length(value, place, row)
    letters, contents = _letters(place), map(_content if first else _heading, values)
    return [
        f'<c r="{letters}{number}"{content}</c>' if content else ""
        for number, content in zip(numbers, contents, strict=True)
    ]


def _content(value: Value) -> str:
    """What follows a cell's address: its style, its type and its value."""
    if value is None or value == "":
        return ""
    if isinstance(value, bool):
        return f' t="b"><v>{value:d}</v>'
    if isinstance(value, int | float | Decimal) and _fits(value):
        return f"><v>{value}</v>"
    if type(value) is date and value >= _FIRST_DATE:
        return f' s="{DATE}"><v>{value.toordinal() - _DAY_ZERO.toordinal()}</v>'
    if isinstance(value, datetime) and _is_plain(value):
        return f' s="{DATETIME}"><v>{(value - _DAY_ZERO) / timedelta(days=1)}</v>'
    text = as_text(value)
    # The text format keeps 02134 and =1+1 text even after someone edits the cell, but hides a long one.
    return _text(text, TEXT if len(text) < 256 else 0)


def _heading(name: Value) -> str:
    return _text(str(name), BOLD) if name else ""


def _text(text: str, style: int) -> str:
    escaped = _NEEDS_ESCAPING.sub(_escape, text)
    space = ' xml:space="preserve"' if text[0].isspace() or text[-1].isspace() else ""
    return f' s="{style}" t="inlineStr"><is><t{space}>{escaped}</t></is>'


def _escape(found: re.Match[str]) -> str:
    return _ENTITIES.get(found[0]) or f"_x{ord(found[0]):04X}_"


def _letters(place: int) -> str:
    return (_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def _check_length(text: str, place: int, row: int) -> None:
    if len(text.encode("utf-16-le")) // 2 > _LONGEST_CELL:
        message = _(
            "Excel holds at most %(most)s characters in a cell, "
            "and column %(column)d of row %(row)s has more."
        )
        raise _refusal(message % {"most": grouped(_LONGEST_CELL), "column": place + 1, "row": grouped(row)})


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
