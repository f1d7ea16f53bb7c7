"""Reading and previewing a file as a table."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from labelwright.files.tables import Table, TableOptions, read_table
from labelwright.imports.forms import ReadingForm
from labelwright.imports.importer import Preview
from labelwright.imports.models import File
from labelwright.projects.uploads import open_upload

TEMPLATE = "imports/rows.html"
_ROWS_SHOWN = 8
_ROWS_CHECKED = 200
_COLUMNS_SHOWN = 40


def options(file: File) -> TableOptions:
    return file.options_as(TableOptions)


def read(file: File) -> Table:
    return read_table(open_upload(file.upload), file.upload.name, options(file))


def preview(file: File, form: type[ReadingForm] = ReadingForm) -> Preview:
    table = read(file)
    rows = list(islice(table.rows(), _ROWS_CHECKED))
    return Preview(
        form(table=table, options=options(file)),
        TEMPLATE,
        first_rows(table.header or [], rows),
        doubts=table.doubts,
        problems=list(table.problems),
        sheets=table.sheets,
        sheet=table.sheet,
    )


def first_rows(header: Sequence[str], rows: Iterable[tuple[int, Sequence[str]]]) -> dict[str, Any]:
    """What `TEMPLATE` shows, from pairs of line and cells."""
    first = list(islice(rows, _ROWS_SHOWN))
    width = max([len(header), *(len(cells) for _line, cells in first)])
    shown = range(min(width, _COLUMNS_SHOWN))
    return {
        "width": width,
        "header": [header[place] if place < len(header) else place + 1 for place in shown],
        "rows": [(line, [cells[at] if at < len(cells) else "" for at in shown]) for line, cells in first],
    }
