"""What the user may choose about a table, and what each format must provide."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from labelwright.files import limits
from labelwright.files.errors import Problem, Problems, UnreadableFile
from labelwright.files.text import TextFile

SEPARATORS = {
    "comma": "Comma",
    "semicolon": "Semicolon",
    "tab": "Tab",
    "pipe": "Vertical bar",
    "spaces": "Two or more spaces",
    "space": "One space",
    "none": "None (one column)",
}
FIRST_ROWS = {"data": "Data", "header": "Column names", "skip": "Leave it out"}


@dataclass(frozen=True)
class TableOptions:
    """An empty string asks for a guess."""

    encoding: str = ""
    separator: str = ""
    sheet: str = ""
    first_row: str = "data"
    start_line: str = ""


class Row(NamedTuple):
    line: int
    cells: list[str]

    def padded(self, width: int) -> list[str]:
        return self.cells + [""] * (width - len(self.cells))


class Source(ABC):
    """Every row of a file, titles and empty rows included."""

    format: str
    separator = ""
    sheet = ""
    # In a grid, cells have their places, so a short row is no fault.
    is_grid = False
    may_have_titles = True
    marks_header = False

    def __init__(self, text: TextFile | None = None) -> None:
        self.text = text
        self.problems = text.problems if text else Problems()
        self.sheets: list[str] = []
        self.keys: list[str] | None = None
        self.doubts: dict[str, str] = {}

    @abstractmethod
    def rows(self) -> Iterator[Row | Problem]:
        """From the top, at each call. A rejecting Problem stands in the place of its row."""

    def sheet_named(self, wanted: str) -> int:
        """By name, or else by number from 1."""
        if wanted in self.sheets:
            return self.sheets.index(wanted)
        for names in (self.sheets, [str(number) for number in range(1, len(self.sheets) + 1)]):
            for index, name in enumerate(names):
                if name.strip().casefold() == wanted.strip().casefold():
                    return index
        raise UnreadableFile(f"There is no sheet {wanted!r}. There are: {self._listed_sheets()}.")

    def doubt_sheet(self) -> None:
        self.doubts["sheet"] = f"Only {self.sheet!r} was read, out of {self._listed_sheets()}."

    def _listed_sheets(self) -> str:
        return ", ".join(map(repr, self.sheets[:20])) + (", …" if len(self.sheets) > 20 else "")


def check_cells(line: int, cells: list[str]) -> None:
    limits.CELL_LENGTH.check(max(map(len, cells), default=0), f"A cell on line {line:,}")
