"""The columns that a CREATE TABLE statement declares. The SQL is parsed, never run."""

import logging
import re
from dataclasses import replace

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError

from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.schemas import Column, Target, check_names
from labelwright.files.values import ColumnType
from labelwright.translation import gettext as _

_DIALECTS = ("postgres", "mysql", "sqlite", "tsql", "oracle")
_STATEMENT = re.compile(r"^[ \t]*create\s+(?:\w+\s+){0,3}table\b", re.IGNORECASE | re.MULTILINE)
_TYPES = exp.DataType.Type
_SERIALS = {_TYPES.SERIAL, _TYPES.BIGSERIAL, _TYPES.SMALLSERIAL}
_FILLED_BY_DATABASE = (
    exp.AutoIncrementColumnConstraint,
    exp.GeneratedAsIdentityColumnConstraint,
    exp.ComputedColumnConstraint,
)

# It logs the text of each statement that it does not know, and that text is the user's.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


def parse(sql: str) -> Target:
    starts = [match.start() for match in _STATEMENT.finditer(sql)]
    if not starts:
        raise UnreadableFile(_("No CREATE TABLE statement was found."))
    schema = _first_schema(sql[starts[0] : starts[1] if len(starts) > 1 else None])
    definitions = [each for each in schema.expressions if isinstance(each, exp.ColumnDef | exp.Identifier)]
    check_names([definition.name for definition in definitions])
    generated = {definition.name.casefold() for definition in definitions if _is_generated(definition)}
    primary, unique = (
        _keys(schema, exp.PrimaryKey, exp.PrimaryKeyColumnConstraint),
        _keys(schema, exp.UniqueColumnConstraint),
    )
    key = next((names for names in primary + unique if not names & generated), set())
    columns = []
    for column in map(_column, definitions):
        name = column.name.casefold()
        required = (column.required or any(name in names for names in primary)) and name not in generated
        columns.append(replace(column, required=required, key=name in key))
    problems = []
    if len(starts) > 1:
        line = sql.count("\n", 0, starts[1]) + 1
        problems.append(
            Problem(line, _("Only the first table, %(name)s, was read.") % {"name": schema.this.name})
        )
    return Target(tuple(columns), name=schema.this.name, problems=problems)


def _first_schema(sql: str) -> exp.Schema:
    # What follows the statement in a dump, such as COPY and its rows, need not be SQL.
    sql = re.split(r";[ \t]*(?:\r|\n|$)", sql, maxsplit=1)[0]
    reason = ""
    for dialect in ("tsql", *_DIALECTS) if re.search(r"[(,]\s*\[\w", sql) else _DIALECTS:
        try:
            statement = sqlglot.parse(sql, read=dialect)[0]
        except ParseError as error:
            near = error.errors[0].get("highlight", "") if error.errors else ""
            reason = reason or near
        except (SqlglotError, RecursionError):
            continue
        else:
            if isinstance(statement, exp.Create) and isinstance(statement.this, exp.Schema):
                return statement.this
    if reason:
        raise UnreadableFile(
            _("The CREATE TABLE statement could not be read near “%(reason)s”.") % {"reason": reason}
        )
    raise UnreadableFile(
        _("The CREATE TABLE statement could not be read. It must list its columns in brackets.")
    )


def _column(definition: exp.ColumnDef | exp.Identifier) -> Column:
    kind = definition.args.get("kind")
    is_array = bool(kind and kind.this == _TYPES.ARRAY)
    if kind and is_array:
        kind = next(iter(kind.expressions), None)
    not_null = definition.find(exp.NotNullColumnConstraint)
    required = bool(not_null and not not_null.args.get("allow_null"))
    has_default = bool(definition.find(exp.DefaultColumnConstraint))
    return Column(definition.name, _type(kind), required and not has_default, repeats=is_array or None)


def _type(kind: exp.DataType | None) -> ColumnType:
    if kind is None:
        return ColumnType.TEXT
    sizes = [size.name for size in kind.expressions]
    if kind.this in {_TYPES.BOOLEAN, _TYPES.BIT} or (kind.this == _TYPES.TINYINT and sizes == ["1"]):
        return ColumnType.BOOLEAN
    if kind.this in {*exp.DataType.INTEGER_TYPES, *_SERIALS, _TYPES.YEAR}:
        return ColumnType.INTEGER
    if kind.this in exp.DataType.REAL_TYPES:
        return ColumnType.NUMBER
    if kind.this in exp.DataType.TEMPORAL_TYPES - {_TYPES.TIME, _TYPES.TIMETZ}:
        return ColumnType.DATE
    return ColumnType.TEXT


def _is_generated(definition: exp.ColumnDef | exp.Identifier) -> bool:
    """No site will supply such a column, so it is neither required nor the key."""
    kind = definition.args.get("kind")
    return bool((kind and kind.this in _SERIALS) or definition.find(*_FILLED_BY_DATABASE))


def _keys(schema: exp.Schema, *kinds: type[exp.Expression]) -> list[set[str]]:
    """The column names of each such constraint, be it on a column or on the table."""
    keys = []
    for constraint in schema.find_all(*kinds, bfs=False):
        if owner := constraint.find_ancestor(exp.ColumnDef):
            keys.append({owner.name.casefold()})
        else:
            listed = constraint.this if isinstance(constraint.this, exp.Schema) else constraint
            names = (each.find(exp.Identifier) for each in listed.expressions)
            keys.append({name.name.casefold() for name in names if name})
    return [key for key in keys if key]
