"""What the preview shows of a later file, and what keeps it from being imported."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.files.errors import Doubt
from labelwright.imports import jobs
from labelwright.imports.choices import FILE, NEW, Choices
from labelwright.imports.importer import importer_of
from labelwright.imports.later import comparisons
from labelwright.imports.later.forms import LaterForm
from labelwright.imports.later.importer import LaterImporter
from labelwright.imports.later.recognising import Recognised, Recogniser
from labelwright.imports.models import File
from labelwright.jobs import queue
from labelwright.jobs.models import Job, State
from labelwright.later_files import telling
from labelwright.later_files.types import Mode

_MOST_ROWS_AT_ONCE = 50_000
_MOST_OFFERED = 200


@dataclass
class LaterPreview:
    importer: LaterImporter
    recogniser: Recogniser
    found: Recognised | None
    #: The file names its source itself.
    is_fixed: bool
    error: str = ""

    @cached_property
    def form(self) -> LaterForm:
        file = self.importer.file
        return LaterForm(
            self._sources, self.found, auto_id=f"later-{file.pk}-%s", has_mode=not file.replaces_id
        )

    @property
    def shown(self) -> Choices:
        """What is imported if a person accepts the page as it is."""
        found, given = self.found, Choices.from_json(self.importer.file.later)
        if found is None:
            return Choices(NEW if self._sources else given.of)
        if found.is_asked:
            return given
        doubtful = found.match.following.doubtful if found.match.kind.has_choices else []
        columns = given.columns | {each.own.name: each.known.name if each.known else "" for each in doubtful}
        # A choice that holds already is not made again, so that the file's other sources keep theirs.
        mode = given.mode or ("" if found.mode == found.match.known.mode else found.mode)
        return Choices(found.reference, mode, found.key if mode else given.key, columns)

    @property
    def shown_text(self) -> str:
        return json.dumps(self.shown.to_json())

    def after(self, sent: Mapping[str, str]) -> Choices:
        return self.form.changed(Choices.from_json(self.importer.file.later), self.shown, sent)

    @property
    def question(self) -> Doubt | None:
        """Until it is answered, the file waits."""
        found = self.found
        if found and found.is_asked:
            text = _("It has the columns of “%s”. Is it a later file of that?") % found.match.known.name
            files = found.series.present[-1:] if found.series else []
            answers = [(str(each.file_id), found.match.known.name) for each in files]
            return Doubt("later_of", text, ((NEW, _("None: it is a first file")), *answers))
        if found and found.key_problem:
            titles = (
                found.match.known.title(each.known.name)
                for each in found.match.following.columns
                if each.known
            )
            return Doubt("key", found.key_problem, tuple((title, title) for title in titles))
        return None

    @property
    def notes(self) -> list[str]:
        return (
            [*telling.followed(self.found.match), *telling.new_and_missing(self.found.match)]
            if self.found
            else []
        )

    @property
    def doubts(self) -> list[str]:
        return telling.doubts(self.found.match) if self.found else []

    @property
    def would_double(self) -> str:
        """For rows that are to be added: the title of a key that changed ones share with the table's."""
        found = self.found
        key = found.match.likeliest_key if found and found.mode == Mode.ADD else None
        return found.match.known.title(key.column) if found and key and key.has_changes else ""

    def comparison(self, user: User) -> tuple[dict[str, Any], Job | None]:
        """At once if that is quick, or else the job that makes it."""
        file, series = self.importer.file, self.found and self.found.series
        if not series or self.question:
            return {}, None
        if file.comparison.get("basis") == comparisons.basis(file):
            return file.comparison, None
        if file.upload.size < jobs.QUICK_BYTES and series.source.last_number <= _MOST_ROWS_AT_ONCE:
            return comparisons.make(self.importer), None
        job, wanted = (
            queue.latest(file.project, jobs.COMPARE.key, str(file.pk)),
            {"basis": comparisons.basis(file)},
        )
        if job is None or job.state == State.DONE or job.arguments != wanted:
            if job and job.is_active:
                queue.cancel(job)
            is_quick = file.upload.size < jobs.QUICK_BYTES
            job = queue.start(file.project, user, jobs.COMPARE.key, str(file.pk), wanted, quick=is_quick)
        return {}, job

    @cached_property
    def _sources(self) -> list[tuple[str, str]]:
        if self.is_fixed:
            return []
        offered = self.recogniser.offered[-_MOST_OFFERED:]
        sources = {each.reference: each.name for each in reversed(offered)}
        sources |= {f"{FILE}{each.pk}": str(each) for each in self.recogniser.waiting_files[:_MOST_OFFERED]}
        return list(
            (sources | ({self.found.reference: self.found.match.known.name} if self.found else {})).items()
        )


def preview(file: File) -> LaterPreview | None:
    """None for a kind of file that does not come again, and in a project that has no other."""
    importer = importer_of(file)
    if not isinstance(importer, LaterImporter):
        return None
    recogniser = Recogniser(importer)
    if not (recogniser.all_series or recogniser.waiting_files) or not (first := next(importer.items(), None)):
        return None
    is_fixed = bool(
        file.replaces_id or importer.is_named(first.source) or importer.named_source(first.source)
    )
    made = LaterPreview(importer, recogniser, None, is_fixed)
    try:
        return replace(made, found=recogniser.first())
    except LabelwrightError as error:
        return replace(made, error=str(error))
