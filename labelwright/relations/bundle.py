"""All of a project's relations as files in one ZIP."""

from collections.abc import Sequence
from typing import BinaryIO, cast
from zipfile import ZIP_DEFLATED, ZipFile

from django.utils.text import slugify

from labelwright.files.writers import WRITERS
from labelwright.files.writers.columns import Column, distinct_names
from labelwright.relations.relation import Relation
from labelwright.relations.selected import SelectedRows


def write_zip(out: BinaryIO, relations: Sequence[Relation], file_format: str) -> None:
    """Approved rows only. A table whose columns are all ignored gets no file."""
    tables = [relation for relation in relations if relation.columns()]
    names = distinct_names(
        [Column(slugify(relation.name, allow_unicode=True)[:100] or "table") for relation in tables]
    )
    with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, relation in zip(names, tables, strict=True):
            with archive.open(f"{name}.{WRITERS[file_format].extension}", "w", force_zip64=True) as member:
                SelectedRows.of(relation).write(cast(BinaryIO, member), file_format)
