"""Ads in one column of a table. The other columns are the user's fields."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

from labelwright.files.ads.source import TEXT_NAMES, AdSource
from labelwright.files.ads.types import Ad, Options
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.tables import TableOptions, read_table
from labelwright.translation import gettext as _

_SAMPLE = 200


class TableColumn(AdSource):
    format = "table"

    def __init__(self, stream: BinaryIO, name: str, options: Options) -> None:
        super().__init__(options)
        by_name = bool(options.column) and not options.column.isdecimal()
        first_row = options.first_row or ("header" if by_name else "data")
        chosen = TableOptions(
            options.encoding, options.separator, options.sheet, first_row, options.start_line
        )
        self.table = read_table(stream, name, chosen)
        self.problems, self.encoding = self.table.problems, self.table.encoding
        self._sample = list(islice(self.table.rows(), _SAMPLE))
        self.columns = _distinct_names(self.table.header or [], self.table.width)
        self.column = self._chosen_column() if options.column else self._guessed_column()
        self._note_doubts()

    @property
    def is_ragged(self) -> bool:
        """True of plain text whose commas were mistaken for separators."""
        widths = Counter(len(row.cells) for row in self._sample)
        return bool(widths) and max(widths.values()) < 0.7 * len(self._sample)

    def _chosen_column(self) -> str:
        wanted = self.options.column.strip().casefold()
        numbered = {str(number): name for number, name in enumerate(self.columns, 1)}
        known = numbered | {name.casefold(): name for name in self.columns}
        if wanted not in known:
            message = _("There is no column “%(name)s”. The columns are %(names)s.")
            raise UnreadableFile(message % {"name": self.options.column, "names": ", ".join(self.columns)})
        return known[wanted]

    def _guessed_column(self) -> str:
        if not self.columns:
            raise UnreadableFile(_("The table has no rows."))
        rows = [row.padded(len(self.columns)) for row in self._sample]
        return self._guess_column({name: [row[i] for row in rows] for i, name in enumerate(self.columns)})

    def _note_doubts(self) -> None:
        self.doubts |= self.table.doubts
        if self.options.first_row or self.table.header is not None or not self._sample:
            return
        if self.table.looks_like_header or any(
            c.strip().casefold() in TEXT_NAMES for c in self._sample[0].cells
        ):
            self.doubts["first_row"] = _("The first row looks like column names, but was read as an ad.")

    def _read(self) -> Iterator[Ad | Problem]:
        names = self.columns
        for row in self.table.items():
            if isinstance(row, Problem):
                yield row
                continue
            if len(row.cells) > len(names):
                names = _distinct_names(names, len(row.cells))
            fields = dict(zip(names, row.padded(len(names)), strict=True))
            text = fields.pop(self.column)
            id_column = next((name for name in fields if name.casefold() == "id"), "")
            yield Ad(text, id=fields.pop(id_column, "") or None, fields=fields, line=row.line)
        self.encoding = self.table.encoding
        self._note_doubts()


def _distinct_names(header: list[str], width: int) -> list[str]:
    names: dict[str, None] = {}
    for number, given in enumerate([*header, *[""] * (width - len(header))], 1):
        name = given.strip() or f"column {number}"
        while name in names:
            name += f" {number}"
        names[name] = None
    return list(names)
