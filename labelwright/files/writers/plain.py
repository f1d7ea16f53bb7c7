"""CSV and JSONL, in UTF-8."""

import codecs
import re
from collections.abc import Sequence
from datetime import date
from itertools import chain
from json.encoder import encode_basestring
from operator import itemgetter
from typing import BinaryIO, cast

from labelwright.files.text import escape_line_breaks
from labelwright.files.writers.columns import Batches, Cells, Columns, distinct_names, texts, types_in
from labelwright.values.types import Value, as_text

_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@＝＋－＠]")
# A negative number, or the dash that stands for no value.
_HARMLESS = re.compile(r" *-(?:[.,]?[0-9]+(?:[.,][0-9]+)*(?:[eE][-+]?[0-9]+)?%?)? *")
# A spreadsheet may split at any of these separators, and would run the second half of x;=2+2.
_MARKS = ',;\t|"\r\n'
_NEEDS_QUOTES = re.compile(f"[{_MARKS}]")


def write_csv(out: BinaryIO, columns: Columns, batches: Batches, *, exact: bool = False) -> None:
    """RFC 4180, with an apostrophe before text that a spreadsheet would run, unless it must be `exact`.

    By hand, since the csv module quotes for its own separator only.
    """
    for batch in chain([[[column.name] for column in columns]], batches):
        cells = [_quoted(texts(values) if exact else all_defused(texts(values))) for values in batch]
        # Readers skip a blank line, so a row of one empty cell needs its quotes.
        lines = [",".join(row) or '""' for row in zip(*cells, strict=True)]
        out.write(("\r\n".join(lines) + "\r\n").encode())


def write_safe_csv(out: BinaryIO, columns: Columns, batches: Batches) -> None:
    """With the byte order mark, by which Excel knows UTF-8."""
    out.write(codecs.BOM_UTF8)
    write_csv(out, columns, batches)


def write_exact_csv(out: BinaryIO, columns: Columns, batches: Batches) -> None:
    write_csv(out, columns, batches, exact=True)


def write_jsonl(out: BinaryIO, columns: Columns, batches: Batches) -> None:
    keys = (encode_basestring(name).replace("%", "%%") for name in distinct_names(columns))
    line = "{" + ", ".join(f"{key}: %s" for key in keys) + "}\n"
    for batch in batches:
        lines = [line % row for row in zip(*map(_all_as_json, batch), strict=True)]
        out.write(escape_line_breaks("".join(lines)).encode())


def defused(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def all_defused(cells: Cells) -> Cells:
    """Their first characters spare most columns a look at each cell."""
    firsts = set(map(itemgetter(0), filter(None, cells)))
    if not any(first.isspace() or _FORMULA.match(first) for first in firsts):
        return cells
    return [cell and defused(cell) for cell in cells]


def _quoted(cells: Cells) -> Sequence[str]:
    plain = cast(Sequence[str], cells) if all(cells) else [cell or "" for cell in cells]
    whole = "".join(plain)
    if not (marks := [mark for mark in _MARKS if mark in whole]):
        return plain
    if marks == [","]:
        return [f'"{text}"' if "," in text else text for text in plain]
    needs_quotes = _NEEDS_QUOTES.search
    return ['"' + text.replace('"', '""') + '"' if needs_quotes(text) else text for text in plain]


def _all_as_json(values: Sequence[Value]) -> list[str]:
    types = types_in(values)
    if types <= {str, date}:
        return ["null" if text is None else encode_basestring(text) for text in texts(values)]
    if not any(issubclass(each, str | date) for each in types):
        return [text or "null" for text in texts(values)]
    return list(map(_as_json, values))


def _as_json(value: Value) -> str:
    if isinstance(value, str | date):
        return encode_basestring(str(value))
    return "null" if value is None else as_text(value)
