"""Streams typed rows out as CSV, XLSX or JSONL."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

from labelwright.files.writers.columns import Column, Columns, Rows
from labelwright.files.writers.plain import write_csv, write_jsonl, write_safe_csv
from labelwright.files.writers.xlsx import write_xlsx

__all__ = ["WRITERS", "Column", "Writer"]


@dataclass(frozen=True)
class Writer:
    title: str
    extension: str
    media_type: str
    write: Callable[[BinaryIO, Columns, Rows], None]


_CSV = "text/csv; charset=utf-8"
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
WRITERS = {
    "csv": Writer("CSV", "csv", _CSV, write_csv),
    "safe-csv": Writer("CSV for spreadsheets", "csv", _CSV, write_safe_csv),
    "xlsx": Writer("Excel workbook", "xlsx", _XLSX, write_xlsx),
    "jsonl": Writer("JSON Lines", "jsonl", "application/jsonl; charset=utf-8", write_jsonl),
}
