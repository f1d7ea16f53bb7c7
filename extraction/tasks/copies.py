"""The rows that a file took from another project's table."""

from collections.abc import Iterator, Sequence

from labelwright.imports import copies
from labelwright.imports.models import File
from labelwright.relations import catalogue


def read(file: File) -> tuple[list[str], Iterator[tuple[int, Sequence[str]]]]:
    """The columns' names, and each row's number and cells."""
    if "relation" not in file.options:
        return copies.read(file)
    # An import that release 0.1.0 queued has only the table's address.
    relation = catalogue.resolve(file.created_by, file.options["relation"])
    relation = relation.narrowed(None) if file.options.get("approved_only") else relation
    names = [column.name for column in relation.own_columns()]
    return names, enumerate((row.texts()[: len(names)] for row in relation.rows()), 1)
