"""The rows that a file took from another project's table."""

from collections.abc import Iterator, Sequence

from labelwright.imports import copies
from labelwright.imports.models import File
from labelwright.relations import catalogue
from labelwright.relations.copies import texts_of


def read(file: File) -> tuple[list[str], Iterator[tuple[int, Sequence[str]]]]:
    """The columns' names, and each row's number and cells."""
    if "relation" not in file.options:
        return copies.read(file)
    # An import that release 0.1.0 queued has only the table's address.
    relation = catalogue.resolve(file.created_by, file.options["relation"])
    names, rows = texts_of(relation, model_rows=not file.options.get("approved_only"))
    return names, enumerate(rows, 1)


def units(file: File) -> dict[str, str]:
    """By the names of its columns. Any other kind of file has none."""
    return copies.read_units(file) if file.is_copy and "relation" not in file.options else {}
