"""A table follows its files as they come and go. Its columns keep their ids, and so their decisions."""

from collections import defaultdict
from itertools import count
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labeling.engine import cells
from labeling.engine.rows import same_columns
from labeling.models import Column, Suggestion, Table, TableFile
from labeling.selectors.tables import columns_of, name_of
from labeling.services import jobs
from labelwright.errors import LabelwrightError
from labelwright.imports import presence
from labelwright.imports import services as imports
from labelwright.imports.choices import FILE, NEW, Choices
from labelwright.imports.models import File, Holding, Source, State
from labelwright.projects import history
from labelwright.projects.kinds import Kind, register
from labelwright.projects.models import HistoryEntry

_COLUMN_FIELDS = ["position", "place", "header", "examples", "parser", "fingerprint", "is_mixed"]


def link(file: File, earlier: Source | None, later: Choices | None) -> None:
    """Gives an accepted file its table: one that it follows, reads again or restores, or a new one."""
    if later and not file.replaces:
        table = _table_of(file, later.of)
    elif earlier and (file.replaces or not earlier.table.present_file):
        table = earlier.table
    else:
        source = Source.objects.create(project=file.project)
        table = file.project.tables.create(source=source, name=name_of(file))
    TableFile.objects.create(file=file, table=table)
    first = table.table_files.select_related("file__upload").defer("columns", "sample").earliest("pk").file
    # Its table is settled now, whatever else comes before its import does.
    file.later, file.subject = (later or Choices(NEW)).to_json(), first.subject or first.upload.sha256
    file.save(update_fields=["later", "subject"])


def _table_of(file: File, reference: str) -> Table:
    if not reference.startswith(FILE):
        return file.project.tables.get(source=int(reference.partition(":")[0]))
    if table := file.project.tables.filter(table_files__file=int(reference.removeprefix(FILE))).first():
        return table
    raise LabelwrightError(_("%s: The file that it follows must be imported first.") % file)


def identify_columns(new: TableFile, is_later: bool) -> None:
    """A column that an earlier file of the table had keeps its id. Any other gets a new one."""
    ids = (
        dict(new.table.columns.exclude(place=None).values_list("place", "pk")) if is_later else _same_ids(new)
    )
    made = {
        at: Column(table=new.table, place=at if is_later else None, **fields)
        for at, fields in enumerate(new.columns)
        if fields and at not in ids
    }
    Column.objects.bulk_create(made.values())
    ids |= {at: column.pk for at, column in made.items()}
    new.columns = [fields and fields | {"id": ids[at]} for at, fields in enumerate(new.columns)]
    new.save(update_fields=["columns"])


def _same_ids(new: TableFile) -> dict[int, int]:
    """By position, for another reading of the table's only file."""
    ids: dict[int, int] = {}
    earlier = new.table.table_files.filter(file__state__in=[State.REPLACED, State.REMOVED, State.PRESENT])
    same_upload = earlier.filter(file__upload__sha256=new.file.upload.sha256).exclude(pk=new.pk)
    for old in same_upload.select_related("file").defer("sample").order_by("-pk"):
        for position, old_position in _same_columns(old, new).items():
            column_id = old.columns[old_position].get("id")
            if column_id and column_id not in ids.values():
                ids.setdefault(position, column_id)
    return ids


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
    present = list(
        table.source.present_holdings()
        .select_related("file")
        .only("file", "source", "is_later", "mode", "series")
    )
    if sum(not each.is_later for each in present) > 1:
        raise history.CannotUndo(_("“%s” is in the project already: its file was added again.") % table)
    if table.file not in [each.file for each in present]:
        jobs.stop_naming(table)
        if present:
            _take_first_file(table, present[0])
    if present:
        _take_columns(table, present)
    table.touch()
    naming = jobs.latest_naming(table)
    is_naming = naming and naming.is_active and not naming.cancel_requested
    unnamed = columns_of(table).exclude(suggestion__early=False)
    if table.has_later_files and unnamed.filter(decision=None).exists():
        jobs.start_naming(table, user, only_new=not is_naming)
    elif not table.has_later_files and not is_naming and unnamed.exists():
        jobs.start_naming(table, user)


def _take_first_file(table: Table, first: Holding) -> None:
    """Unless it follows another, the suggestions go, as they were made from other cells."""
    table.file = first.file
    if not first.is_later:
        Suggestion.objects.filter(column__table=table).delete()
        table.name, table.subject, table.without_model = name_of(first.file), "", False
        table.names_from.clear()
    table.save(update_fields=["file", "name", "subject", "without_model"])


def _take_columns(table: Table, present: list[Holding]) -> None:
    """Those of the files that no later one has replaced. Each is as its first file with a value had it."""
    from labelwright.imports.holdings import counting

    by_file = dict(table.table_files.filter(file__state=State.PRESENT).values_list("file", "columns"))
    columns = table.columns.defer("evidence").in_bulk()
    if not present[0].is_later:
        _place_columns(columns, [fields["id"] for fields in by_file[present[0].file_id]])
    given = defaultdict(list)
    for holding in present:
        for fields in filter(None, by_file[holding.file_id]):
            given[fields["id"]].append(fields)
    there = dict.fromkeys(own["id"] for each in counting(present) for own in by_file[each.file_id] if own)
    free = count(max((each.place or 0 for each in columns.values()), default=0) + 1)
    for column in columns.values():
        column.position = None
        if column.pk in there:
            column.place = next(free) if column.place is None else column.place
            _describe(column, given[column.pk])
    for position, column in enumerate(
        sorted(map(columns.__getitem__, there), key=lambda each: each.place or 0)
    ):
        column.position = position
    table.columns.update(position=None)
    Column.objects.bulk_update(columns.values(), _COLUMN_FIELDS, batch_size=100)
    table.has_later_files = any(each.is_later for each in present)
    table.save(update_fields=["has_later_files"])


def _place_columns(columns: dict[int, Column], first_ids: list[int]) -> None:
    """A first file's cells stand as they were read, so its columns take those places from any other."""
    places = {column_id: place for place, column_id in enumerate(first_ids)}
    for column in columns.values():
        is_beyond = column.place is not None and column.place >= len(places)
        column.place = places.get(column.pk, column.place if is_beyond else None)


def _describe(column: Column, given: list[dict[str, Any]]) -> None:
    filled = [fields for fields in given if any(fields["examples"])] or given
    column.header, column.examples, column.fingerprint = (
        filled[0][name] for name in ("header", "examples", "fingerprint")
    )
    parsers = [*filter(None, [column.recipe_parser]), *(fields["parser"] for fields in filled)]
    column.parser, column.is_mixed = cells.joined(parsers), cells.differ(parsers)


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
