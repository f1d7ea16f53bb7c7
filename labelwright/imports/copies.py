"""Another project's table as an upload: a line of JSON with its columns' names, then one for each row."""

import json
from collections.abc import Iterator
from typing import IO

from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.imports.models import File
from labelwright.projects.uploads import open_upload
from labelwright.relations.copies import texts_of
from labelwright.relations.relation import Relation
from labelwright.values.types import NumberText


def write(relation: Relation, out: IO[bytes], *, model_rows: bool) -> None:
    names, rows = texts_of(relation, model_rows=model_rows)
    out.write(json.dumps(names).encode())
    count = 0
    for count, texts in enumerate(rows, 1):  # noqa: B007
        # A list marks a number, so that 2.137 stays what it is however the other project writes numbers.
        cells = [[text] if isinstance(text, NumberText) else text for text in texts]
        out.write(b"\n" + json.dumps(cells).encode())
    if not count:
        raise LabelwrightError(_("It has no approved rows. Approve some, or take the model’s too."))


def read(file: File) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The columns' names, and each row's number and cells."""
    lines = map(json.loads, open_upload(file.upload))
    names = next(lines)
    rows = ([NumberText(cell[0]) if isinstance(cell, list) else cell for cell in cells] for cells in lines)
    return names, enumerate(rows, 1)
