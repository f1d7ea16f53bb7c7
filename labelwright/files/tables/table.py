"""A table as it is read: its rows, and an account of every row that was not kept."""

from collections.abc import Iterator
from dataclasses import replace

from labelwright.files import limits
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.tables import layout
from labelwright.files.tables.source import FIRST_ROWS, Row, Source, TableOptions
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop, ngettext

_TOTALS = gettext_noop("This looks like a row of totals. It was kept as data.")
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 5_000_000


class Table:
    """Made by `read_table`. The counts, `width` and `problems` are final once the rows have been read."""

    def __init__(self, source: Source, options: TableOptions) -> None:
        self.format = source.format
        self.separator = source.separator
        self.sheets = source.sheets
        self.shown_sheets = source.shown_sheets
        self.sheet = source.sheet
        self.problems = source.problems
        self.rows_kept = self.rows_set_aside = 0
        self._source, self._options = source, options
        self._first_row = _checked(options).first_row or "data"
        self._start_is_chosen = bool(options.start_line)
        self._survey(int(options.start_line or 0))

    @property
    def encoding(self) -> str:
        return self._source.text.encoding if self._source.text else ""

    @property
    def rows_read(self) -> int:
        """A header is not counted."""
        return self.rows_kept + self.rows_set_aside

    @property
    def doubts(self) -> dict[str, str]:
        """For each option whose guess may well be wrong, a sentence that says so."""
        doubts = dict(self._source.doubts)
        if self._source.text and self._source.text.encoding_doubt:
            doubts["encoding"] = self._source.text.encoding_doubt
        return doubts

    def warnings(self) -> Iterator[Problem]:
        """Its doubts and the problems that rejected nothing, for a reader that reports both as one list."""
        yield from (Problem(1, doubt, option=option) for option, doubt in self.doubts.items())
        yield from (problem for problem in self.problems if not problem.rejected)

    def with_header(self) -> "Table":
        """The same table, with its first row taken for the column names."""
        return Table(self._source, replace(self._options, first_row="header"))

    def rows(self) -> Iterator[Row]:
        """From the top, at each call. Rows of a ragged file differ in length."""
        return (item for item in self.items() if isinstance(item, Row))

    def items(self) -> Iterator[Row | Problem]:
        """The rows, with a Problem in the place of each one that was rejected."""
        self.rows_kept = self.rows_set_aside = 0
        most, usual, margin = limits.ROWS.value, self._usual_width, self._margin
        item, subtotal = None, 0
        for item in self._filled_rows():
            if isinstance(item, Problem):
                self.rows_set_aside += 1
                yield item
            elif item.line < self._first_data_line:
                self._set_aside_top(item)
            else:
                if not self.rows_kept:
                    for remark in self._remarks:
                        self.problems.add(*remark)
                self.rows_kept += 1
                if self.rows_kept > most:
                    raise limits.ROWS.refusal()
                if "" in item.cells and layout.is_subtotal(item.cells[margin:] or [""]):
                    subtotal = self.problems.add(item.line, _(_TOTALS)).line
                yield item if len(item.cells) == usual and not margin else self._fit(item)
        if (
            isinstance(item, Row)
            and self.rows_kept > 2
            and item.line != subtotal
            and layout.is_total(item.cells)
        ):
            self.problems.add(item.line, _(_TOTALS))

    def _survey(self, start_line: int) -> None:
        """Settles from the first rows where the table starts, how wide it is and what heads it."""
        source, sample = self._source, self._sample(start_line)
        may_guess = source.may_have_titles and not start_line
        titles = layout.title_count(sample, is_grid=source.is_grid) if may_guess else 0
        self.has_titles, sample = titles > 0, sample[titles:]
        self._margin = layout.empty_margin(sample) if source.is_grid and source.may_have_titles else 0
        self.width = max(len(row.cells) for row in sample) - self._margin
        self._usual_width = self.width if source.is_grid else layout.usual_width(sample)
        self._start_line = sample[0].line
        self._find_header([row.padded(self._usual_width + self._margin)[self._margin :] for row in sample])
        has_names = self._first_row != "data" or self.looks_like_header
        self._remarks = list(layout.remarks(sample, has_names=has_names)) if may_guess else []

    def _sample(self, start_line: int) -> list[Row]:
        sample: list[Row] = []
        length = 0
        for item in self._filled_rows():
            if isinstance(item, Row) and item.line >= start_line:
                sample.append(item)
                length += sum(map(len, item.cells))
            if len(sample) == _SAMPLE_ROWS or length > _SAMPLE_CHARACTERS:
                break
        self.rows_set_aside = 0
        if not sample:
            raise UnreadableFile(self._why_empty(start_line))
        return sample

    def _find_header(self, rows: list[list[str]]) -> None:
        self.header, self.looks_like_header = self._source.keys, False
        self._first_data_line = self._start_line
        if self.header is not None:
            return
        if self._first_row == "data":
            self.looks_like_header = self._source.marks_header or layout.looks_like_header(rows)
        else:
            self.header = rows[0] if self._first_row == "header" else None
            self._first_data_line += 1

    def _why_empty(self, start_line: int) -> str:
        if rejected := next((problem for problem in self.problems if problem.rejected), None):
            return _("No row could be read; %(problem)s") % {"problem": rejected}
        if start_line:
            return _("There are no rows from line %(line)s on.") % {"line": start_line}
        return _("The table is empty.")

    def _filled_rows(self) -> Iterator[Row | Problem]:
        self.problems.clear()
        widest = limits.COLUMNS.value
        # Twice the limit, since a spreadsheet may save its whole grid of empty rows.
        most = 2 * max(limits.ROWS.value, limits.ROWS.default)
        first_empty = last_empty = 0
        for item in self._source.rows():
            if isinstance(item, Row):
                line, cells = item
                if not (cells and (cells[0].strip() or "".join(cells).strip())):
                    first_empty, last_empty = first_empty or line, line
                    self.rows_set_aside += 1
                    if self.rows_set_aside > most:
                        raise limits.ROWS.refusal()
                    continue
                if len(cells) > widest:
                    raise limits.COLUMNS.refusal(limits.line_named(line))
            if first_empty:
                self._list_empty(first_empty, last_empty)
                first_empty = 0
            yield item
        if first_empty:
            self._list_empty(first_empty, last_empty)

    def _list_empty(self, first: int, last: int) -> None:
        if first == last:
            self.problems.add(first, _("An empty row was set aside."))
        else:
            self.problems.add(first, _("Empty rows up to line %(last)s were set aside.") % {"last": last})

    def _set_aside_top(self, row: Row) -> None:
        if row.line >= self._start_line and self.header is not None:
            return
        self.rows_set_aside += 1
        words = " ".join(" ".join(row.cells).split())
        asked = self._start_is_chosen or row.line >= self._start_line
        message = _("Set aside as asked: %(text)s") if asked else _("Set aside as a title: %(text)s")
        self.problems.add(row.line, message % {"text": repr(words if len(words) <= 80 else words[:80] + "…")})

    def _fit(self, row: Row) -> Row:
        usual, margin = self._usual_width, self._margin
        if not self._source.is_grid:
            message = ngettext(
                "The row has %(count)s cell where others have %(usual)s. It was kept.",
                "The row has %(count)s cells where others have %(usual)s. It was kept.",
                len(row.cells),
            )
            self.problems.add(row.line, message % {"count": len(row.cells), "usual": usual})
        else:
            cells = row.padded(margin + usual)
            if margin and any(cells[:margin]):
                self.problems.add(row.line, _("Cells to the left of the table were moved to the row's end."))
                cells += cells[:margin]
            row = Row(row.line, cells[margin:])
        self.width = max(self.width, len(row.cells))
        return row


def _checked(options: TableOptions) -> TableOptions:
    if options.first_row and options.first_row not in FIRST_ROWS:
        raise UnreadableFile(
            _("The first row is data, header or skip, not %(given)s.") % {"given": repr(options.first_row)}
        )
    if options.start_line and not (options.start_line.isdecimal() and len(options.start_line) < 12):
        raise UnreadableFile(
            _("The start line is a number, not %(given)s.") % {"given": repr(options.start_line)}
        )
    return options
