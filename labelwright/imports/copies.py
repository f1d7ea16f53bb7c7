"""Another project's table as an upload: a line of JSON with its columns' names, then one for each row."""

import json
from collections.abc import Iterator
from typing import IO

from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.imports.models import File
from labelwright.projects.uploads import open_upload
from labelwright.relations.copies import texts_of, units_of
from labelwright.relations.relation import Relation
from labelwright.values.flags import FlaggedText
from labelwright.values.types import NumberText


def write(relation: Relation, out: IO[bytes], *, model_rows: bool) -> None:
    names, rows = texts_of(relation, model_rows=model_rows)
    units = units_of(relation)
    out.write(json.dumps([[name, units[name]] if name in units else name for name in names]).encode())
    count = 0
    for count, texts in enumerate(rows, 1):  # noqa: B007
        out.write(b"\n" + json.dumps([*map(_as_json, texts)]).encode())
    if not count:
        raise LabelwrightError(_("It has no approved rows. Approve some, or take the model’s too."))


def read(file: File) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The columns' names, and each row's number and cells."""
    lines = map(json.loads, open_upload(file.upload))
    names = [head if isinstance(head, str) else head[0] for head in next(lines)]
    return names, enumerate(([*map(_from_json, cells)] for cells in lines), 1)


def read_units(file: File) -> dict[str, str]:
    """By the names of the columns that have one."""
    heads = json.loads(next(iter(open_upload(file.upload))))
    return dict(head for head in heads if isinstance(head, list))


def _as_json(text: str) -> str | list[str]:
    """A number is marked, so that 2.137 stays what it is however the other project writes numbers."""
    if isinstance(text, FlaggedText):
        return [text, text.note]
    return [text] if isinstance(text, NumberText) else text


def _from_json(cell: str | list[str]) -> str:
    if isinstance(cell, str):
        return cell
    return NumberText(cell[0]) if len(cell) == 1 else FlaggedText.of(*cell)
