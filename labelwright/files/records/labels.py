"""Checks a labelled record against the target's columns."""

from collections.abc import Collection

from labelwright.files.errors import Problem
from labelwright.files.records.types import Record


def check_labels(record: Record, column_names: Collection[str]) -> Record | Problem:
    """The record with its labels spelled as the columns are, or a Problem that names the stray label."""
    if all(element.label is None or element.label in column_names for element in record.elements):
        return record
    spelling = {name.casefold(): name for name in column_names}
    elements = []
    for element in record.elements:
        label = (element.label or "").strip()
        if label and label.casefold() not in spelling:
            message = f"The label “{label}” is no column of the target, which has {', '.join(column_names)}."
            return Problem(record.line, message, rejected=True)
        elements.append(element._replace(label=spelling.get(label.casefold())))
    return record._replace(elements=tuple(elements))
