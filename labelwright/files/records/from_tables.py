"""Records from a table: a row each. Each sheet of a workbook is a site."""

from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

from labelwright.files import limits
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.records.types import Element, Record
from labelwright.files.tables import Table, TableOptions, check_row_count, read_table
from labelwright.translation import gettext as _


def table_records(
    stream: BinaryIO, name: str, options: TableOptions, source: str
) -> Iterator[Record | Problem]:
    check_row_count(stream, name, options)
    first = read_table(stream, name, options)
    if options.sheet or len(first.shown_sheets) < 2:
        yield from first.questions()
        yield from _sheet_records(first, source)
        return
    # Each is opened twice: the questions go first, and an open sheet may hold the whole workbook.
    for sheet in first.shown_sheets:
        if isinstance(table := _open_sheet(stream, name, replace(options, sheet=sheet), first), Table):
            yield from (_on_sheet(question, sheet) for question in table.questions())
    for sheet in first.shown_sheets:
        if isinstance(table := _open_sheet(stream, name, replace(options, sheet=sheet), first), Problem):
            yield table
            continue
        for item in _sheet_records(table, f"{source} {sheet}".strip()):
            yield _on_sheet(item, sheet) if isinstance(item, Problem) else item


def _open_sheet(stream: BinaryIO, name: str, options: TableOptions, first: Table) -> Table | Problem:
    sheet = options.sheet
    if sheet in first.note_sheets:
        return Problem(1, _("The sheet “%(sheet)s” holds no table, and was passed over.") % {"sheet": sheet})
    try:
        return read_table(stream, name, options)
    except limits.OverLimit:
        raise
    except UnreadableFile as error:
        message = _("The sheet “%(sheet)s” was passed over. %(error)s")
        return Problem(1, message % {"sheet": sheet, "error": error})


def _on_sheet(problem: Problem, sheet: str) -> Problem:
    message = f"{sheet}: {problem.message}"
    return replace(problem, message=message, doubt=problem.doubt and replace(problem.doubt, message=message))


def _sheet_records(table: Table, site: str) -> Iterator[Record | Problem]:
    keys = [cell.strip() for cell in table.header or []]
    columns = _keys(keys, len(keys))
    for row in table.items():
        if isinstance(row, Problem):
            yield row
            continue
        if len(row.cells) > len(columns):
            columns = _keys(keys, len(row.cells))
        pairs = zip(row.cells, columns, strict=False)
        elements = tuple(Element(cell, key=key) for cell, key in pairs if cell.strip())
        yield Record(site, elements, row.line, in_table=True, columns=columns)
    yield from table.problems.warnings()


def _keys(header: list[str], width: int) -> tuple[str, ...]:
    return tuple((index < len(header) and header[index]) or f"column {index + 1}" for index in range(width))
