"""A file's way from its upload, through its preview, to the job that imports it."""

from collections.abc import Mapping, Sequence
from tempfile import TemporaryFile
from typing import IO, Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from labelwright import environment
from labelwright.errors import LabelwrightError
from labelwright.files.errors import UnreadableFile
from labelwright.imports import copies, jobs, previews
from labelwright.imports.choices import AUTO, Choices
from labelwright.imports.importer import importer_of, same_as
from labelwright.imports.kinds import FileKind
from labelwright.imports.later import reading_choices
from labelwright.imports.later.importer import LaterImporter
from labelwright.imports.models import PENDING, File, State
from labelwright.jobs.models import Job
from labelwright.projects import history
from labelwright.projects.models import Project, Upload
from labelwright.projects.uploads import discard_uploads, store_upload
from labelwright.relations import catalogue
from labelwright.relations.copies import name_for_copy

Options = Mapping[str, Any]
_OF_ONE_SHEET = ["start_line", "first_row", "totals", "column"]


def upload(
    project: Project,
    user: User,
    kind: FileKind,
    name: str,
    content: IO[bytes],
    options: Options | None = None,
) -> File:
    """Stores a file for its preview. Call it outside a transaction, so that a large one blocks nobody."""
    try:
        stored = store_upload(project, user, name, content)
    except UnreadableFile as error:
        raise UnreadableFile(f"{name}: {error}") from error
    return project.files.create(
        kind=kind.key, name=stored.name, upload=stored, options=_chosen(options or {}), created_by=user
    )


def copy_table(
    project: Project,
    user: User,
    kind: FileKind,
    reference: str,
    options: Options | None = None,
    *,
    model_rows: bool = False,
) -> File:
    """As `upload`, of a relation as it is now, so that nothing that becomes of its project matters."""
    relation = catalogue.resolve(user, reference)
    with TemporaryFile(dir=environment.data_folder()) as content:
        copies.write(relation, content, model_rows=model_rows)
        file = upload(project, user, kind, name_for_copy(user, reference, project), content, options)
    file.is_copy = True
    file.save(update_fields=["is_copy"])
    return file


def add(
    project: Project,
    user: User,
    kind: FileKind,
    name: str,
    content: IO[bytes],
    options: Options | None = None,
    later: Choices | None = None,
) -> File:
    """Uploads and accepts in one step, for the API and samples."""
    file = upload(project, user, kind, name, content, options)
    set_later(file, later or Choices())
    reading_choices.inherit(file)
    return accept_or_discard(file, user)


def receive(file: File, user: User) -> File:
    """After an upload from a page. A file that no option could mend is refused; a second copy is dropped."""
    if not file.file_kind.previewed:
        return accept_or_discard(file, user)
    try:
        set_later(file, Choices(AUTO))
        reading_choices.inherit(file)
        previews.require_mendable(file)
    except BaseException:
        discard(file, user)
        raise
    with transaction.atomic():
        history.lock(file.project)
        for same in same_as(file, State.PREVIEW):
            if same.name == file.name and same.pk < file.pk:
                discard(file, user)
                return same
    return file


def accept_or_discard(file: File, user: User) -> File:
    """For a file that nobody will preview: if it is refused, it is not kept."""
    try:
        return accept(file, user)
    except BaseException:
        discard(file, user)
        raise


def set_options(file: File, options: Options) -> None:
    chosen = _chosen(options)
    sheet = chosen.get("sheet", "")
    if sheet != file.options.get("sheet", "") and sheet != previews.preview(file).sheet:
        chosen = _for_sheet(chosen, sheet)
    # Read in another way, it may have other columns.
    later = {name: value for name, value in file.later.items() if name != "columns" or chosen == file.options}
    _update_in_preview(file, options=chosen, later=later)


def set_later(file: File, choices: Choices) -> None:
    _update_in_preview(file, later=choices.to_json())


def _update_in_preview(file: File, **fields: Any) -> None:
    if not File.objects.filter(pk=file.pk, state=State.PREVIEW).update(**fields):
        raise LabelwrightError(_("This file has been imported already, in another tab."))
    vars(file).update(fields)


def accept(file: File, user: User) -> File:
    """Ends the preview. If the project has this very file already, that is returned and nothing is added."""
    found = previews.require_ready(file)
    file.sheet = found.chosen_sheet
    later = None if same_as(file, State.PRESENT, State.IMPORTING) else previews.require_answered(file)
    with transaction.atomic():
        history.lock(file.project)
        waiting = File.objects.filter(pk=file.pk, state=State.PREVIEW, options=file.options)
        if waiting.exists() and (same := same_as(file, State.PRESENT, State.IMPORTING)):
            discard(file, user)
            return same[0]
        if waiting.update(state=State.IMPORTING, sheet=file.sheet, created_by=user):
            file.state, file.created_by = State.IMPORTING, user
            importer = importer_of(file)
            importer.accepted(user)
            if isinstance(importer, LaterImporter):
                importer.accepted_as(later)
            jobs.start(file, user)
    return file


def add_sheet(file: File, user: User, newest_seen: int | None = None) -> File:
    """A preview of the first of its sheets with rows that no file of the project has.

    `newest_seen` is the last file of this upload that the page knew, so that a second click adds nothing.
    """
    readings = file.upload.files.order_by("pk")
    since = readings.filter(state=State.PREVIEW, pk__gt=newest_seen or readings.reverse()[0].pk)
    if added := since.first():
        return added
    found = previews.preview(file)
    options = _next_sheet(file, found.sheets)
    with transaction.atomic():
        history.lock(file.project)
        if file.state == State.PREVIEW:
            set_options(file, file.options | {"sheet": found.sheet})
        return since.first() or _another_reading(file, user, options, replaces=None)


def _next_sheet(file: File, sheets: Sequence[str]) -> Options:
    others = file.project.files.filter(kind=file.kind, upload__sha256=file.upload.sha256)
    taken = {each.sheet for each in others.filter(state__in=[State.IMPORTING, State.PRESENT])}
    taken |= {previews.preview(each).sheet for each in others.filter(state=State.PREVIEW)}
    for sheet in (name for name in sheets if name not in taken):
        options = _for_sheet(file.options, sheet)
        if not previews.preview(file.read_with(options)).error:
            return options
    raise LabelwrightError(_("All its sheets have been added."))


@transaction.atomic
def read_again(file: File, user: User) -> File:
    """A new preview. A present file stays so until the new reading is whole and takes its place."""
    history.lock(file.project)
    file.refresh_from_db()
    if file.state in {State.FAILED, State.CANCELLED}:
        again = _another_reading(file, user, file.options, file.replaces)
        discard(file, user)
        return again
    if file.state != State.PRESENT:
        raise LabelwrightError(_("“%s” has been removed or read again since.") % file)
    for pending in file.replacements.filter(state__in=PENDING):
        if pending.state in {State.PREVIEW, State.IMPORTING}:
            return pending
        discard(pending, user)
    return _another_reading(file, user, file.options, file)


@transaction.atomic
def cancel(file: File, user: User) -> None:
    """The job finds it no longer wanted, and deletes what it has written."""
    history.lock(file.project)
    if File.objects.filter(pk=file.pk, state=State.IMPORTING).update(state=State.CANCELLED):
        jobs.start(file, user)
    file.refresh_from_db()
    if file.state == State.PRESENT:
        raise LabelwrightError(_("That file has been added meanwhile."))


def cancel_files(job: Job) -> None:
    """Cancelling the job cancels all that it had to import."""
    files = jobs.files_of(job.project_id, job.subject)
    files.filter(state=State.IMPORTING).update(state=State.CANCELLED)
    if begun := files.exclude(stage="").first():
        jobs.start(begun, job.created_by)


@transaction.atomic
def discard(file: File, user: User) -> None:
    """Deletes a file that was never imported, and its upload."""
    history.lock(file.project)
    stored = File.objects.filter(pk=file.pk).first()
    if stored is None or stored.state == State.DISCARDED:
        return
    if stored.state not in PENDING:
        raise LabelwrightError(_("That file has been added meanwhile."))
    if stored.stage:
        File.objects.filter(pk=file.pk).update(state=State.DISCARDED)
        jobs.start(stored, user)
    else:
        delete(stored)


def delete(file: File) -> None:
    File.objects.filter(pk=file.pk).delete()
    discard_uploads(Upload.objects.filter(pk=file.upload_id, files=None))


def _another_reading(file: File, user: User, options: Options, replaces: File | None) -> File:
    return file.project.files.create(
        kind=file.kind,
        name=file.name,
        upload=file.upload,
        is_copy=file.is_copy,
        options=dict(options),
        later=Choices(AUTO).to_json(),
        replaces=replaces,
        created_by=user,
    )


def _chosen(options: Options) -> dict[str, Any]:
    """Without those that are left to be guessed. The readers take numbers as text."""
    return {name: str(value) if type(value) is int else value for name, value in options.items() if value}


def _for_sheet(options: Options, sheet: str) -> dict[str, Any]:
    """Where one sheet starts, and what heads it, says nothing of another."""
    return _chosen({**options, **dict.fromkeys(_OF_ONE_SHEET), "sheet": sheet})
