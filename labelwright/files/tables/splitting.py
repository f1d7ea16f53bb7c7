"""Lines to cells, by the `csv` module. A line that it refuses costs no other line."""

import csv
import re
from collections import deque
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
# Rows that live longer than this make the garbage collector double the time.
_BATCH = 100
_new_row = partial(tuple.__new__, Row)


class Dialect(NamedTuple):
    """Named as `csv.reader` names them."""

    delimiter: str
    quotechar: str = '"'
    escapechar: str | None = None
    skipinitialspace: bool = False


def split_rows(
    batches: Iterable[list[str]], dialect: Dialect, problems: Problems, number: int = 1
) -> Iterator[Row]:
    """The lines come in batches, and `number` is that of the first."""
    return chain.from_iterable(_Splitter(batches, dialect, problems, number).batches())


class _Splitter:
    def __init__(
        self, batches: Iterable[list[str]], dialect: Dialect, problems: Problems, number: int
    ) -> None:
        if dialect.escapechar:
            batches = ([_keep_backslashes(dialect, line) for line in batch] for batch in batches)
        self._batches = (batch[at : at + _BATCH] for batch in batches for at in range(0, len(batch), _BATCH))
        self._dialect, self._problems, self._number = dialect, problems, number
        self._reader = partial(csv.reader, strict=True, **dialect._asdict())
        self._longest, self._longest_row = limits.CELL_LENGTH.value, limits.LINE_LENGTH.value
        # Past our own limit, so that a cell that is too long can be told from a quote that is never closed.
        csv.field_size_limit(max(csv.field_size_limit(), 10 * self._longest))

    def batches(self) -> Iterator[Iterable[Row]]:
        for lines in self._batches:
            if rows := self._plain_rows(lines):
                yield map(_new_row, enumerate(rows, self._number))
                self._number += len(rows)
            else:
                yield self._checked_rows(deque(lines))

    def _plain_rows(self, lines: list[str]) -> list[list[str]]:
        """The usual batch at once: a well-formed row on each line. None of any other."""
        if max(map(len, lines)) > self._longest or self._has_wrapped_quote("".join(lines)):
            return []
        try:
            rows = list(self._reader(lines))
        except csv.Error:
            return []
        return rows if len(rows) == len(lines) else []

    def _has_wrapped_quote(self, text: str) -> bool:
        return '"' in text and ('="' in text or f'{self._dialect.delimiter} "' in text)

    def _checked_rows(self, lines: deque[str]) -> Iterator[Row]:
        while lines:
            taken: list[str] = []
            try:
                row = Row(self._number, next(self._reader(self._feed(lines, taken))))
            except csv.Error:
                if len(taken) > 1:  # The last line may only have shown that an earlier quote was a stray one.
                    lines.appendleft(taken.pop())
                for number, line in enumerate(taken, self._number):
                    yield _malformed_row(number, line, self._dialect, self._problems)
            else:
                if len(taken) > 1:
                    _check_joined(row, taken, self._dialect.delimiter, self._problems)
                elif self._has_wrapped_quote(taken[0]):
                    row = Row(row.line, _unwrapped(row.cells, taken[0], self._dialect))
                if len(taken[0]) > self._longest:
                    check_cells(*row)
                yield row
            self._number += len(taken)

    def _feed(self, lines: deque[str], taken: list[str]) -> Iterator[str]:
        """For one row, which may run on into the next batch."""
        length = 0
        while lines:
            taken.append(lines.popleft())
            if (length := length + len(taken[-1])) > self._longest_row:
                raise limits.LINE_LENGTH.refusal(limits.line_named(self._number))
            yield taken[-1]
            if not lines:
                lines += next(self._batches, [])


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
