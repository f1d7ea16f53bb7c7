"""What spreadsheets and HTML tables share: choosing a sheet, merged cells, and a bound on size."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from labelwright.files import limits
from labelwright.files.errors import UnreadableFile
from labelwright.files.tables.source import Row, Source, check_cells
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop

PROTECTED = gettext_noop("The workbook is protected by a password. Save it without one.")
_SHEETS_TRIED = 20


class Merge(NamedTuple):
    """Cells merged downwards from (line, column)."""

    column: int
    last_line: int


class Workbook(Source):
    """A value merged down belongs to each row that it spans; one merged across stays in its first column."""

    is_grid = True

    def __init__(self) -> None:
        super().__init__()
        self.merges: dict[int, list[Merge]] = {}
        self._index = 0

    @abstractmethod
    def sheet_rows(self, index: int) -> Iterator[Row]:
        """Empty rows may be left out. `merges` holds a row's merges by the time that the row comes."""

    def choose_sheet(self, wanted: str, hidden: Iterable[int] = ()) -> None:
        if not self.sheets:
            raise UnreadableFile(
                _("The file has no sheets. If it is a text document, copy its table and paste it.")
            )
        shown = sorted(set(range(len(self.sheets))).difference(hidden)) or [0]
        self.shown_sheets = [self.sheets[index] for index in shown]
        sizes = (
            {} if wanted or len(shown) == 1 else {each: self._size(each) for each in shown[:_SHEETS_TRIED]}
        )
        self._index = (
            self.sheet_named(wanted) if wanted else max(sizes or shown, key=lambda i: sizes.get(i, 0))
        )
        self.sheet = self.sheets[self._index]
        least = min(max(sizes.values(), default=0), 2) or 1
        self.note_sheets = [self.sheets[index] for index, size in sizes.items() if 0 < size < least]
        rivals = [index for index in shown if index != self._index and sizes.get(index, least) >= least]
        if not wanted and (rivals or self.note_sheets):
            self.tell_of_sheets(rivals)

    def rows(self) -> Iterator[Row]:
        self.merges = {}
        room, longest = limits.UNPACKED_SIZE.value, limits.CELL_LENGTH.value
        carried: dict[int, tuple[int, str]] = {}
        previous = 0
        for row in self.sheet_rows(self._index):
            line, cells = row
            for missing in range(previous + 1, line):
                yield Row(missing, [])
            previous = line
            if carried or line in self.merges:
                carried = self._fill_merged(row, carried)
            while cells and not cells[-1]:
                cells.pop()
            # A small file can repeat one long value in every cell.
            length = len("".join(cells))
            room -= length + len(cells)
            if room < 0:
                raise limits.UNPACKED_SIZE.refusal()
            if length > longest:
                check_cells(line, cells)
            yield row

    def _fill_merged(self, row: Row, carried: dict[int, tuple[int, str]]) -> dict[int, tuple[int, str]]:
        line, cells = row
        carried = {column: held for column, held in carried.items() if held[0] >= line}
        if any(cells):
            for column, (_last_line, value) in carried.items():
                if column >= len(cells) or not cells[column]:
                    place(cells, column, value)
        for column, last_line in self.merges.pop(line, []):
            if column < len(cells):
                carried[column] = (last_line, cells[column])
        return carried

    def _size(self, index: int) -> int:
        """0 for an empty sheet, 1 for a few notes, 2 for one column or row, 3 for a table."""
        try:
            filled = [sum(map(bool, row.cells)) for row in islice(self.sheet_rows(index), 30)]
        except limits.OverLimit:
            return 3  # Refused if it is the one that is read.
        if sum(count > 1 for count in filled) > 1:
            return 3
        return 2 if sum(filled) > 5 or max(filled, default=0) > 1 else int(any(filled))


def place(cells: list[str], column: int, value: str) -> None:
    if column >= len(cells):
        cells += [""] * (column + 1 - len(cells))
    cells[column] = value
