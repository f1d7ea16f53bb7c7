"""Reads a user's own names for columns."""

import math
from collections.abc import Iterable
from typing import BinaryIO

from labeling.engine.sources import CREATE_TABLE, HEADER_ROW
from labelwright.files import limits, schemas
from labelwright.files.content import is_named
from labelwright.files.errors import UnreadableFile
from labelwright.files.tables import TableOptions, is_workbook, read_table
from labelwright.files.text import TextFile
from labelwright.learning.names.name import Candidate
from labelwright.translation import gettext as _

_TABLE_ENDINGS = (".csv", ".tsv", ".json", ".jsonl", ".html", ".htm")
_MOST_TABLES = 50


def read_labels(stream: BinaryIO, name: str) -> list[Candidate]:
    """From a CREATE TABLE, a table's header row, or a label a line with perhaps a tab and its weight."""
    if not is_workbook(stream):
        file = TextFile(stream)
        if schemas.holds_sql(file, name):
            return _from_sql(file.read(limits.LINE_LENGTH))
        if not is_named(name, *_TABLE_ENDINGS):
            return _from_lines(enumerate(file.lines(), 1))
        table = read_table(stream, name, TableOptions(first_row="data"))
        if table.format == "csv" and table.width == 1:
            return _from_lines((row.line, ",".join(row.cells)) for row in table.rows())
    target = schemas.read_target(stream, name, most_rows=1)
    return [Candidate(column.name, origin=HEADER_ROW) for column in target.columns]


def _from_sql(sql: str) -> list[Candidate]:
    """The columns of all its tables: any of them may be the one that is being named."""
    try:
        targets = [schemas.parse_create_table(sql)]
    except schemas.SeveralTables as several:
        if len(several.names) > _MOST_TABLES:
            raise UnreadableFile(
                _("It makes more than %d tables. Give only those that you need.") % _MOST_TABLES
            ) from several
        targets = [schemas.parse_create_table(sql, name) for name in several.names]
    names = dict.fromkeys(column.name for target in targets for column in target.columns)
    return [Candidate(name, origin=CREATE_TABLE) for name in names]


def _from_lines(lines: Iterable[tuple[int, str]]) -> list[Candidate]:
    found, most = {}, limits.LABELS.value
    for number, line in lines:
        label, _tab, weight = line.strip().partition("\t")
        if len(label) > schemas.LONGEST_NAME:
            message = _("Line %(line)s is too long for a label. Put one label on each line.")
            raise UnreadableFile(message % {"line": number})
        if label := label.strip():
            found[label] = Candidate(label, _weight(weight or "1", number))
        if len(found) > most:
            raise limits.LABELS.refusal(_("The list"))
    if not found:
        raise UnreadableFile(_("It lists no labels."))
    return list(found.values())


def _weight(written: str, line: int) -> float:
    try:
        weight = float(written.replace(",", "."))
    except ValueError:
        weight = 0
    if not 0 < weight < math.inf:
        message = _("On line %(line)s, what follows the tab must be a weight above 0, such as 2.")
        raise UnreadableFile(message % {"line": line})
    return weight
