"""Candidates of the user's own: typed, or taken from a CREATE TABLE, a header row or another relation."""

import io
import re
from typing import BinaryIO

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from labeling.engine.label_lists import read_labels
from labeling.models import LONGEST_NAME, NameList
from labeling.services import removal
from labelwright.errors import LabelwrightError
from labelwright.files import limits
from labelwright.projects.models import Project

_Names = list[tuple[str, float]]
_WEIGHT = re.compile(r" *= *(?=[\d.,]+\s*$)", re.MULTILINE)


def from_lines(text: str) -> _Names:
    """As `--labels` reads them. A tab cannot be typed into a page, so "=" does before a weight too."""
    return from_file(io.BytesIO(_WEIGHT.sub("\t", text).encode()), "")


def from_header(text: str) -> _Names:
    return from_file(io.BytesIO(text.encode()), "header.csv")


def from_file(stream: BinaryIO, file_name: str) -> _Names:
    return [(candidate.label, candidate.weight) for candidate in read_labels(stream, file_name)]


@transaction.atomic
def add(project: Project, user: User, lists: list[tuple[str, _Names]], preference: float) -> None:
    """Adds each (title, names), or none of them."""
    for title, names in lists:
        weights = {name: weight * preference for name, weight in names}
        _check(weights)
        name_list = NameList.objects.create(project=project, title=title[:500], names=list(weights.items()))
        removal.record_addition(name_list, user)


def _check(weights: dict[str, float]) -> None:
    limits.COLUMNS.check(len(weights), _("The list"))
    for name, weight in weights.items():
        if len(name) > LONGEST_NAME:
            raise LabelwrightError(_("“%s…” is too long for a name.") % name[:30])
        if not 0 < weight <= 1e6:
            raise LabelwrightError(_("The weight of “%s” must be above 0, and at most a million.") % name)
