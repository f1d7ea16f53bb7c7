"""A table's typed cells. Each of its files has its own way of writing them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from labelwright.values.flags import Cause, Cell, Flag
from labelwright.values.formats import Evidence, Format
from labelwright.values.inference import TypeInference
from labelwright.values.reader import Reader
from labelwright.values.rules import Rules
from labelwright.values.types import TEXTUAL, ColumnType

#: As JSON: the `type` that all of a column's cells in one file have, and their `decimal` and `date_order`.
Parser = Mapping[str, str]

#: The column that names each row's file.
FILE = "file"
TEXT = {"type": ColumnType.TEXT.value, "decimal": "", "date_order": ""}

_WIDER = {
    (ColumnType.YEAR, ColumnType.INTEGER),
    (ColumnType.YEAR, ColumnType.NUMBER),
    (ColumnType.INTEGER, ColumnType.NUMBER),
    (ColumnType.DATE, ColumnType.DATETIME),
}


def parser_of(inference: TypeInference) -> dict[str, str]:
    written = inference.format()
    return {"type": inference.type(), "decimal": written.decimal, "date_order": written.date_order}


def joined(parsers: Sequence[Parser]) -> dict[str, str]:
    """Of a column in several files, the oldest first.

    Its type may widen, but never turns to text: a later cell that does not fit is flagged instead.
    """
    found = dict(parsers[0])
    for each in parsers[1:]:
        if (found["type"], each["type"]) in _WIDER:
            found["type"] = each["type"]
        found |= {name: found[name] or each[name] for name in ("decimal", "date_order")}
    return found


def differ(parsers: Sequence[Parser]) -> bool:
    """Whether the files' cells, as they came, would be a mix of formats."""
    typed = joined(parsers)["type"] != ColumnType.TEXT
    marks = ({each[name] for each in parsers} - {""} for name in ("decimal", "date_order"))
    return typed and (
        any(len(each) > 1 for each in marks) or any(p["type"] == ColumnType.TEXT for p in parsers)
    )


def usual_decimal(parsers: Iterable[Parser]) -> str:
    """Of one file's columns."""
    marks = {each["decimal"] for each in parsers if each["type"] == ColumnType.NUMBER}
    return marks.pop() if len(marks) == 1 else ""


def cell_reader(
    rules: Rules, own: Parser, whole: Parser, evidence: Callable[[], Evidence], usual: str
) -> Callable[[str], Cell]:
    """For one column of one file. What the file does not show is taken from the `whole` column."""
    empty = Flag(Cause.REQUIRED) if rules.required else None
    if rules.type == ColumnType.TEXT and not rules.constraints():
        return lambda text: Cell(text or None, text, None if text else empty)
    source = Format(own["decimal"] or whole["decimal"], own["date_order"] or whole["date_order"])
    if own["type"] == ColumnType.TEXT and rules.type not in TEXTUAL:
        shown = Evidence(evidence().counts)
        shown.inherit(Evidence({f"decimal {whole['decimal']}": 1, f"order {whole['date_order']}": 1}))
        source = shown.format()
        source = replace(source, usual_decimal=source.usual_decimal or usual)
    read = cache(Reader(rules, source).read)
    if not empty:
        return read
    return lambda text: (
        cell if (cell := read(text)).value is not None else cell._replace(flag=cell.flag or empty)
    )
