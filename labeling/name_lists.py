"""Candidates of the user's own: typed, or taken from a CREATE TABLE, a header row or another relation."""

import re
from typing import BinaryIO

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from labeling import removal
from labeling.models import LONGEST_NAME, NameList
from labelwright.errors import LabelwrightError
from labelwright.files import limits
from labelwright.files.schemas import read_target
from labelwright.projects.models import Project

_Names = list[tuple[str, float]]
_WEIGHTED = re.compile(r"(.+?)\s*[=\t]\s*(\d+(?:[.,]\d+)?)")


def from_lines(text: str) -> _Names:
    """A name on each line. A number after "=" or a tab is that name's weight."""
    names = []
    for line in filter(None, map(str.strip, text.splitlines())):
        weighted = _WEIGHTED.fullmatch(line) if len(line) < 2 * LONGEST_NAME else None
        names.append((weighted[1], float(weighted[2].replace(",", "."))) if weighted else (line, 1.0))
    return names


def from_schema(stream: BinaryIO, file_name: str) -> _Names:
    return [(column.name, 1.0) for column in read_target(stream, file_name).columns]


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
