"""Ads in one column of a table. The other columns are the user's fields."""

import ast
import dataclasses
import json
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO

from labelwright.files.ads.json_shapes import DOCCANO_SPANS, read_span, take_apart
from labelwright.files.ads.objects import Item, ads_of
from labelwright.files.ads.prose import amount_said, is_text_name, may_be_heading
from labelwright.files.ads.source import AdSource, first_row_doubt
from labelwright.files.ads.types import Ad, Options
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.tables import Row, TableOptions, read_table
from labelwright.files.text import storable
from labelwright.translation import gettext as _

_SAMPLE = 200


class TableColumn(AdSource):
    format = "table"

    def __init__(self, stream: BinaryIO, name: str, options: Options) -> None:
        super().__init__(options)
        chosen = TableOptions(
            **{each.name: getattr(options, each.name) for each in dataclasses.fields(TableOptions)}
        )
        self.table = read_table(stream, name, chosen)
        self._sample = list(islice(self.table.rows(), _SAMPLE))
        if not options.first_row and self.table.header is None and self._starts_with_names():
            self.table = self.table.with_header()
            self._sample = list(islice(self.table.rows(), _SAMPLE))
        self.problems, self.encoding = self.table.problems, self.table.encoding
        self.columns = _distinct_names(self.table.header or [], self.table.width)
        if not self.columns:
            raise UnreadableFile(_("The table has no rows."))
        rows = [row.padded(len(self.columns)) for row in self._sample]
        cells = {name: [row[place] for row in rows] for place, name in enumerate(self.columns)}
        self._tag_columns = [name for name in cells if any(map(_holds_tags, cells[name]))]
        self._id_column = next((name for name in cells if name.casefold() == "id"), "")
        texts = {name: cells[name] for name in cells if name not in self._tag_columns} or cells
        self.column = self._chosen_column() if options.column else self._guess_column(texts)
        self.doubts |= self.table.doubts
        if not options.first_row and self.table.header is None and rows:
            first, *others = cells[self.column]
            if may_be_heading(first, others) and not any(map(str.isdigit, "".join(rows[0]))):
                self.doubts.setdefault("first_row", first_row_doubt(first))

    def _starts_with_names(self) -> bool:
        """A column that is chosen by name has one. So has one that is called `text` or the like."""
        wanted = self.options.column
        if wanted and not wanted.removeprefix("column ").isdecimal():
            return True
        if not self._sample:
            return False
        first, *others = (row.cells for row in self._sample)
        if any(map(str.isdigit, "".join(first))):
            return False
        for place, cell in enumerate(first):
            below = [row[place] for row in others if place < len(row)]
            # Two words, as in "Wide body", may be a value, unless longer texts stand below them.
            is_name = len(cell.split()) == 1 or amount_said(below) > 4 * len(below)
            if is_text_name(cell) and is_name and cell not in below:
                return True
        return False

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

    def _read(self) -> Iterator[Ad | Problem]:
        rows = self.table.items()
        if self._tag_columns or "annotation_id" in self.columns:
            items = (row if isinstance(row, Problem) else self._item(row) for row in rows)
            yield from ads_of(self, items, list(map(self._item, self._sample)))
        else:
            yield from self._untagged(rows)
        self.encoding = self.table.encoding

    def _fields(self, row: Row) -> dict[str, Any]:
        names = self.columns
        if len(row.cells) > len(names):
            names = _distinct_names(names, len(row.cells))
        return dict(zip(names, row.padded(len(names)), strict=True))

    def _untagged(self, rows: Iterator[Row | Problem]) -> Iterator[Ad | Problem]:
        """The usual case, in one loop for speed."""
        names, column, id_column = self.columns, self.column, self._id_column
        for row in rows:
            if isinstance(row, Problem):
                yield row
                continue
            line, cells = row
            fields = dict(zip(names, cells)) if len(cells) == len(names) else self._fields(row)  # noqa: B905
            yield Ad(
                fields.pop(column), (), False, False, "", fields.pop(id_column, "") or None, fields, line
            )

    def _item(self, row: Row) -> Item:
        fields = self._fields(row)
        if self._id_column != self.column and (own_id := fields.pop(self._id_column, "")):
            fields["id"] = own_id
        # Label Studio's first tags may come after the sample.
        tag_columns = [name for name in fields if name in self._tag_columns or _holds_tags(fields[name])]
        tags = [span for name in tag_columns if name != self.column for span in _tags(fields.pop(name))]
        key = next((key for key in reversed(DOCCANO_SPANS) if key not in fields), "spans")
        return Item(row.line, take_apart(fields | {key: tags}))


def _tags(cell: str) -> list[Any]:
    """A list as Label Studio writes it into a cell, in JSON, or as a data frame does, in Python."""
    if not cell.strip():
        return []
    for parse in json.loads, ast.literal_eval:
        try:
            tags = json.loads(storable(json.dumps(parse(cell), ensure_ascii=False)).replace("\\u0000", ""))
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            continue
        return tags if isinstance(tags, list) else [tags]
    return [[cell]]


def _holds_tags(cell: str) -> bool:
    """A span names its attribute in words, unlike a list of numbers."""
    spans = read_span(_tags(cell)[0]) if cell.startswith(("[{", "[[", "[(")) else None
    return spans is not None and not spans[0].attribute.isdecimal()


def _distinct_names(header: list[str], width: int) -> list[str]:
    names: dict[str, None] = {}
    for number, given in enumerate([*header, *[""] * (width - len(header))], 1):
        name = given.strip() or f"column {number}"
        while name in names:
            name += f" {number}"
        names[name] = None
    return list(names)
