"""What pages and the API read."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db.models import Max, Q, QuerySet
from django.utils.translation import gettext as _

from labelwright.files.errors import Doubt
from labelwright.imports import jobs, previews
from labelwright.imports.importer import Preview, same_as
from labelwright.imports.kinds import FileKind
from labelwright.imports.later import previews as later_previews
from labelwright.imports.later.previews import LaterPreview
from labelwright.imports.models import File, Holding, RecipeSource, State
from labelwright.jobs.models import ACTIVE_STATES, Job
from labelwright.jobs.models import State as JobState
from labelwright.projects.models import Project


def files_of(project: Project, *kinds: str) -> QuerySet[File]:
    """The newest first, with those in the bin."""
    files = project.files.exclude(state__in=[State.REPLACED, State.DISCARDED]).select_related("upload")
    return (files.filter(kind__in=kinds) if kinds else files).order_by("-pk")


def in_series(project: Project, files: QuerySet[File]) -> QuerySet[File]:
    later = Holding.objects.filter(source__project=project, is_later=True).values("source")
    return files.filter(state__in=[State.PRESENT, State.REMOVED], holdings__source__in=later)


def awaited(project: Project, kind: FileKind) -> list[str]:
    """The names of the sources that a recipe has brought, and that have no row yet."""
    sources = RecipeSource.objects.filter(source__project=project, source__size=0).order_by("pk")
    return list(sources.values_list("known__name", flat=True)) if kind.comes_again else []


def lacks_later_sample(project: Project, kind: FileKind) -> bool:
    """True in a project that has the sample's first file, until it has next month's too."""
    if not kind.later_sample:
        return False
    first, later = map(_sha256, (kind.later_sample.first, kind.later_sample.later))
    present = project.files.filter(kind=kind.key, state=State.PRESENT, upload__sha256__in=[first, later])
    return set(present.values_list("upload__sha256", flat=True)) == {first}


@cache
def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def in_preview(project: Project) -> QuerySet[File]:
    return files_of(project).filter(state=State.PREVIEW).order_by("pk")


def jobs_of(project: Project, files: Sequence[File]) -> list[Job]:
    """Those that are importing these files, or have failed to."""
    subjects = {jobs.subject_of(file) for file in files if file.state == State.IMPORTING}
    own = project.jobs.filter(kind=jobs.IMPORT.key, subject__in=subjects)
    newest = own.values("subject").annotate(newest=Max("id")).values("newest")
    found = own.filter(Q(pk__in=newest) | Q(state__in=ACTIVE_STATES))
    # Of two for the same work, the running one is the last here, and so is kept.
    ordered = sorted(found, key=lambda job: job.state == JobState.RUNNING)
    return list({job.subject: job for job in ordered}.values())


@dataclass(frozen=True)
class PreviewCard:
    file: File
    preview: Preview
    doubts: list[Doubt]
    #: The file of the project that this is a second copy of.
    same: File | None
    later: LaterPreview | None
    #: Of a later file, once it is made; or else the job that makes it.
    comparison: dict[str, Any]
    comparing: Job | None

    @property
    def waits(self) -> bool:
        return bool(
            self.preview.error or self.doubts or (self.later and (self.later.error or self.later.question))
        )

    @property
    def needs_a_look(self) -> bool:
        return self.waits or bool(self.preview.problems or self.same or (self.later and self.later.doubts))

    @property
    def questions(self) -> list[tuple[Doubt, forms.BoundField]]:
        return [(doubt, self.preview.form[doubt.option]) for doubt in self.doubts]

    @property
    def other_fields(self) -> list[forms.BoundField]:
        asked = {doubt.option for doubt in self.doubts}
        return [field for field in self.preview.form if field.name not in asked]


def preview_card(file: File, user: User) -> PreviewCard:
    preview = previews.preview(file)
    preview.form.auto_id = f"file-{file.pk}-%s"
    doubts = previews.open_doubts(file, preview)
    for doubt in doubts:
        _ask(preview.form, doubt)
    file.sheet = preview.chosen_sheet
    same = same_as(file, State.PRESENT, State.IMPORTING)
    later = None if preview.error or doubts or same else later_previews.preview(file)
    comparison, job = later.comparison(user) if later else ({}, None)
    return PreviewCard(
        file, preview, doubts, same[0] if same and not doubts else None, later, comparison, job
    )


def _ask(form: forms.Form, doubt: Doubt) -> None:
    """The menu has no guess to fall back on, and the likely answers come first."""
    field: Any = form.fields.get(doubt.option) or form.base_fields[doubt.option]
    others = [each for each in getattr(field.widget, "choices", ()) if each[0]]
    choices = {"": _("Choose…")} | dict(doubt.choices)
    choices |= {value: caption for value, caption in others if value not in choices}
    form.fields[doubt.option] = forms.ChoiceField(
        label=field.label, required=False, choices=list(choices.items())
    )
