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
        yield from _sheet_records(first, options, source)
        return
    for sheet in first.shown_sheets:
        chosen = replace(options, sheet=sheet)
        try:
            table = read_table(stream, name, chosen)
        except limits.OverLimit:
            raise
        except UnreadableFile as error:
            message = _("The sheet “%(sheet)s” was passed over. %(error)s")
            yield Problem(1, message % {"sheet": sheet, "error": error})
            continue
        for item in _sheet_records(table, chosen, f"{source} {sheet}".strip()):
            yield replace(item, message=f"{sheet}: {item.message}") if isinstance(item, Problem) else item


def _sheet_records(table: Table, options: TableOptions, site: str) -> Iterator[Record | Problem]:
    if not options.first_row and table.looks_like_header:
        table = table.with_header()
    elif not options.first_row and table.header is None:
        message = _("The first row does not look like field names, so it was read as a record.")
        yield Problem(1, message, option="first_row")
    keys = [cell.strip() for cell in table.header or []]
    for row in table.items():
        yield (
            row
            if isinstance(row, Problem)
            else Record(site, _elements(row.cells, keys), row.line, in_table=True)
        )
    yield from table.warnings()


def _elements(cells: list[str], keys: list[str]) -> tuple[Element, ...]:
    return tuple(
        Element(cell, key=(index < len(keys) and keys[index]) or f"column {index + 1}")
        for index, cell in enumerate(cells)
        if cell.strip()
    )
