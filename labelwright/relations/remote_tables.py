"""Lists and reads the tables behind a configured connection, to serve as a mapping's target."""

import json
import re
from dataclasses import dataclass
from typing import IO

import psycopg
from django.utils.translation import gettext as _
from psycopg import sql

from labelwright.errors import LabelwrightError
from labelwright.files import limits
from labelwright.files.schemas import Column, Target, check_names
from labelwright.files.text import escape_line_breaks
from labelwright.projects.models import Project
from labelwright.relations import connections
from labelwright.relations.models import Access
from labelwright.values.types import ColumnType

# Between the values of a column that repeats.
LIST_SEPARATOR = "; "
_ROWS_AT_ONCE = 500
_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?")
# A schema that holds a Labelwright site is left out: it has every project's data, and password hashes.
_TABLES = """
    SELECT c.oid, n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
      AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'
      AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, %s)
      AND n.oid NOT IN (SELECT relnamespace FROM pg_class WHERE relname = 'projects_uploadchunk')
    ORDER BY 2, 3
"""
# Each type is followed through domains and an array, in any order, down to a plain one.
_COLUMNS = """
    WITH RECURSIVE types (attnum, type, modifier, element, is_array, depth) AS (
        SELECT attnum, atttypid, atttypmod, format_type(atttypid, atttypmod), false, 0 FROM pg_attribute
        WHERE attrelid = %(table)s AND attnum > 0 AND NOT attisdropped
      UNION ALL
        SELECT attnum, CASE WHEN typtype = 'd' THEN typbasetype ELSE typelem END,
               CASE WHEN typtype = 'd' THEN typtypmod ELSE modifier END,
               CASE WHEN typtype = 'd' THEN element ELSE format_type(typelem, modifier) END,
               is_array OR typtype <> 'd', depth + 1
        FROM types JOIN pg_type ON pg_type.oid = type
        WHERE typtype = 'd' OR (typcategory = 'A' AND typelem <> 0)
    )
    SELECT DISTINCT ON (a.attnum) a.attname, format_type(t.type, NULL), t.element, t.is_array,
           a.attnotnull AND NOT a.atthasdef AND a.attidentity = '',
           a.attidentity <> '' OR a.attgenerated <> ''
               OR coalesce(pg_get_expr(d.adbin, d.adrelid) ~ 'nextval|uuid', false)
    FROM types t JOIN pg_attribute a ON a.attrelid = %(table)s AND a.attnum = t.attnum
    LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
    ORDER BY a.attnum, t.depth DESC
"""
_TABLE_ID = """
    SELECT concat_ws('/', system_identifier, oid, %s::oid) FROM pg_control_system(), pg_database
    WHERE datname = current_database()
"""
_HAS_NO_PAGES = """
    SELECT relkind = 'r' AND NOT relhassubclass AND pg_relation_size(oid) = 0 FROM pg_class WHERE oid = %s
"""
_KEYS = """
    SELECT ARRAY(SELECT attname::text FROM pg_attribute
                 WHERE attrelid = conrelid AND attnum = ANY(conkey) ORDER BY array_position(conkey, attnum))
    FROM pg_constraint WHERE conrelid = %s AND contype IN ('p', 'u') ORDER BY contype, oid
"""
_TYPES = {
    **dict.fromkeys(["smallint", "integer", "bigint"], ColumnType.INTEGER),
    **dict.fromkeys(["numeric", "real", "double precision", "money"], ColumnType.NUMBER),
    **dict.fromkeys(["timestamp without time zone", "timestamp with time zone"], ColumnType.DATETIME),
    "date": ColumnType.DATE,
    "boolean": ColumnType.BOOLEAN,
}


@dataclass(frozen=True)
class RemoteTable:
    oid: int
    schema: str
    name: str

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}"

    @property
    def identifier(self) -> sql.Identifier:
        return sql.Identifier(self.schema, self.name)


@dataclass(frozen=True)
class RemoteColumn:
    name: str
    # Beneath any domain and array, such as "numeric".
    base_type: str
    # As SQL, of the column or of an array's elements, such as "numeric(5,2)" or a domain's name.
    element_type: str
    is_array: bool
    required: bool
    generated: bool

    @property
    def type(self) -> ColumnType:
        return _TYPES.get(self.base_type, ColumnType.TEXT)


@dataclass(frozen=True)
class RemoteTarget:
    target: Target
    table_id: str
    row_count: int


def list_tables(project: Project, connection_name: str) -> list[str]:
    """The tables and views that may be read, each as "schema.table"."""
    with connections.connect(project, connection_name, Access.READ) as connection:
        return [str(table) for table in tables_of(connection, "SELECT")]


def read_target(project: Project, connection_name: str, table_name: str, out: IO[bytes]) -> RemoteTarget:
    """The columns of one of `list_tables`. All of its rows go to `out`, as JSON Lines."""
    with connections.connect(project, connection_name, Access.READ) as connection:
        connection.execute("SET TRANSACTION READ ONLY; SET LOCAL statement_timeout = '30s'")
        table = next((each for each in tables_of(connection, "SELECT") if str(each) == table_name), None)
        if table is None:
            raise LabelwrightError(_("There is no table “%s” that this connection may read.") % table_name)
        columns = columns_of(connection, table)
        check_names([column.name for column in columns])
        keys = [key for (key,) in connection.execute(_KEYS, [table.oid])]
        row_count = _write_rows(connection, table, columns, keys[0] if keys else [], out)
        identity = table_id(connection, table)
    # No site will supply a column that the database fills, so it cannot identify a record.
    generated = {column.name for column in columns if column.generated}
    key: list[str] = next((key for key in keys if not generated & set(key)), [])
    described = (
        Column(each.name, each.type.value, each.required, each.name in key, repeats=each.is_array or None)
        for each in columns
    )
    return RemoteTarget(Target(tuple(described), name=table.name), identity, row_count)


def tables_of(connection: psycopg.Connection, privilege: str) -> list[RemoteTable]:
    return [RemoteTable(*row) for row in connection.execute(_TABLES, [privilege])]


def columns_of(connection: psycopg.Connection, table: RemoteTable) -> list[RemoteColumn]:
    return [RemoteColumn(*row) for row in connection.execute(_COLUMNS, {"table": table.oid})]


def table_id(connection: psycopg.Connection, table: RemoteTable) -> str:
    """The same through any connection and after a rename, and another once it is dropped and made again."""
    [(found,)] = connection.execute(_TABLE_ID, [table.oid]).fetchall()
    return found


def may_read(connection: psycopg.Connection, table: RemoteTable) -> bool:
    """All of its rows."""
    query = "SELECT has_table_privilege(%(oid)s::oid, 'SELECT') AND NOT row_security_active(%(oid)s::oid)"
    return connection.execute(query, {"oid": table.oid}).fetchone() == (True,)


def is_empty(connection: psycopg.Connection, table: RemoteTable) -> bool:
    """False where that cannot be seen."""
    if may_read(connection, table):
        return not connection.execute(sql.SQL("SELECT 1 FROM {} LIMIT 1").format(table.identifier)).fetchone()
    return connection.execute(_HAS_NO_PAGES, [table.oid]).fetchone() == (True,)


def _write_rows(
    connection: psycopg.Connection,
    table: RemoteTable,
    columns: list[RemoteColumn],
    order: list[str],
    out: IO[bytes],
) -> int:
    """A table that is past a limit is refused, never cut."""
    query = sql.SQL("SELECT {} FROM {} AS source {}").format(
        sql.SQL(", ").join(map(_as_text, columns)),
        table.identifier,
        sql.SQL("ORDER BY ") + sql.SQL(", ").join(sql.Identifier("source", name) for name in order)
        if order
        else sql.SQL(""),
    )
    count = 0
    with connection.cursor("target") as cursor:
        cursor.execute(query)
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            count += len(rows)
            limits.ROWS.check(count, str(table))
            limits.CELL_LENGTH.check(
                max(len(cell) for row in rows for cell in row), _("A cell of %s") % table
            )
            lines = (f"{{{', '.join(map(_member, columns, row))}}}" for row in rows)
            out.write(escape_line_breaks("".join(f"{line}\n" for line in lines)).encode())
            limits.FILE_SIZE.check(out.tell(), str(table))
    return count


def _member(column: RemoteColumn, cell: str) -> str:
    """A number goes as one, with all its digits, so that the point of 2.137 is known to be decimal."""
    is_number = column.type is ColumnType.NUMBER and _JSON_NUMBER.fullmatch(cell)
    return f"{json.dumps(column.name)}: {cell if is_number else json.dumps(cell, ensure_ascii=False)}"


def _as_text(column: RemoteColumn) -> sql.Composed:
    if column.is_array:
        text = sql.SQL(f"array_to_string({{}}, '{LIST_SEPARATOR}')")
    elif column.type in {ColumnType.DATE, ColumnType.DATETIME}:
        text = sql.SQL("to_json({}) #>> ARRAY[]::text[]")  # ISO, whatever the server's DateStyle.
    else:
        text = sql.SQL("{}::numeric::text" if column.base_type == "money" else "{}::text")
    # One character past the limit is enough to refuse a cell, without fetching all of it.
    return sql.SQL("coalesce(left({}, {}), '')").format(
        text.format(sql.Identifier(column.name)), limits.CELL_LENGTH.value + 1
    )
