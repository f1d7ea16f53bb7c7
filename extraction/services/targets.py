"""Setting and editing the target."""

import tempfile
from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from extraction.engine import DEFAULT_MODEL
from extraction.models import Column, Kind, Target
from extraction.services import jobs, sources, things
from labelwright.errors import LabelwrightError
from labelwright.files import schemas
from labelwright.files.errors import UnreadableFile
from labelwright.projects import history, kinds
from labelwright.projects.models import HistoryEntry, Project, Upload
from labelwright.projects.uploads import open_upload, store_upload
from labelwright.relations import catalogue
from labelwright.relations.copies import name_for_copy

_ROWS_TO_INFER_FROM = 2000

Listed = Sequence[tuple[int | None, schemas.Column]]
"""Columns, each with its id if that is known."""


@transaction.atomic
def create(
    project: Project, user: User, name: str, columns: Sequence[schemas.Column], model: str = DEFAULT_MODEL
) -> Target:
    schemas.check_names([column.name for column in columns])
    history.lock(project)
    fields = {"name": name[:200] or project.name, "model": model}
    target, is_new = Target.objects.get_or_create(project=project, defaults=fields)
    if not is_new:
        raise LabelwrightError(_("This project has a target already. Edit it instead."))
    Column.objects.bulk_create(
        Column(target=target, position=position, **_fields(column)) for position, column in enumerate(columns)
    )
    history.record(project, user, CREATE, {"name": target.name}, made=[things.TARGET])
    return target


def read_file(upload: Upload, table: str = "") -> schemas.Target:
    """Its columns and first rows. A job reads the rest."""
    try:
        return schemas.read_target(
            open_upload(upload), upload.name, most_rows=_ROWS_TO_INFER_FROM, table=table
        )
    except schemas.SeveralTables:
        raise
    except UnreadableFile as error:
        raise UnreadableFile(f"{upload.name}: {error}") from error


@transaction.atomic
def create_from_file(project: Project, user: User, upload: Upload, found: schemas.Target) -> Target:
    target = create(project, user, found.name, found.columns)
    if found.rows:
        sources.enqueue(target, user, Kind.ROWS, upload, {"columns": _ids(target, found.columns)})
    return target


@transaction.atomic
def create_from_relation(project: Project, user: User, reference: str) -> Target:
    relation = catalogue.resolve(user, reference)
    columns = [schemas.Column(column.name, str(column.type)) for column in relation.own_columns()]
    target = create(project, user, name_for_copy(user, reference, project), columns)
    if relation.narrowed(None).count():
        sources.enqueue(target, user, Kind.ROWS, reference, {"columns": _ids(target, columns)})
    return target


def create_from_database(project: Project, user: User, connection: str, table: str) -> Target:
    """From a table behind a connection that the project may read."""
    from labelwright.relations import remote_tables  # It loads the database driver, which is slow.

    with tempfile.TemporaryFile() as rows:
        found = remote_tables.read_target(project, connection, table, rows)
        upload = store_upload(project, user, table, rows) if found.row_count else None
    with transaction.atomic():
        target = create(project, user, found.target.name, found.target.columns)
        if upload:
            options = {"columns": _ids(target, found.target.columns), "remote_table": found.table_id}
            sources.enqueue(target, user, Kind.ROWS, upload, options)
    return target


def add_rows(target: Target, user: User, upload: Upload) -> None:
    found = read_file(upload)
    if not found.rows:
        raise LabelwrightError(_("%s has no rows under its header.") % upload.name)
    sources.add(target, user, Kind.ROWS, [upload], {"columns": _ids(target, found.columns)})


def columns_named(target: Target, names: Sequence[str]) -> list[Column]:
    own = {column.name.casefold(): column for column in target.columns()}
    for name in names:
        if name.casefold() not in own:
            words = {"name": name, "names": ", ".join(column.name for column in own.values())}
            raise LabelwrightError(_("“%(name)s” is no column of the target, which has %(names)s.") % words)
    return [own[name.casefold()] for name in names]


def _ids(target: Target, columns: Sequence[schemas.Column]) -> list[int]:
    return [own.pk for own in columns_named(target, [column.name for column in columns])]


def _undo_creation(entry: HistoryEntry) -> None:
    jobs.locked_target(entry).delete()


@transaction.atomic
def edit(
    target: Target, user: User, name: str, model: str, columns: Listed, version: int | None = None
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
        made=things.columns(has - had),
        changed=[things.TARGET],
        removed=things.columns(had - has),
    )


def ids_of(target: Target, columns: Sequence[tuple[int | None, str]]) -> list[int | None]:
    """Which column each id and name means: the one with that id, else a spare one of that name, else none."""
    own = set(target.all_columns.values_list("id", flat=True))
    claimed: list[int | None] = []
    for column_id, _name in columns:
        claimed.append(column_id if column_id in own and column_id not in claimed else None)
    spare = {column.name.casefold(): column.pk for column in target.columns() if column.pk not in claimed}
    return [found or spare.get(name.casefold()) for found, (_id, name) in zip(claimed, columns, strict=True)]


def _undo_edit(entry: HistoryEntry) -> None:
    _store(jobs.locked_target(entry), jobs.undoer(entry), entry.payload["before"])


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
    target.name, target.model = wanted["name"], wanted["model"]
    target.save(update_fields=["name", "model"])
    target.record_sets().update(revision=F("revision") + 1)
    jobs.refresh(target, user)


_TITLE = gettext_lazy("Target")
CREATE = kinds.register(
    kinds.Kind("extraction.create", _TITLE, gettext_lazy("Set the target “%(name)s”"), _undo_creation)
)
EDIT = kinds.register(kinds.Kind("extraction.edit", _TITLE, gettext_lazy("Edited the target"), _undo_edit))
