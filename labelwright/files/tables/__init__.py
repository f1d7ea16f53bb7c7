"""Tables from CSV, spreadsheets, JSON, HTML and Parquet: one reader for them all."""

from labelwright.files.tables.formats import check_row_count, is_workbook, read_table
from labelwright.files.tables.source import FIRST_ROWS, SEPARATORS, TOTALS, Row, TableOptions
from labelwright.files.tables.table import Table

__all__ = [
    "FIRST_ROWS",
    "SEPARATORS",
    "TOTALS",
    "Row",
    "Table",
    "TableOptions",
    "check_row_count",
    "is_workbook",
    "read_table",
]
