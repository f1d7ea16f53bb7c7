"""What the user may choose about a table, and what each format must provide."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from labelwright.files import limits
from labelwright.files.errors import Doubt, Problem, Problems, UnreadableFile
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop

SEPARATORS = {
    "comma": gettext_noop("Comma"),
    "semicolon": gettext_noop("Semicolon"),
    "tab": gettext_noop("Tab"),
    "pipe": gettext_noop("Vertical bar"),
    "spaces": gettext_noop("Two or more spaces"),
    "space": gettext_noop("One space"),
    "none": gettext_noop("None (one column)"),
}
FIRST_ROWS = {
    "data": gettext_noop("Data"),
    "header": gettext_noop("Column names"),
    "skip": gettext_noop("Leave it out"),
}
TOTALS = {"skip": gettext_noop("Set aside"), "keep": gettext_noop("Keep as data")}


@dataclass(frozen=True)
class TableOptions:
    """An empty string asks for a guess."""

    encoding: str = ""
    separator: str = ""
    sheet: str = ""
    first_row: str = ""
    start_line: str = ""
    totals: str = ""
    """Also covers notes below the table, and the header where it is repeated."""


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
        self.shown_sheets: list[str] = []
        self.keys: list[str] | None = None
        self.doubts: dict[str, Doubt] = {}
        self.note_sheets: list[str] = []
        # About the whole file, for each reading to list.
        self.remarks: list[str] = []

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
        raise UnreadableFile(
            _("There is no sheet %(name)s. There are: %(sheets)s.")
            % {"name": repr(wanted), "sheets": self._listed_sheets()}
        )

    def tell_of_sheets(self, rivals: list[int]) -> None:
        """Asks if other sheets hold tables as well, and else only says which was read."""
        if rivals:
            names = [self.sheet, *(self.sheets[index] for index in rivals)]
            message = _("The file holds several sheets or tables. Which one is to be read?")
            self.doubts["sheet"] = Doubt("sheet", message, tuple((name, name) for name in names))
        else:
            message = _("Only the sheet or table %(name)s was read, out of %(sheets)s.")
            self.remarks.append(message % {"name": repr(self.sheet), "sheets": self._listed_sheets()})

    def _listed_sheets(self) -> str:
        return ", ".join(map(repr, self.sheets[:20])) + (", …" if len(self.sheets) > 20 else "")


def check_cells(line: int, cells: list[str]) -> None:
    if max(map(len, cells), default=0) > limits.CELL_LENGTH.value:
        raise limits.CELL_LENGTH.refusal(limits.cell_named(line))
