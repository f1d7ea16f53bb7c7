"""Streams typed rows out in each format."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

from labelwright.files.writers.columns import Batches, Column, Columns, Rows, batches
from labelwright.files.writers.parquet import write_parquet
from labelwright.files.writers.plain import write_csv, write_exact_csv, write_jsonl, write_safe_csv
from labelwright.files.writers.sql import write_postgres_script, write_sqlite
from labelwright.files.writers.strict import StrictTable, strict_table
from labelwright.files.writers.xlsx import write_xlsx
from labelwright.translation import gettext_noop

__all__ = ["WRITERS", "Column", "Writer"]


@dataclass(frozen=True)
class Writer(ABC):
    title: str
    extension: str
    media_type: str

    def write(self, out: BinaryIO, columns: Columns, rows: Rows, name: str = "") -> list[str]:
        return self.write_batches(out, columns, batches(rows, len(columns)), name)

    @abstractmethod
    def write_batches(self, out: BinaryIO, columns: Columns, given: Batches, name: str) -> list[str]:
        """Returns what the user should be told about the file. SQL names its table after `name`."""


@dataclass(frozen=True)
class _CellWriter(Writer):
    """Each cell has a type of its own."""

    function: Callable[[BinaryIO, Columns, Batches], None]

    def write_batches(self, out: BinaryIO, columns: Columns, given: Batches, name: str) -> list[str]:
        self.function(out, columns, given)
        return []


@dataclass(frozen=True)
class _ColumnWriter(Writer):
    """Each column has one type."""

    function: Callable[[BinaryIO, StrictTable, str], None]
    doubles: bool = False

    def write_batches(self, out: BinaryIO, columns: Columns, given: Batches, name: str) -> list[str]:
        with strict_table(columns, given, doubles=self.doubles) as table:
            self.function(out, table, name)
        return list(table.notices().values())


@dataclass(frozen=True)
class _PackageWriter(Writer):
    def write_batches(self, out: BinaryIO, columns: Columns, given: Batches, name: str) -> list[str]:
        from labelwright.files.writers.data_package import write_data_package  # It loads the readers too.

        return write_data_package(out, columns, given, name)


_CSV = "text/csv; charset=utf-8"
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
WRITERS: dict[str, Writer] = {
    "xlsx": _CellWriter(gettext_noop("Excel workbook"), "xlsx", _XLSX, write_xlsx),
    "csv": _CellWriter("CSV", "csv", _CSV, write_csv),
    "safe-csv": _CellWriter(gettext_noop("CSV for spreadsheets"), "csv", _CSV, write_safe_csv),
    "exact-csv": _CellWriter(gettext_noop("Exact CSV, for programs"), "csv", _CSV, write_exact_csv),
    "jsonl": _CellWriter("JSON Lines", "jsonl", "application/jsonl; charset=utf-8", write_jsonl),
    "parquet": _ColumnWriter("Parquet", "parquet", "application/vnd.apache.parquet", write_parquet, True),
    "sqlite": _ColumnWriter(
        gettext_noop("SQLite database"), "sqlite", "application/vnd.sqlite3", write_sqlite, True
    ),
    "sql": _ColumnWriter(gettext_noop("PostgreSQL script"), "sql", "application/sql", write_postgres_script),
    "data-package": _PackageWriter("Data Package", "zip", "application/zip"),
}
