"""The sample: a target with rows, labelled records, and six shops."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse

from extraction.services import files, targets
from labelwright.imports import services as imports
from labelwright.imports.kinds import FileKind
from labelwright.imports.models import File
from labelwright.projects.models import Project

_RULES: dict[str, dict[str, Any]] = {
    "title": {"required": True},
    "author": {"required": True},
    "isbn": {"key": True},
}


@transaction.atomic
def load(project: Project, user: User) -> str:
    def upload(kind: FileKind, path: Path) -> File:
        with path.open("rb") as content:
            return imports.upload(project, user, kind, path.name, content)

    table = upload(files.ROWS, files.SAMPLE / "books.csv")
    found = targets.read_file(table)
    columns = tuple(replace(column, **_RULES.get(column.name, {})) for column in found.columns)
    targets.create_from_file(table, user, replace(found, columns=columns), has_rows=True)
    imports.accept(upload(files.LABELLED, files.SAMPLE / "labelled.jsonl"), user)
    for path in sorted((files.SAMPLE / "sites").iterdir()):
        imports.accept(upload(files.RECORDS, path), user)
    return reverse("extraction:sites", args=[project.pk])
