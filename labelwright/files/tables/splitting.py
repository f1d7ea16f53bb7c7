"""Lines to cells, by the `csv` module. A line that it refuses costs no other line."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from labelwright.files import limits
from labelwright.files.errors import Problems
from labelwright.files.tables.source import Row, check_cells
from labelwright.translation import gettext as _

# The separator of a one-column file. No text holds it: NUL is replaced in decoding.
NO_SEPARATOR = "\0"
_new_row = partial(tuple.__new__, Row)


class Dialect(NamedTuple):
    """Named as `csv.reader` names them."""

    delimiter: str
    quotechar: str = '"'
    escapechar: str | None = None
    skipinitialspace: bool = False


def split_rows(lines: Iterable[str], dialect: Dialect, problems: Problems, number: int = 1) -> Iterator[Row]:
    """`number` is that of the first line."""
    longest, longest_row = limits.CELL_LENGTH.value, limits.LINE_LENGTH.value
    # Past our own limit, so that a cell that is too long can be told from a quote that is never closed.
    csv.field_size_limit(max(csv.field_size_limit(), 10 * longest))
    rest = map(partial(_keep_backslashes, dialect), lines) if dialect.escapechar else iter(lines)
    padded_quote = f'{dialect.delimiter} "'
    taken: list[str] = []

    def feed(again: list[str]) -> Iterator[str]:
        length = 0
        for line in chain(again, rest):
            length = length + len(line) if taken else 0
            if length > longest_row:
                raise limits.LINE_LENGTH.refusal(limits.line_named(number))
            taken.append(line)
            yield line

    again: list[str] = []
    while True:
        try:
            for cells in csv.reader(feed(again), strict=True, **dialect._asdict()):
                line, count = taken[0], len(taken)
                if count > 1:
                    _check_joined(Row(number, cells), taken, dialect.delimiter, problems)
                elif len(line) > longest:
                    check_cells(number, cells)
                if '"' in line and count == 1 and ('="' in line or padded_quote in line):
                    cells = _unwrapped(cells, line, dialect)
                yield _new_row((number, cells))
                number += count
                taken.clear()
            return
        except csv.Error:
            # The last line may only have shown that an earlier quote was a stray one.
            again = [taken.pop()] if len(taken) > 1 else []
            for line in taken:
                yield _malformed_row(number, line, dialect, problems)
                number += 1
            taken.clear()


def _keep_backslashes(dialect: Dialect, line: str) -> str:
    """`csv` would drop one that escapes nothing, as in C:\\temp."""
    escapable = {"\\", "\r", "\n", dialect.delimiter, dialect.quotechar}
    return re.sub(r"(?s)\\(.?)", lambda pair: pair[0] if pair[1] in escapable else "\\" + pair[0], line)


def _check_joined(row: Row, lines: list[str], delimiter: str, problems: Problems) -> None:
    check_cells(*row)
    if len(row.cells) > 1 and all(line.count(delimiter) == len(row.cells) - 1 for line in lines):
        message = _("Quotes join lines up to %(last)s into one row. Each looks like a whole row.")
        problems.add(row.line, message % {"last": row.line + len(lines) - 1})


def _unwrapped(cells: list[str], line: str, dialect: Dialect) -> list[str]:
    """Excel's ="02134", and a quote that follows a space: `csv` takes both for text."""
    if any(cell.startswith(' "') for cell in cells) and '" ""' not in line:
        cells = _malformed_row(0, line, dialect, Problems()).cells
    return [cell[2:-1] if re.fullmatch(r'="[^"]+"', cell) and cell in line else cell for cell in cells]


def _malformed_row(number: int, line: str, dialect: Dialect, problems: Problems) -> Row:
    """A quote counts only where it both opens and closes a cell. Any other is text."""
    mark, quote = re.escape(dialect.delimiter), dialect.quotechar
    pad = "" if dialect.delimiter == " " else " *+"
    inner = rf"(?:[^{quote}]|{quote}{quote})*+|(?:(?!{mark}{pad}{quote}).)*?"
    cell = rf"{mark}(?:{pad}{quote}({inner}){quote}{pad}(?={mark}|$)|([^{mark}]*))"
    cells = []
    for match in re.finditer(cell, dialect.delimiter + line.rstrip("\r\n")):
        quoted, plain = match.groups()
        if quoted is None:
            cells.append(plain.lstrip(" ") if dialect.skipinitialspace else plain)
            if plain.startswith(quote) and plain.count(quote) == 1:
                problems.add(number, _("A quote is never closed. It was kept as part of its cell."))
        else:
            cells.append(re.sub(rf"[\\{quote}]{quote}", quote, quoted))
            if quote in re.sub(rf"[\\{quote}]{quote}", "", quoted):
                problems.add(number, _("Quotes inside a quoted cell are not doubled. They were kept."))
    check_cells(number, cells)
    return Row(number, cells)
