"""Setting and editing the target."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from extraction.engine import DEFAULT_MODEL
from extraction.models import Column, Target
from extraction.selectors import things
from extraction.services import files, jobs
from labelwright.errors import LabelwrightError
from labelwright.files import schemas
from labelwright.files.errors import UnreadableFile
from labelwright.imports import presence, tables
from labelwright.imports import services as imports
from labelwright.imports.models import File, State
from labelwright.projects import history, kinds
from labelwright.projects.models import HistoryEntry, Project
from labelwright.projects.uploads import open_upload
from labelwright.relations import catalogue
from labelwright.relations.copies import columns_of, name_for_copy
from labelwright.relations.rules import as_stored
from labelwright.values.rules import Rules

_ROWS_TO_INFER_FROM = 2000

Listed = Sequence[tuple[int | None, schemas.Column]]
"""Columns, each with its id if that is known."""


@transaction.atomic
def create(
    project: Project, user: User, name: str, columns: Sequence[schemas.Column], model: str = DEFAULT_MODEL
) -> Target:
    schemas.check_names([column.name for column in columns])
    history.lock(project)
    target, is_new = Target.objects.with_removed().get_or_create(project=project)
    if not is_new and not target.removed:
        raise LabelwrightError(_("This project has a target already. Edit it instead."))
    # After an undo, the files in the bin find their columns again by name.
    earlier = {column.name.casefold(): column.pk for column in target.all_columns.order_by("pk")}
    listed = [{"id": earlier.get(column.name.casefold()), **_fields(column)} for column in columns]
    _store(target, user, {"name": name[:200] or project.name, "model": model, "columns": listed})
    history.record(project, user, CREATE, {"name": target.name}, made=[things.TARGET])
    return target


def read_file(file: File, table: str = "") -> schemas.Target:
    """Its columns and first rows. A job reads the rest."""
    stream, options = open_upload(file.upload), tables.options(file)
    return schemas.read_target(stream, file.name, most_rows=_ROWS_TO_INFER_FROM, table=table, options=options)


@contextmanager
def discarding_if_refused(file: File, user: User) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        imports.discard(file, user)
        if isinstance(error, UnreadableFile) and not str(error).startswith(file.name):
            raise UnreadableFile(f"{file.name}: {error}") from error
        raise


@transaction.atomic
def create_from_file(file: File, user: User, found: schemas.Target, *, has_rows: bool) -> Target:
    """With no preview. A file without rows has then done its part, and is not kept."""
    target = create(file.project, user, found.name, found.columns)
    if has_rows:
        # By place, as a database's names may have spaces that a header loses.
        file.details = {"columns": [column.pk for column in target.columns()]}
        file.save(update_fields=["details"])
        imports.accept(file, user)
    else:
        imports.discard(file, user)
    return target


def create_from_relation(project: Project, user: User, reference: str) -> Target:
    relation = catalogue.resolve(user, reference)
    columns = tuple(schemas.Column(column.name, str(column.type)) for column in columns_of(relation))
    found = schemas.Target(columns, name=name_for_copy(user, reference, project))
    if not relation.counts()[0]:
        return create(project, user, found.name, columns)
    file = imports.copy_table(project, user, files.ROWS, reference)
    with discarding_if_refused(file, user):
        return create_from_file(file, user, found, has_rows=True)


def create_from_database(project: Project, user: User, connection: str, table: str) -> Target:
    """From a table behind a connection that the project may read."""
    from labelwright.relations import remote_tables  # It loads the database driver, which is slow.

    with tempfile.TemporaryFile() as rows:
        found = remote_tables.read_target(project, connection, table, rows)
        if not found.row_count:
            return create(project, user, found.target.name, found.target.columns)
        file = imports.upload(project, user, files.ROWS, table, rows, {"remote_table": found.table_id})
    with discarding_if_refused(file, user):
        return create_from_file(file, user, found.target, has_rows=True)


def columns_named(target: Target, names: Sequence[str]) -> list[Column]:
    own = {column.name.casefold(): column for column in target.columns()}
    for name in names:
        if name.casefold() not in own:
            words = {"name": name, "names": ", ".join(column.name for column in own.values())}
            raise LabelwrightError(_("“%(name)s” is no column of the target, which has %(names)s.") % words)
    return [own[name.casefold()] for name in names]


def _undo_creation(entry: HistoryEntry) -> None:
    target = jobs.locked_target(entry)
    # Release 0.1.0 left no entry for the rows that came with the target.
    for file in entry.project.files.filter(state=State.PRESENT):
        presence.remove(file, entry.undoer)
    Target.objects.filter(pk=target.pk).update(removed=True)


@transaction.atomic
def edit(
    target: Target,
    user: User,
    name: str,
    model: str,
    columns: Listed,
    version: int | None = None,
    subject: str = "",
) -> None:
    """Columns that are not listed are removed. `version` is the target's when the person's form was drawn."""
    schemas.check_names([column.name for _id, column in columns])
    jobs.lock(target)
    before = snapshot(target)
    ids = ids_of(target, [(column_id, column.name) for column_id, column in columns])
    listed = [{"id": own, **_fields(column)} for own, (_id, column) in zip(ids, columns, strict=True)]
    wanted = {"name": name, "model": model, "columns": listed}
    if before == wanted:  # Before the version's check, as a form that is sent twice is out of date too.
        return
    history.require_version(target.project, version, things.TARGET)
    _store(target, user, wanted)
    had, has = {column["id"] for column in before["columns"]}, {column.pk for column in target.columns()}
    history.record(
        target.project,
        user,
        EDIT,
        payload={"before": before},
        subject=subject,
        made=things.columns(has - had),
        changed=[things.TARGET],
        removed=things.columns(had - has),
    )


def set_rules(target: Target, user: User, rules: Mapping[int, Rules], subject: str) -> None:
    """By column id."""
    listed = [
        (
            each.pk,
            schemas.Column(each.name, repeats=each.repeats, **as_stored(rules.get(each.pk, each.plain()))),
        )
        for each in target.columns()
    ]
    edit(target, user, target.name, target.model, listed, subject=subject)


def ids_of(target: Target, columns: Sequence[tuple[int | None, str]]) -> list[int | None]:
    """Which column each id and name means: the one with that id, else a spare one of that name, else none."""
    own = set(target.all_columns.values_list("id", flat=True))
    claimed: list[int | None] = []
    for column_id, _name in columns:
        claimed.append(column_id if column_id in own and column_id not in claimed else None)
    spare = {column.name.casefold(): column.pk for column in target.columns() if column.pk not in claimed}
    return [found or spare.get(name.casefold()) for found, (_id, name) in zip(claimed, columns, strict=True)]


def _undo_edit(entry: HistoryEntry) -> None:
    _store(jobs.locked_target(entry), entry.undoer, entry.payload["before"])


def snapshot(target: Target) -> dict[str, Any]:
    target.refresh_from_db(fields=["name", "model"])
    columns = [{"id": column.pk, **_fields(column.plain())} for column in target.columns()]
    return {"name": target.name, "model": target.model, "columns": columns}


def _fields(column: schemas.Column) -> dict[str, Any]:
    fields = {name: getattr(column, name) for name in ("name", "type", "required", "repeats", "key")}
    return fields | {"constraints": column.constraints()} if column.constraints() else fields


def _store(target: Target, user: User, wanted: dict[str, Any]) -> None:
    # All step aside first, so that two columns can trade names.
    target.all_columns.update(removed=True)
    for position, fields in enumerate(wanted["columns"]):
        Column(**fields, target=target, position=position).save()
    target.name, target.model, target.removed = wanted["name"], wanted["model"], False
    target.save(update_fields=["name", "model", "removed"])
    jobs.refresh(target, user)


_TITLE = gettext_lazy("Target")
CREATE = kinds.register(
    kinds.Kind("extraction.create", _TITLE, gettext_lazy("Set the target “%(name)s”"), _undo_creation)
)
EDIT = kinds.register(kinds.Kind("extraction.edit", _TITLE, gettext_lazy("Edited the target"), _undo_edit))
