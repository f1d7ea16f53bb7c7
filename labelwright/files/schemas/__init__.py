"""The columns of a target table and their rules, from a CREATE TABLE, a Table Schema or a table."""

from labelwright.files.schemas.reading import (
    holds_sql,
    open_target_table,
    parse_create_table,
    read_rules,
    read_target,
    target_rows,
)
from labelwright.files.schemas.table_schema import as_table_schema, from_table_schema
from labelwright.files.schemas.types import LONGEST_NAME, Column, SeveralTables, Target, check_names

__all__ = [
    "LONGEST_NAME",
    "Column",
    "SeveralTables",
    "Target",
    "as_table_schema",
    "check_names",
    "from_table_schema",
    "holds_sql",
    "open_target_table",
    "parse_create_table",
    "read_rules",
    "read_target",
    "target_rows",
]
