"""Lines to cells. Well-formed CSV is read as `csv` reads it; the rest as its writer must have meant."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator

from labelwright.files import limits
from labelwright.files.errors import Problems
from labelwright.files.tables.source import Row, check_cells
from labelwright.translation import gettext as _

# The separator of a one-column file. No text holds it: NUL is replaced in decoding.
NO_SEPARATOR = "\0"
_UP_TO_CLOSING_QUOTE = re.compile(r'(?:[^"]++|"")*+')


def split_rows(
    lines: Iterable[str], separator: str, problems: Problems, first_line: int = 1
) -> Iterator[Row]:
    longest = limits.CELL_LENGTH.value
    numbered = enumerate(lines, first_line)
    careful = _CarefulSplitter(numbered, separator, problems)
    # One strict reader, fed a line at a time, so that a stray quote can never swallow the lines after it.
    feed: list[str] = []
    reader = csv.reader(iter(feed.pop, None), delimiter=separator, strict=True)
    spaced_quote = f'{separator} "'
    for number, line in numbered:
        cells = None
        if '"' not in line:
            cells = line.rstrip("\r\n").split(separator)
        elif spaced_quote not in line and line[0] != " " and '="' not in line:
            feed.append(line)
            try:  # noqa: SIM105 (suppress() is slow for a million rows)
                cells = next(reader)
            except (csv.Error, IndexError):
                pass
        if cells is None:
            yield from careful.rows_from(number, line)
            continue
        if len(line) > longest:
            check_cells(number, cells)
        yield Row(number, cells)


class _CarefulSplitter:
    """For cells that span lines, and for quotes that are padded, unescaped or never closed."""

    def __init__(self, numbered: Iterator[tuple[int, str]], separator: str, problems: Problems) -> None:
        self._numbered = numbered
        self._ahead: deque[tuple[int, str]] = deque()
        self._separator = separator
        self._problems = problems
        self._longest_cell = limits.CELL_LENGTH.value
        self._longest_row = limits.LINE_LENGTH.value
        self._widest = limits.COLUMNS.value
        mark = re.escape(separator)
        pad = "" if separator == " " else " *+"
        self._opening = re.compile(rf'{pad}"|="(?=[^"]*+"(?:{mark}|\r|\n|\Z))')
        self._closing = re.compile(rf'"{pad}(?={mark}|\r|\n|\Z)')
        self._plain = re.compile(rf"[^{mark}\r\n]*")
        self._backslashed = re.compile(r'(?:[^"\\]++|\\.)*+')

    def rows_from(self, number: int, line: str) -> Iterator[Row]:
        """The row that starts on this line, and those on any lines that were read ahead in vain."""
        self._ahead.append((number, line))
        while self._ahead:
            self._number, self._line = self._ahead.popleft()
            self._spanned = [self._line]
            row = self._row()
            if len(self._spanned) > 1 and len(row.cells) > 1 and self._are_rows(len(row.cells)):
                message = _("Quotes join lines up to %(last)s into one row. Each looks like a whole row.")
                self._problems.add(row.line, message % {"last": self._number})
            yield row

    def _are_rows(self, width: int) -> bool:
        return all(line.count(self._separator) == width - 1 for line in self._spanned)

    def _row(self) -> Row:
        row, position, length = Row(self._number, []), 0, 0
        while True:
            cell, position = self._cell(position)
            row.cells.append(cell)
            length += len(cell)
            if len(cell) > self._longest_cell:
                check_cells(*row)
            if length > self._longest_row:
                raise limits.LINE_LENGTH.refusal(limits.line_named(row.line))
            if len(row.cells) > self._widest or not self._line.startswith(self._separator, position):
                return row
            position += 1

    def _cell(self, position: int) -> tuple[str, int]:
        """The cell, and where it ends in the line that is current by then."""
        if opening := self._opening.match(self._line, position):
            start = opening.end()
            end = _end_of(_UP_TO_CLOSING_QUOTE, self._line, start)
            if closing := self._closing.match(self._line, end):
                return self._line[start:end].replace('""', '"'), closing.end()
            runs_on = end == len(self._line)
            if found := (runs_on and self._spanning_lines(start)) or self._badly_escaped(start):
                return found
            if runs_on:
                self._problems.add(
                    self._number, _("A quote is never closed. It was kept as part of its cell.")
                )
        end = _end_of(self._plain, self._line, position)
        return self._line[position:end], end

    def _badly_escaped(self, start: int) -> tuple[str, int] | None:
        end = _end_of(self._backslashed, self._line, start)
        if closing := self._closing.match(self._line, end):
            return self._line[start:end].replace('\\"', '"'), closing.end()
        if not (closing := self._closing.search(self._line, start)):
            return None
        cell = self._line[start : closing.start()]
        # Not a cell that only starts with a quotation, as in: "Weird Al" Yankovic,"Eat It"
        takes_in_next = self._separator in cell.rpartition('"')[2] and cell.count('"') % 2 == 1
        if '"' not in cell.replace('""', "") or f'{self._separator}"' in cell or takes_in_next:
            return None
        self._problems.add(self._number, _("Quotes inside a quoted cell are not doubled. They were kept."))
        return cell, closing.end()

    def _spanning_lines(self, start: int) -> tuple[str, int] | None:
        taken: list[tuple[int, str]] = []
        length = 0
        while length <= 10 * self._longest_cell and (following := self._next_line()):
            taken.append(following)
            line = following[1]
            length += len(line)
            end = _end_of(_UP_TO_CLOSING_QUOTE, line, 0)
            if end == len(line):
                continue
            if not (closing := self._closing.match(line, end)):
                break
            cell = "".join([self._line[start:], *(text for _, text in taken[:-1]), line[:end]])
            self._number, self._line = following
            self._spanned += [text for _, text in taken]
            return cell.replace('""', '"'), closing.end()
        self._ahead.extendleft(reversed(taken))
        return None

    def _next_line(self) -> tuple[int, str] | None:
        return self._ahead.popleft() if self._ahead else next(self._numbered, None)


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
