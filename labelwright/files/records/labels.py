"""Checks a labelled record against the target's columns."""

from collections.abc import Collection

from labelwright.files.errors import Problem
from labelwright.files.records.types import Record
from labelwright.translation import gettext as _


def check_labels(record: Record, column_names: Collection[str]) -> Record | Problem:
    """The record with its labels spelled as the columns are, or a Problem that names the stray label."""
    if all(element.label is None or element.label in column_names for element in record.elements):
        return record
    spelling = {name.casefold(): name for name in column_names}
    elements = []
    for element in record.elements:
        label = (element.label or "").strip()
        if label and label.casefold() not in spelling:
            message = _("The label “%(label)s” is no column of the target, which has %(column_names)s.") % {
                "label": label,
                "column_names": ", ".join(column_names),
            }
            return Problem(record.line, message, rejected=True)
        elements.append(element._replace(label=spelling.get(label.casefold())))
    return record._replace(elements=tuple(elements))
