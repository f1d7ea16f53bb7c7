"""CSV and JSONL, in UTF-8."""

import codecs
import json
import re
from collections.abc import Callable, Sequence
from datetime import date
from itertools import chain
from typing import BinaryIO

from labelwright.files.text import escape_line_breaks
from labelwright.files.writers.columns import Columns, Rows, batches, distinct_names
from labelwright.values.types import Value, as_text

_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@＝＋－＠]")
# A negative number, or the dash that stands for no value.
_HARMLESS = re.compile(r" *-(?:[.,]?[0-9]+(?:[.,][0-9]+)*(?:[eE][-+]?[0-9]+)?%?)? *")
# A spreadsheet may split at any of these separators, and would run the second half of x;=2+2.
_NEEDS_QUOTES = re.compile(r'[,;\t|"\r\n]')
_json_string = json.JSONEncoder(ensure_ascii=False).encode


def write_csv(out: BinaryIO, columns: Columns, rows: Rows) -> None:
    """RFC 4180, with an apostrophe before text that a spreadsheet would run."""
    _write_csv(out, columns, rows, defused)


def write_safe_csv(out: BinaryIO, columns: Columns, rows: Rows) -> None:
    """With the byte order mark, by which Excel knows UTF-8."""
    out.write(codecs.BOM_UTF8)
    write_csv(out, columns, rows)


def write_exact_csv(out: BinaryIO, columns: Columns, rows: Rows) -> None:
    """With every text exactly as it is, formulas too."""
    _write_csv(out, columns, rows, str)


def write_jsonl(out: BinaryIO, columns: Columns, rows: Rows) -> None:
    keys = [f"{_json_string(name)}: " for name in distinct_names(columns)]
    for batch in batches(rows):
        objects = (
            ", ".join(
                [key + _as_json(value) for key, value in zip(keys, _padded(row, len(keys)), strict=True)]
            )
            for row in batch
        )
        out.write(escape_line_breaks("".join(f"{{{each}}}\n" for each in objects)).encode())


def _write_csv(out: BinaryIO, columns: Columns, rows: Rows, show_text: Callable[[str], str]) -> None:
    for batch in batches(chain([[column.name for column in columns]], rows)):
        lines = [_csv_line(_padded(row, len(columns)), show_text) for row in batch]
        out.write("".join(lines).encode())


def _csv_line(row: Sequence[Value], show_text: Callable[[str], str]) -> str:
    """By hand, since the csv module quotes for its own separator only."""
    cells = [_quoted(show_text(value)) if isinstance(value, str) else as_text(value) for value in row]
    # Readers skip a blank line, so a row of one empty cell needs its quotes.
    return ('""' if cells == [""] else ",".join(cells)) + "\r\n"


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _padded(row: Sequence[Value], width: int) -> Sequence[Value]:
    return row if len(row) >= width else [*row, *[None] * (width - len(row))]


def defused(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def _as_json(value: Value) -> str:
    if isinstance(value, str | date):
        return _json_string(str(value))
    return "null" if value is None else as_text(value)
