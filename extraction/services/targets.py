"""Setting and editing the target."""

import tempfile
from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from extraction.engine import DEFAULT_MODEL
from extraction.models import Column, Kind, Target
from extraction.services import jobs, sources
from labelwright.errors import LabelwrightError
from labelwright.files import schemas
from labelwright.files.errors import UnreadableFile
from labelwright.projects import history
from labelwright.projects.models import HistoryEntry, Project, Upload
from labelwright.projects.uploads import open_upload, store_upload
from labelwright.relations import catalogue
from labelwright.relations.copies import name_for_copy

_ROWS_TO_INFER_FROM = 2000


@transaction.atomic
def create(
    project: Project, user: User, name: str, columns: Sequence[schemas.Column], model: str = DEFAULT_MODEL
) -> Target:
    schemas.check_names([column.name for column in columns])
    fields = {"name": name[:200] or project.name, "model": model}
    target, is_new = Target.objects.get_or_create(project=project, defaults=fields)
    if not is_new:
        raise LabelwrightError(_("This project has a target already. Edit it instead."))
    Column.objects.bulk_create(
        Column(target=target, position=position, **_fields(column)) for position, column in enumerate(columns)
    )
    history.record(project, user, "extraction.create", _("Set the target “%s”") % target.name, {})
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


def undo_creation(entry: HistoryEntry) -> None:
    target = jobs.locked_target(entry)
    if target.intakes.exclude(kind=Kind.ROWS).exists():
        raise history.CannotUndo(_("Records have been added for this target. Edit it instead."))
    # The changes made since refer to what is about to go, so they end here too.
    later = entry.project.history.filter(kind__startswith="extraction.", undone_at=None)
    later.update(undone_at=timezone.now(), undone_by=jobs.undoer(entry))
    target.delete()


@transaction.atomic
def edit(
    target: Target, user: User, name: str, model: str, columns: Sequence[tuple[int | None, schemas.Column]]
) -> None:
    """Each column comes with its id, or None if it is new. Those that are not listed are removed."""
    schemas.check_names([column.name for _id, column in columns])
    jobs.lock(target)
    before = snapshot(target)
    listed = [{"id": column_id, **_fields(column)} for column_id, column in columns]
    if before == {"name": name, "model": model, "columns": listed}:
        return
    _restore(target, user, {"name": name, "model": model, "columns": listed})
    payload = {"before": before, "after": snapshot(target)}
    history.record(target.project, user, "extraction.edit", _("Edited the target"), payload)


def undo_edit(entry: HistoryEntry) -> None:
    target = jobs.locked_target(entry)
    if snapshot(target) != entry.payload["after"]:
        raise history.CannotUndo(_("The target has been edited since. Undo that first."))
    _restore(target, jobs.undoer(entry), entry.payload["before"])


def snapshot(target: Target) -> dict[str, Any]:
    target.refresh_from_db(fields=["name", "model"])
    columns = [{"id": column.pk, **_fields(column.plain())} for column in target.columns()]
    return {"name": target.name, "model": target.model, "columns": columns}


def _fields(column: schemas.Column) -> dict[str, Any]:
    fields = {name: getattr(column, name) for name in ("name", "type", "required", "repeats", "key")}
    return fields | {"constraints": column.constraints()} if column.constraints() else fields


def _restore(target: Target, user: User, wanted: dict[str, Any]) -> None:
    own = set(target.all_columns.values_list("id", flat=True))
    # All step aside first, so that two columns can trade names.
    target.all_columns.update(removed=True)
    for position, fields in enumerate(wanted["columns"]):
        column_id = fields["id"] if fields["id"] in own else None
        own.discard(fields["id"])
        Column(**{**fields, "id": column_id}, target=target, position=position).save()
    target.name, target.model = wanted["name"], wanted["model"]
    target.save(update_fields=["name", "model"])
    target.batches().update(revision=F("revision") + 1)
    jobs.refresh(target, user)
