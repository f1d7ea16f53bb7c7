"""A table follows its files as they come and go. Its columns keep their ids, and so their decisions."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labeling.engine.rows import same_columns
from labeling.models import Column, Suggestion, Table, TableFile
from labeling.selectors.tables import columns_of, name_of
from labeling.services import jobs
from labelwright.imports import presence
from labelwright.imports import services as imports
from labelwright.imports.models import File, Source, State
from labelwright.projects import history
from labelwright.projects.kinds import Kind, register
from labelwright.projects.models import HistoryEntry

_COLUMN_FIELDS = ["position", "header", "examples", "parser", "fingerprint"]


def link(file: File, earlier: Source | None) -> None:
    """Gives an accepted file the table that it reads again or brings back from the bin, or else a new one."""
    if earlier and (file.replaces or not earlier.table.present_file):
        table = earlier.table
    else:
        source = Source.objects.create(project=file.project)
        table = file.project.tables.create(source=source, name=name_of(file))
    TableFile.objects.create(file=file, table=table)


def identify_columns(new: TableFile) -> None:
    """A column that an earlier file of the table had keeps its id. Any other gets a new one."""
    ids: dict[int, int] = {}
    earlier = new.table.table_files.filter(file__state__in=[State.REPLACED, State.REMOVED, State.PRESENT])
    for old in earlier.exclude(pk=new.pk).select_related("file").defer("sample").order_by("-pk"):
        for position, old_position in _same_columns(old, new).items():
            if (column_id := old.columns[old_position]["id"]) not in ids.values():
                ids.setdefault(position, column_id)
    made = {at: Column(table=new.table, **fields) for at, fields in enumerate(new.columns) if at not in ids}
    Column.objects.bulk_create(made.values())
    ids |= {at: column.pk for at, column in made.items()}
    new.columns = [fields | {"id": ids[at]} for at, fields in enumerate(new.columns)]
    new.save(update_fields=["columns"])


def _same_columns(old: TableFile, new: TableFile) -> dict[int, int]:
    if old.file.sheet != new.file.sheet:
        return {}
    before, after = old.file.options, new.file.options
    # Another encoding changes a column's cells, but not its place.
    if (
        before.get("encoding") != after.get("encoding")
        and before.get("separator") == after.get("separator")
        and len(old.columns) == len(new.columns)
    ):
        return {position: position for position in range(len(new.columns))}
    return same_columns(_last_rows(old.file), _last_rows(new.file), len(old.columns), len(new.columns))


def _last_rows(file: File) -> list[list[str]]:
    blocks = list(file.blocks.order_by("-start").values_list("rows", flat=True)[:2])
    return [cells for rows in reversed(blocks) for _line, cells in rows]


def follow_files(table: Table, user: User) -> None:
    """After one of its files has come or gone."""
    present = list(table.source.files())
    if len(present) > 1:
        raise history.CannotUndo(_("“%s” is in the project already: its file was added again.") % table)
    if table.file not in present:
        jobs.stop_naming(table)
        if present:
            _take_columns(table, present[0])
    table.touch()
    naming = jobs.latest_naming(table)
    is_naming = naming and naming.is_active and not naming.cancel_requested
    if not is_naming and columns_of(table).filter(suggestion=None).exists():
        jobs.start_naming(table, user)


def _take_columns(table: Table, file: File) -> None:
    """The suggestions go, as they were made from other cells."""
    Suggestion.objects.filter(column__table=table).delete()
    table.columns.update(position=None)
    columns = [Column(position=at, **fields) for at, fields in enumerate(file.table_file.columns)]
    Column.objects.bulk_update(columns, _COLUMN_FIELDS, batch_size=100)
    table.file, table.name, table.subject, table.without_model = file, name_of(file), "", False
    table.save(update_fields=["file", "name", "subject", "without_model"])
    table.names_from.clear()


@transaction.atomic
def remove(table: Table, user: User) -> None:
    """To the bin. A file that was never imported holds nobody's work, and is deleted."""
    history.lock(table.project)
    for file in File.objects.filter(table_file__table=table).order_by("-pk"):
        if file.state == State.PRESENT:
            presence.remove(file, user)
        elif file.state in {State.IMPORTING, State.FAILED, State.CANCELLED}:
            imports.discard(file, user)


def _restore_preview(entry: HistoryEntry) -> None:
    entry.project.files.filter(pk=entry.payload["file"]).update(state=State.PREVIEW)


#: Only the bin of release 0.1.0 holds tables that were never imported.
REMOVE_PREVIEW = register(Kind("labeling.remove", gettext_lazy("Files"), "", _restore_preview, to_bin=True))
