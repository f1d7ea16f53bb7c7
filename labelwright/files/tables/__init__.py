"""Tables from CSV, spreadsheets, JSON and HTML: one reader for them all."""

from labelwright.files.tables.formats import check_row_count, is_workbook, read_table
from labelwright.files.tables.source import FIRST_ROWS, SEPARATORS, Row, TableOptions
from labelwright.files.tables.table import Table

__all__ = [
    "FIRST_ROWS",
    "SEPARATORS",
    "Row",
    "Table",
    "TableOptions",
    "check_row_count",
    "is_workbook",
    "read_table",
]
