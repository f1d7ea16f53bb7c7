"""A file comes, goes to the bin, is restored or is replaced: each with its history entry."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labelwright.errors import LabelwrightError
from labelwright.imports import services
from labelwright.imports.importer import Importer, importer_of
from labelwright.imports.models import PENDING, File, Holding, Source, State
from labelwright.projects import history
from labelwright.projects.kinds import Kind, register
from labelwright.projects.models import HistoryEntry


def arrive(importer: Importer) -> None:
    """The end of an import, under the project's lock."""
    file = importer.file
    old, user = file.replaces, file.created_by
    _move({file: State.PRESENT} | ({old: State.REPLACED} if old else {}))
    importer.finish()
    file.save(update_fields=["details"])
    _record(READ_AGAIN if old else ADD, file, user, made=[file.thing], removed=[old.thing] if old else [])
    if old:
        importer_of(old).changed(user)
    importer.changed(user)


@transaction.atomic
def remove(file: File, user: User) -> None:
    """To the bin. Its rows stay there for as long as another file holds them, and keep their decisions."""
    history.lock(file.project)
    file.refresh_from_db()
    if file.state == State.REMOVED:
        return
    if file.state != State.PRESENT:
        raise LabelwrightError(_("That file is not in the project."))
    _move({file: State.REMOVED})
    _record(REMOVE, file, user, removed=[file.thing])
    importer_of(file).changed(user)


@transaction.atomic
def restore(file: File, user: User) -> None:
    history.lock(file.project)
    if entry := history.in_bin(file.project).filter(kind=REMOVE.key, payload__file=file.pk).first():
        history.undo(entry, user)
    file.refresh_from_db()
    if file.state != State.PRESENT:
        raise LabelwrightError(_("That file is not in the bin."))


def _undo_adding(entry: HistoryEntry) -> None:
    """Leaves an entry of its own, so that the file is in the bin."""
    remove(_file(entry, State.PRESENT), entry.undoer)


def _undo_removing(entry: HistoryEntry) -> None:
    file = _file(entry, State.REMOVED)
    user = entry.undoer
    _move({file: State.PRESENT})
    # If its adding was undone, no entry says that it is there, and what it needs could be undone too.
    if not history.version(file.project, file.thing):
        _record(RESTORE, file, user, made=[file.thing])
    importer_of(file).changed(user)


def _undo_reading_again(entry: HistoryEntry) -> None:
    file = _file(entry, State.PRESENT)
    states = {file: State.REPLACED} | ({file.replaces: State.PRESENT} if file.replaces else {})
    _move(states)
    for each in states:
        importer_of(each).changed(entry.undoer)


def _file(entry: HistoryEntry, state: State) -> File:
    file = entry.project.files.filter(pk=entry.payload["file"], state=state).first()
    if file is None:
        raise history.CannotUndo(_("It has been removed or read again since."))
    return file


def _move(states: dict[File, State]) -> None:
    from labelwright.imports import holdings

    for file, state in states.items():
        file.state = state
        file.save(update_fields=["state"])
    for file, state in states.items():
        if state != State.PRESENT:
            _drop_replacements(file)
    for source in Source.objects.filter(pk__in=Holding.objects.filter(file__in=states).values("source")):
        holdings.recount(source)


def _drop_replacements(file: File) -> None:
    """A new reading that is on its way must not bring back a file that has gone."""
    for each in file.replacements.filter(state__in=PENDING):
        services.discard(each, each.created_by)


def _record(kind: Kind, file: File, user: User, **things: list[str]) -> None:
    values, payload = {"name": str(file)}, {"file": file.pk}
    needs = () if kind.to_bin else importer_of(file).needs()
    history.record(file.project, user, kind, values, payload, "", needs=needs, **things)


_TITLE = gettext_lazy("Files")
ADD = register(Kind("imports.add", _TITLE, gettext_lazy("Added “%(name)s”"), _undo_adding))
REMOVE = register(
    Kind("imports.remove", _TITLE, gettext_lazy("Removed “%(name)s”"), _undo_removing, to_bin=True)
)
RESTORE = register(Kind("imports.restore", _TITLE, gettext_lazy("Restored “%(name)s”"), _undo_adding))
READ_AGAIN = register(
    Kind("imports.read_again", _TITLE, gettext_lazy("Read “%(name)s” again"), _undo_reading_again)
)
