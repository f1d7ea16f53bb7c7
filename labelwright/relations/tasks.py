"""The job that makes an export."""

import hashlib
import io
import tempfile
from collections.abc import Iterator, Sequence
from typing import BinaryIO, cast

from django.utils import timezone
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.files.writers import WRITERS
from labelwright.files.writers.columns import Batch
from labelwright.jobs.running import Run
from labelwright.projects import history
from labelwright.projects.access import visible_projects
from labelwright.projects.models import Role, Upload
from labelwright.projects.uploads import discard_uploads
from labelwright.relations import appending, catalogue, connections, history_kinds, postgres
from labelwright.relations.deliveries import ORIGIN_FIELDS
from labelwright.relations.models import POSTGRES, Access, Export
from labelwright.relations.selected import SelectedRows
from labelwright.relations.selection import Selection
from labelwright.relations.table import current

_CHUNK_BYTES, _CHUNKS_A_COMMIT = 1 << 20, 4


def run_export(run: Run) -> None:
    export = run.project.exports.filter(pk=run.arguments["export"], finished_at=None).first()
    if export is None:
        return
    if export.format == POSTGRES:
        _copy_to_postgres(run, export)
    else:
        _make_file(run, export)


def _make_file(run: Run, export: Export) -> None:
    # An attempt that died may have left the start of one.
    discard_uploads(Upload.objects.filter(pk=export.file_id or 0))
    selected = _selected(run, export)
    with tempfile.TemporaryFile() as temporary:
        file, writer = cast(BinaryIO, temporary), WRITERS[export.format]
        batches = _batches(run, export, selected)
        export.notices = writer.write_batches(file, selected.columns, batches, export.name) + _missing(
            selected
        )
        with run.saving():
            name = f"{export.subject}.{writer.extension}"
            size = file.seek(0, io.SEEK_END)
            export.file = upload = run.project.uploads.create(name=name, size=size, created_by=run.user)
            export.save()
        try:
            _store(run, upload, file)
            _finish(run, export)
        except BaseException:
            # With the time, since after a restore the id may be another file's.
            discard_uploads(Upload.objects.filter(pk=upload.pk, created_at=upload.created_at))
            raise


def _store(run: Run, upload: Upload, file: BinaryIO) -> None:
    """Unlike an upload, it has no size limit, may be empty, and stops when its job is cancelled."""
    digest = hashlib.sha256()
    file.seek(0)
    for start in range(0, upload.size, _CHUNK_BYTES * _CHUNKS_A_COMMIT):
        digest.update(content := file.read(_CHUNK_BYTES * _CHUNKS_A_COMMIT))
        run.progress(_("Storing the file"), start, upload.size)
        with run.saving():
            for at in range(0, len(content), _CHUNK_BYTES):
                upload.chunks.create(offset=start + at, content=content[at : at + _CHUNK_BYTES])
    upload.sha256 = digest.hexdigest()
    with run.saving():
        upload.save(update_fields=["sha256"])


def _copy_to_postgres(run: Run, export: Export) -> None:
    _check_access(run, export)
    with connections.connect(run.project, export.connection, Access.WRITE) as connection:
        # An attempt may have died between PostgreSQL's commit and ours. Its rows must not go in twice.
        if not (export.transaction_id and postgres.was_committed(connection, export.transaction_id)):
            selected = _selected(run, export)
            write = appending.append if export.append else postgres.create
            batches = _batches(run, export, selected, ORIGIN_FIELDS)
            sent = write(connection, export, selected.columns, batches, run.progress)
            export.rows, export.notices = sent.rows, sent.notices + _missing(selected)
            export.transaction_id = sent.delivery.transaction_id
            with run.saving():
                _check_access(run, export)
                export.save()
                sent.delivery.save()
    deliveries = run.project.deliveries.filter(connection=export.connection)
    deliveries.filter(transaction_id=export.transaction_id).update(committed=True)
    # Not `run.saving()`: the rows are in, and a cancel that comes now is too late.
    if Export.objects.filter(pk=export.pk, created_at=export.created_at).update(finished_at=timezone.now()):
        _record(export)


def _missing(selected: SelectedRows) -> list[str]:
    """What is not in the table yet, so that nobody takes the export for the whole."""
    return [remark] if (remark := selected.relation.remark()) else []


def _check_access(run: Run, export: Export) -> None:
    """It may have ended while the job waited or ran."""
    connections.check_granted(run.project, export.connection, Access.WRITE)
    if not (run.user.is_active and visible_projects(run.user, Role.ANALYST).filter(pk=run.project.pk)):
        raise LabelwrightError(_("The person who started this export may no longer export from the project."))


def _selected(run: Run, export: Export) -> SelectedRows:
    relation = catalogue.find(export.project, export.relation)
    if relation is None:
        raise LabelwrightError(_("“%s” has been removed from the project.") % export.name)
    return SelectedRows(current(relation, run.progress, run.saving), Selection.of(export.selection))


def _batches(run: Run, export: Export, selected: SelectedRows, more: Sequence[str] = ()) -> Iterator[Batch]:
    step, export.rows, export.left_out = _("Reading rows"), 0, selected.left_out
    for batch in selected.batches(export.format, more):
        run.progress(step, export.rows, selected.count)
        export.rows += len(batch[0])
        yield batch
    run.progress(_("Writing"))


def _finish(run: Run, export: Export) -> None:
    with run.saving():
        export.finished_at = timezone.now()
        export.save()
        _record(export)


def _record(export: Export) -> None:
    values = {name: getattr(export, name) for name in ("name", "format", "connection", "table")}
    history.record(export.project, export.created_by, history_kinds.EXPORT, values)
