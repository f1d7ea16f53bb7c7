"""All of a project's relations as files in one ZIP."""

from collections.abc import Sequence
from typing import BinaryIO, cast
from zipfile import ZIP_DEFLATED, ZipFile

from django.utils.text import slugify

from labelwright.files.writers import WRITERS
from labelwright.files.writers.columns import Column, distinct_names
from labelwright.relations.relation import Relation
from labelwright.relations.selection import SelectedRows, Selection


def write_zip(out: BinaryIO, relations: Sequence[Relation], file_format: str) -> None:
    """Approved rows only. A table whose columns are all ignored gets no file."""
    tables = [selected for relation in relations if (selected := SelectedRows(relation, Selection())).columns]
    names = distinct_names(
        [Column(slugify(selected.relation.name, allow_unicode=True)[:100] or "table") for selected in tables]
    )
    with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, selected in zip(names, tables, strict=True):
            with archive.open(f"{name}.{WRITERS[file_format].extension}", "w", force_zip64=True) as member:
                selected.write(cast(BinaryIO, member), file_format)
