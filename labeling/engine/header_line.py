"""Reads a header line that a person has pasted."""

import csv

from labelwright.errors import LabelwrightError
from labelwright.translation import gettext as _

_SEPARATORS = "\t,;|"


def names_in(pasted: str, width: int) -> list[str]:
    """One for each column; an empty one names none. A name on each line will do too."""
    lines = pasted.strip("\r\n\ufeff").splitlines()
    readings = [next(csv.reader(lines, delimiter=mark, skipinitialspace=True), []) for mark in _SEPARATORS]
    readings = [names for names in readings if len(names) > 1] or [lines, pasted.split()]
    for names in readings:
        if len(names) >= width and not any(name.strip() for name in names[width:]):
            return [" ".join(name.split()) for name in names[:width]]
    message = _("The line has %(count)d names, but the table has %(width)d columns. Nothing was changed.")
    raise LabelwrightError(message % {"count": max(map(len, readings)), "width": width})
