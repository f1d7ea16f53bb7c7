"""Adding candidates of the user's own, each list as a file."""

import io
import json
from collections.abc import Iterable, Sequence
from typing import IO, Literal, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction

from labeling.services.file_kinds import NAMES
from labelwright.imports import services as imports
from labelwright.projects.models import Project


class NameList(NamedTuple):
    title: str
    content: IO[bytes]
    #: Empty for a file, whose name and content tell its format.
    format: Literal["", "lines", "header", "json"] = ""


def from_pairs(title: str, names: Iterable[tuple[str, float]]) -> NameList:
    return NameList(title, io.BytesIO(json.dumps(list(names)).encode()), "json")


def add(project: Project, user: User, lists: Sequence[NameList], preference: float) -> None:
    """Adds each, or none of them."""
    files = []
    try:
        for each in lists:
            options = {"format": each.format, "preference": float(preference)}
            files.append(imports.upload(project, user, NAMES, each.title, each.content, options))
        with transaction.atomic():
            for file in files:
                imports.accept(file, user)
    except BaseException:
        for file in files:
            imports.discard(file, user)
        raise
