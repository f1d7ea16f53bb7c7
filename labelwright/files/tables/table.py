"""A table as it is read: its rows, and an account of every row that was not kept."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, pairwise, takewhile
from math import inf
from typing import cast

from labelwright.files import limits
from labelwright.files.errors import Doubt, Problem, UnreadableFile
from labelwright.files.tables import layout, totals
from labelwright.files.tables.header import FirstRow, joined_header, judge_first_row
from labelwright.files.tables.source import FIRST_ROWS, TOTALS, Row, Source, TableOptions
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop, ngettext

_TOTALS = gettext_noop("Set aside as totals: %(text)s")
_KEPT = gettext_noop("This may be totals or a note, but was kept as a row: %(text)s")
_MOST_NOTES = 10
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 5_000_000


class _NeedsSums(Exception):
    """Only the sums of the rows above can tell whether a row past the sample holds totals."""


class Table:
    """Made by `read_table`. The counts, `width` and `problems` are final once the rows have been read."""

    def __init__(self, source: Source, options: TableOptions) -> None:
        self.format = source.format
        self.separator = source.separator
        self.keys = source.keys
        self.sheets = source.sheets
        self.shown_sheets = source.shown_sheets
        self.note_sheets = source.note_sheets
        self.sheet = source.sheet
        self.problems = source.problems
        self.rows_kept = self.rows_set_aside = self._rejected = 0
        self.has_totals = False
        self.header: list[str] | None = None
        self._first_data_line = 0
        self._source, self._options = source, _checked(options)
        self._doubts = dict(source.doubts)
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
    def doubts(self) -> dict[str, Doubt]:
        """The open questions, by the option that answers each. Complete before any row is read."""
        text = self._source.text
        return ({"encoding": text.encoding_doubt} if text and text.encoding_doubt else {}) | self._doubts

    def questions(self) -> list[Problem]:
        """Its doubts, for a reader that reports them among its problems. They go before any row."""
        return [Problem.asking(doubt) for doubt in self.doubts.values()]

    def with_header(self) -> "Table":
        """The same table, with its first row taken for the column names."""
        return Table(self._source, replace(self._options, first_row="header"))

    def rows(self) -> Iterator[Row]:
        """From the top, at each call. Rows of a ragged file differ in length."""
        return cast(Iterator[Row], self._read(with_problems=False))

    def items(self) -> Iterator[Row | Problem]:
        """The rows, with a Problem in the place of each one that was rejected."""
        return self._read(with_problems=True)

    def _read(self, *, with_problems: bool) -> Iterator[Row | Problem]:
        """Adding up every table would slow them all, so one that needs its sums is read again."""
        try:
            yield from self._read_once(with_problems)
        except _NeedsSums:
            given = self.rows_kept + self._rejected * with_problems
            self._find_all_totals()
            yield from islice(self._read_once(with_problems), given, None)

    def _read_once(self, with_problems: bool) -> Iterator[Row | Problem]:
        self.rows_kept = self.rows_set_aside = self._rejected = 0
        most, usual, margin = limits.ROWS.value, self._usual_width, self._margin
        for item in self._data_rows():
            if type(item) is Row:
                if not self.rows_kept:
                    for remark in self._remarks:
                        self.problems.add(*remark)
                self.rows_kept += 1
                if self.rows_kept > most:
                    raise limits.ROWS.refusal()
                yield item if len(item.cells) == usual and not margin else self._fit(item)
            else:
                self.rows_set_aside += 1
                self._rejected += 1
                if with_problems:
                    yield item

    def _data_rows(self) -> Iterator[Row | Problem]:
        """Without titles, header, totals and notes. Rows that would be no data at the end are held back."""
        first, surveyed = self._first_data_line, self._last_surveyed_line
        total_lines, header_row, initials = self._total_lines, self._header_row, totals.INITIALS
        keeps_all = self._options.totals == "keep"
        held: list[Row] = []
        last_line = last_total = 0
        for item in self._filled_rows():
            if type(item) is Row:
                line, cells = item
                if line < first:
                    self._set_aside_top(item)
                    continue
                if keeps_all:
                    pass
                elif line in total_lines or cells == header_row:
                    is_total = line in total_lines
                    self._set_aside(
                        item, _(_TOTALS) if is_total else _("Set aside as a repeated header: %(text)s")
                    )
                    self.has_totals, last_total = True, line if is_total else 0
                    continue
                elif line > surveyed and (
                    total_lines or (cells[0][:1] in initials and totals.is_labelled(cells))
                ):
                    if total_lines or held or not self._looks_like_totals(item):
                        raise _NeedsSums
                    held = [item]
                    continue
                elif (held or last_total or 0 < last_line < line - 1) and self._may_be_note(item, len(held)):
                    held.append(item)
                    continue
                last_line, last_total = line, 0
            if held:
                if totals.is_labelled(held[0].cells):
                    raise _NeedsSums
                yield from held
                held = []
            yield item
        ends_in_totals = bool(held) and totals.is_labelled(held[0].cells)
        unsure = (
            [] if ends_in_totals or (held and 0 < last_total < held[0].line) else self._unsure_notes(held)
        )
        for row in unsure:
            self.problems.add(row.line, _(_KEPT) % {"text": _shown(row)})
            yield row
        for row in held[len(unsure) :]:
            self.has_totals = True
            is_total = totals.is_labelled(row.cells)
            self._set_aside(row, _(_TOTALS) if is_total else _("Set aside as a note: %(text)s"))

    def _looks_like_totals(self, row: Row) -> bool:
        """Of a row with such a label: whether, as the last one, it needs no sums."""
        return not totals.is_bare(row.cells) or self._data_sample.leaves_gap(row.cells[self._margin :])

    def _unsure_notes(self, last_rows: list[Row]) -> list[Row]:
        """Of the phrases below the table, those that may be rows with one cell filled."""
        if self._options.totals == "skip":
            return []
        return list(takewhile(lambda row: not self._data_sample.is_note(row.cells[self._margin]), last_rows))

    def _may_be_note(self, row: Row, count: int) -> bool:
        """A phrase alone on its line, such as "Source: the census"."""
        first, *others = row.cells[self._margin :] or [""]
        is_alone = self._usual_width > 2 and " " in first.strip() and not "".join(others).strip()
        return is_alone and self._source.may_have_titles and count < _MOST_NOTES

    def _survey(self, start_line: int) -> None:
        """Settles from the first rows where the table starts, how wide it is and what heads it."""
        source, sample = self._source, self._sample(start_line)
        may_guess = source.may_have_titles and not start_line
        is_whole = len(sample) < _SAMPLE_ROWS and sum(map(_length, sample)) <= _SAMPLE_CHARACTERS
        titles = layout.title_count(sample, is_grid=source.is_grid) if may_guess else 0
        self.titles = [cell for row in sample[:titles] for cell in row.cells if cell.strip()]
        self.has_titles, sample = titles > 0, sample[titles:]
        self._margin = layout.empty_margin(sample) if source.is_grid and source.may_have_titles else 0
        self.width = max(len(row.cells) for row in sample) - self._margin
        self._usual_width = self.width if source.is_grid else layout.usual_width(sample)
        self._start_line = sample[0].line
        self._find_header(sample)
        self._has_last_separator = self._ends_with_separator(sample)
        if self.header and self._has_last_separator:
            self.header, self.width, self._usual_width = (
                self.header[:-1],
                self.width - 1,
                self._usual_width - 1,
            )
        self._find_totals(sample, is_whole)
        self._last_surveyed_line = inf if is_whole else sample[-1].line
        self._remarks = [(1, remark) for remark in source.remarks]
        if may_guess and not self._has_last_separator:
            self._remarks += layout.remarks(sample, has_names=self._first_data_line > self._start_line)

    def _ends_with_separator(self, sample: list[Row]) -> bool:
        """Only a header shows that an empty last column is none."""
        is_named = not self._source.is_grid and (self.header or [])[-1:] == [""]
        return is_named and all(len(row.cells) == self.width and not row.cells[-1] for row in sample)

    def _sample(self, start_line: int) -> list[Row]:
        sample: list[Row] = []
        length = 0
        for item in self._filled_rows():
            if isinstance(item, Row) and item.line >= start_line:
                sample.append(item)
                length += _length(item)
            if len(sample) == _SAMPLE_ROWS or length > _SAMPLE_CHARACTERS:
                break
        self.rows_set_aside = 0
        if not sample:
            raise UnreadableFile(self._why_empty(start_line))
        return sample

    def _find_header(self, sample: list[Row]) -> None:
        self.header = self._source.keys
        self._first_data_line, self._header_row = self._start_line, None
        if self.header is not None:
            return
        rows = [row.padded(self._usual_width + self._margin)[self._margin :] for row in sample]
        chosen = self._options.first_row
        if not chosen and (joined := joined_header(rows)):
            self.header, self._first_data_line = joined, sample[1].line + 1
            return
        found = FirstRow.HEADER if self._source.marks_header else judge_first_row(rows)
        if chosen == "header" or (not chosen and found is FirstRow.HEADER):
            self.header = rows[0]
            self._header_row = sample[0].cells if len(rows[0]) > 1 else None
        if self.header is not None or chosen == "skip":
            self._first_data_line += 1
        if not chosen and found is FirstRow.UNCLEAR:
            message = _("Is the first row data, or the names of the columns? It reads %(text)s.")
            choices = tuple((each, _(FIRST_ROWS[each])) for each in ("data", "header"))
            self._doubts["first_row"] = Doubt("first_row", message % {"text": _shown(sample[0])}, choices)

    def _find_totals(self, sample: list[Row], is_whole: bool) -> None:
        rows = list(self._summed(sample))
        self._data_sample = totals.Sample([row.cells for row in rows])
        self._total_lines, unsure = totals.find_totals(rows, self._data_sample, is_whole=is_whole)
        if self._options.totals == "skip":
            self._total_lines.update(row.line for row in unsure)
        if is_whole and rows and rows[-1].line not in self._total_lines:
            below = [row for row in sample if row.line > rows[-1].line and row.cells != self._header_row]
            after_gap = (low for high, low in pairwise([rows[-1], *below]) if low.line > high.line + 1)
            if first := next(after_gap, None):
                unsure += self._unsure_notes(below[below.index(first) :])
        if unsure and not self._options.totals:
            message = _(
                "Is line %(line)s a row of data, or does it hold totals or a note? It reads %(text)s."
            )
            shown = {"line": unsure[0].line, "text": _shown(unsure[0])}
            choices = tuple((each, _(TOTALS[each])) for each in ("keep", "skip"))
            self._doubts["totals"] = Doubt("totals", message % shown, choices)

    def _find_all_totals(self) -> None:
        """Rows have been given out by now, so it is too late to ask: in doubt a row is kept."""
        rows = self._summed(item for item in self._filled_rows() if type(item) is Row)
        sure, unsure = totals.find_totals(rows, self._data_sample, is_whole=True)
        surveyed, self._last_surveyed_line = self._last_surveyed_line, inf
        self._total_lines.update(line for line in sure if line > surveyed)
        for row in (row for row in unsure if row.line > surveyed):
            if self._options.totals == "skip":
                self._total_lines.add(row.line)
            else:
                self._remarks.append((row.line, _(_KEPT) % {"text": _shown(row)}))

    def _summed(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Those that may be totals or count towards them, without the margin."""
        first, margin = self._first_data_line, self._margin
        for row in rows:
            if row.line >= first and row.cells != self._header_row and not self._may_be_note(row, 0):
                yield Row(row.line, row.cells[margin:] or [""]) if margin else row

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
            if type(item) is Row:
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
        asked = self._start_is_chosen or row.line >= self._start_line
        message = _("Set aside as asked: %(text)s") if asked else _("Set aside as a title: %(text)s")
        self._set_aside(row, message)

    def _set_aside(self, row: Row, message: str) -> None:
        self.rows_set_aside += 1
        self.problems.add(row.line, message % {"text": _shown(row)})

    def _fit(self, row: Row) -> Row:
        usual, margin = self._usual_width, self._margin
        if self._has_last_separator and row.cells[usual:] == [""]:
            return Row(row.line, row.cells[:usual])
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


def _length(row: Row) -> int:
    return sum(map(len, row.cells))


def _shown(row: Row) -> str:
    words = " ".join(" ".join(row.cells).split())
    return repr(words if len(words) <= 80 else words[:80] + "…")


def _checked(options: TableOptions) -> TableOptions:
    if options.totals and options.totals not in TOTALS:
        raise UnreadableFile(
            _("For totals, choose skip or keep, not %(given)s.") % {"given": repr(options.totals)}
        )
    if options.first_row and options.first_row not in FIRST_ROWS:
        raise UnreadableFile(
            _("The first row is data, header or skip, not %(given)s.") % {"given": repr(options.first_row)}
        )
    if options.start_line and not (options.start_line.isdecimal() and len(options.start_line) < 12):
        raise UnreadableFile(
            _("The start line is a number, not %(given)s.") % {"given": repr(options.start_line)}
        )
    return options
