"""The rules that a CHECK's condition sets."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from sqlglot import Dialect, exp
from sqlglot.errors import SqlglotError

from labelwright.files.schemas.narrowing import at_least, at_most, one_of
from labelwright.files.schemas.types import Column
from labelwright.values.rules import BadRule
from labelwright.values.types import NUMERIC, TEXTUAL, ColumnType

_MIRRORED = {
    exp.GT: exp.LT,
    exp.GTE: exp.LTE,
    exp.LT: exp.GT,
    exp.LTE: exp.GTE,
    exp.EQ: exp.EQ,
    exp.NEQ: exp.NEQ,
}
# In RE2 these classes hold only ASCII.
_CLASSES = {"[:alpha:]": r"\pL", "[:alnum:]": r"\pL\pN", "[:upper:]": r"\p{Lu}", "[:lower:]": r"\p{Ll}"}


class _NotARule(Exception):
    pass


def apply_check(
    condition: str, dialect: Dialect, column_named: Callable[[str], Column | None]
) -> Iterator[Column | None]:
    """For each part that AND joins, its column with the rule added; None if no rule can hold that part."""
    try:
        (parsed,) = dialect.parse(condition)
        parts = _parts(parsed, exp.And)
    except (SqlglotError, RecursionError, ValueError, _NotARule):
        yield None
        return
    for part in parts:
        if dialect == "mysql":  # Its usual collations ignore letter case.
            part = part.transform(lambda n: exp.RegexpILike(**n.args) if type(n) is exp.RegexpLike else n)
        names = {column.name.casefold() for column in part.find_all(exp.Column)}
        column = column_named(names.pop()) if len(names) == 1 else None
        try:
            yield _narrowed(column, part) if column and not column.repeats else None
        except (_NotARule, BadRule, RecursionError):
            yield None


def _parts(node: exp.Expr | None, joint: type[exp.Connector]) -> list[exp.Expr]:
    if node is None:
        raise _NotARule
    found, waiting = [], [node]
    while waiting:
        part = waiting.pop().unnest()
        if isinstance(part, joint):
            waiting += [part.right, part.left]
        else:
            found.append(part)
    return found


def _narrowed(column: Column, node: exp.Expr) -> Column:
    if isinstance(node, exp.And):
        for part in _parts(node, exp.And):
            column = _narrowed(column, part)
        return column
    if isinstance(node, exp.Or):
        return _either(column, _parts(node, exp.Or))
    if isinstance(node, exp.Not) and _is_null_test(column, node.this.unnest()):
        return replace(column, required=True)
    if _is_null_test(column, node, negated=True):
        return replace(column, required=True)
    if isinstance(node, exp.Between) and not node.args.get("symmetric"):
        column = _compared(column, node.this, exp.GTE, node.args["low"])
        return _compared(column, node.this, exp.LTE, node.args["high"])
    if isinstance(node, exp.RegexpLike | exp.RegexpILike):
        return _matching(column, node)
    if values := _listed(column, node):
        return _among(column, values)
    if isinstance(node, exp.Binary) and type(node) in _MIRRORED:
        if node.left.find(exp.Column):
            return _compared(column, node.left, type(node), node.right)
        return _compared(column, node.right, _MIRRORED[type(node)], node.left)
    raise _NotARule


def _either(column: Column, choices: list[exp.Expr]) -> Column:
    """SQL Server writes IN as a run of ORs. No rule but `required` binds an empty cell."""
    filled = [choice for choice in choices if not _is_null_test(column, choice)]
    if len(filled) == 1:
        return replace(_narrowed(column, filled[0]), required=column.required)
    lists = [_listed(column, choice) for choice in filled]
    if not all(lists):
        raise _NotARule
    return _among(column, [value for values in lists for value in values])


def _is_null_test(column: Column, node: exp.Expr, negated: bool = False) -> bool:
    is_test = isinstance(node, exp.Is) and isinstance(node.expression, exp.Null)
    return is_test and bool(node.args.get("negate")) == negated and _is_itself(column, node.this)


def _listed(column: Column, node: exp.Expr) -> list[str]:
    """The values of `IN (…)`, `= ANY (ARRAY[…])` or `= …`."""
    if isinstance(node, exp.In) and _is_itself(column, node.this):
        return [_literal(each) for each in node.expressions]
    if not isinstance(node, exp.EQ) or not _is_itself(column, node.this):
        return []
    if isinstance(node.expression, exp.Any) and isinstance(array := _uncast(node.expression.this), exp.Array):
        return [_literal(each) for each in array.expressions]
    return [_literal(node.expression)]


def _among(column: Column, values: list[str]) -> Column:
    if column.type == ColumnType.BOOLEAN:
        values = [{"0": "false", "1": "true"}.get(value, value) for value in values]
        if set(values) == {"false", "true"}:
            return column
    return one_of(column, values)


def _compared(column: Column, subject: exp.Expr, sign: type[exp.Expr], other: exp.Expr) -> Column:
    subject, value = subject.unnest(), _literal(other)
    if isinstance(subject, exp.Length) and column.type in TEXTUAL and _is_itself(column, subject.this):
        return _with_length(column, sign, value)
    if not _is_itself(column, subject):
        raise _NotARule
    if sign is exp.EQ:
        return _among(column, [value])
    if sign is exp.NEQ and not value and column.type in TEXTUAL:
        return _with_length(column, exp.GT, "0")
    if sign is exp.NEQ or not value:
        raise _NotARule
    narrow = at_least if sign in (exp.GT, exp.GTE) else at_most
    return narrow(column, value, sign in (exp.GT, exp.LT))


def _with_length(column: Column, sign: type[exp.Expr], value: str) -> Column:
    if sign is exp.NEQ or not re.fullmatch("[0-9]{1,10}", value):
        raise _NotARule
    if sign in (exp.GT, exp.GTE, exp.EQ):
        column = replace(column, min_length=max(int(value) + (sign is exp.GT), column.min_length or 0))
    if sign in (exp.LT, exp.LTE, exp.EQ):
        most = int(value) - (sign is exp.LT)
        column = replace(
            column, max_length=most if column.max_length is None else min(most, column.max_length)
        )
    return column


def _matching(column: Column, node: exp.RegexpLike | exp.RegexpILike) -> Column:
    """SQL looks for a pattern anywhere in the text, while a rule's must match all of it."""
    if column.pattern or node.args.get("flag") or not _is_itself(column, node.this):
        raise _NotARule
    pattern = _literal(node.expression)
    for posix, unicode in _CLASSES.items():
        pattern = pattern.replace(posix, unicode)
    if not re.fullmatch(r"\^[^|]*[^|\\]\$", pattern):
        pattern = f"(?s).*(?:{pattern}).*"
    return replace(column, pattern=f"(?i){pattern}" if isinstance(node, exp.RegexpILike) else pattern)


def _is_itself(column: Column, node: exp.Expr) -> bool:
    """Perhaps under a cast or a TRIM that changes no cell."""
    node = node.unnest()
    if isinstance(node, exp.Cast):
        harmless = exp.DataType.REAL_TYPES if column.type in NUMERIC else exp.DataType.TEXT_TYPES
        fits = column.type in NUMERIC | TEXTUAL and node.to.this in harmless and not node.to.expressions
        return fits and _is_itself(column, node.this)
    if isinstance(node, exp.Trim) and not node.expression:
        return _is_itself(column, node.this)
    return isinstance(node, exp.Column)


def _uncast(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.Cast | exp.Paren | exp.DateStrToDate):
        node = node.this
    return node


def _literal(node: exp.Expr) -> str:
    node = _uncast(node)
    if isinstance(node, exp.Neg):
        return f"-{_literal(node.this)}"
    if isinstance(node, exp.Introducer):
        return _literal(node.expression)
    if isinstance(node, exp.Boolean):
        return "true" if node.this else "false"
    if isinstance(node, exp.Literal | exp.National):
        return node.name
    raise _NotARule
