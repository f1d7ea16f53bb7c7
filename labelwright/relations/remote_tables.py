"""Lists and reads the tables behind a configured connection, to serve as a mapping's target."""

from dataclasses import dataclass

import psycopg
from django.utils.translation import gettext as _
from psycopg import sql

from labelwright.errors import LabelwrightError
from labelwright.files import limits
from labelwright.files.schemas import Column, Target, check_names
from labelwright.files.values import ColumnType
from labelwright.relations import connections

# Between the values of a column that repeats.
LIST_SEPARATOR = "; "
# A schema that holds a Labelwright site is left out: it has every project's data, and password hashes.
_TABLES = """
    SELECT c.oid, n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
      AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'
      AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, %s)
      AND n.oid NOT IN (SELECT relnamespace FROM pg_class WHERE relname = 'projects_uploadchunk')
    ORDER BY 2, 3
"""
_COLUMNS = """
    SELECT a.attname, format_type(coalesce(nullif(e.typbasetype, 0), e.oid), NULL), t.typcategory = 'A',
           a.attnotnull AND NOT a.atthasdef AND a.attidentity = '',
           a.attidentity <> '' OR a.attgenerated <> ''
               OR coalesce(pg_get_expr(d.adbin, d.adrelid) ~ 'nextval|uuid', false),
           information_schema._pg_numeric_scale(a.atttypid, a.atttypmod)
    FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
    JOIN pg_type e ON e.oid = CASE WHEN t.typcategory = 'A' AND t.typelem <> 0 THEN t.typelem ELSE t.oid END
    LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
    WHERE a.attrelid = %s AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum
"""
_KEYS = """
    SELECT ARRAY(SELECT attname::text FROM pg_attribute
                 WHERE attrelid = conrelid AND attnum = ANY(conkey) ORDER BY array_position(conkey, attnum))
    FROM pg_constraint WHERE conrelid = %s AND contype IN ('p', 'u') ORDER BY contype, oid
"""
_TYPES = {
    **dict.fromkeys(["smallint", "integer", "bigint"], ColumnType.INTEGER),
    **dict.fromkeys(["numeric", "real", "double precision", "money"], ColumnType.NUMBER),
    **dict.fromkeys(["date", "timestamp without time zone", "timestamp with time zone"], ColumnType.DATE),
    "boolean": ColumnType.BOOLEAN,
}


@dataclass(frozen=True)
class RemoteTable:
    oid: int
    schema: str
    name: str

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}"


@dataclass(frozen=True)
class RemoteColumn:
    name: str
    declared_type: str
    is_array: bool
    required: bool
    generated: bool
    decimal_places: int | None

    @property
    def type(self) -> ColumnType:
        return _TYPES.get(self.declared_type, ColumnType.TEXT)


def list_tables(connection_name: str) -> list[str]:
    """The tables and views that may be read, each as "schema.table"."""
    with connections.connect(connection_name) as connection:
        return [str(table) for table in tables_of(connection, "SELECT")]


def read_target(connection_name: str, table_name: str, most_rows: int = 1000) -> Target:
    """The columns and first rows of one of `list_tables`. Nothing is written."""
    with connections.connect(connection_name) as connection:
        connection.execute("SET TRANSACTION READ ONLY; SET LOCAL statement_timeout = '30s'")
        connection.execute("SET LOCAL DateStyle = ISO")
        table = next((each for each in tables_of(connection, "SELECT") if str(each) == table_name), None)
        if table is None:
            raise LabelwrightError(_("There is no table “%s” that this connection may read.") % table_name)
        columns = columns_of(connection, table)
        check_names([column.name for column in columns])
        keys = [key for (key,) in connection.execute(_KEYS, [table.oid])]
        rows = _first_rows(connection, table, columns, keys[0] if keys else [], most_rows)
    # No site will supply a column that the database fills, so it cannot identify a record.
    generated = {column.name for column in columns if column.generated}
    key: list[str] = next((key for key in keys if not generated & set(key)), [])
    described = (
        Column(each.name, each.type.value, each.required, each.is_array or None, each.name in key)
        for each in columns
    )
    return Target(tuple(described), rows, table.name)


def tables_of(connection: psycopg.Connection, privilege: str) -> list[RemoteTable]:
    return [RemoteTable(*row) for row in connection.execute(_TABLES, [privilege])]


def columns_of(connection: psycopg.Connection, table: RemoteTable) -> list[RemoteColumn]:
    return [RemoteColumn(*row) for row in connection.execute(_COLUMNS, [table.oid])]


def _first_rows(
    connection: psycopg.Connection,
    table: RemoteTable,
    columns: list[RemoteColumn],
    order: list[str],
    most_rows: int,
) -> list[list[str]]:
    query = sql.SQL("SELECT {} FROM {} {} LIMIT {}").format(
        sql.SQL(", ").join(map(_as_text, columns)),
        sql.Identifier(table.schema, table.name),
        sql.SQL("ORDER BY ") + sql.SQL(", ").join(map(sql.Identifier, order)) if order else sql.SQL(""),
        most_rows,
    )
    rows = [list(row) for row in connection.execute(query)]
    longest = max((len(cell) for row in rows for cell in row), default=0)
    limits.CELL_LENGTH.check(longest, _("A cell of %s") % table)
    return rows


def _as_text(column: RemoteColumn) -> sql.Composed:
    if column.is_array:
        text = sql.SQL(f"array_to_string({{}}, '{LIST_SEPARATOR}')")
    elif column.type is ColumnType.DATE:
        text = sql.SQL("{}::date::text")
    else:
        text = sql.SQL("{}::numeric::text" if column.declared_type == "money" else "{}::text")
    # One character past the limit is enough to refuse a cell, without fetching all of it.
    return sql.SQL("coalesce(left({}, {}), '')").format(
        text.format(sql.Identifier(column.name)), limits.CELL_LENGTH.value + 1
    )
