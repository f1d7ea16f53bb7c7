"""Imports the files that wait, one after another: read one, store its rows, and make it present.

A large one is stored in parts, which any worker may take. The job then starts again, and finds it stored.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import OperationalError
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.imports import holdings, jobs, matching, presence, services
from labelwright.imports.importer import Importer, NumberedRow, Withdrawn, importer_of
from labelwright.imports.later import comparisons, series
from labelwright.imports.later.importer import LaterImporter
from labelwright.imports.models import Chunk, File, Source, Stage, State
from labelwright.imports.reading import read
from labelwright.jobs.running import Run, explain

_ROWS_A_PART = 20_000
_CHUNKS_A_PART = 500


def import_files(run: Run) -> None:
    files = jobs.files_of(run.project.pk, run.job.subject)
    waiting = files.filter(state=State.IMPORTING)
    stopped = files.exclude(state=State.IMPORTING).exclude(stage="")
    # Only one file at a time may have rows beyond a source's last number, so one that has begun comes first.
    while file := stopped.first() or waiting.order_by("-stage", "pk").first():
        importer = _importer(run, file)
        if file.state != State.IMPORTING:
            _clear(importer)
            continue
        with _importing(importer):
            if _import(importer):
                return


def store_part(run: Run) -> None:
    waiting = run.project.files.filter(pk=run.arguments["file"], state=State.IMPORTING, stage=Stage.STORING)
    if file := waiting.first():
        importer = _importer(run, file)
        with _importing(importer):
            _store(importer, run.arguments["chunks"])


def compare(run: Run) -> None:
    """For the preview of a large later file."""
    if file := run.project.files.filter(pk=run.job.subject, state=State.PREVIEW).first():
        importer = importer_of(file)
        if isinstance(importer, LaterImporter):
            comparisons.make(importer, run.progress, run.saving)


def go_on(run: Run) -> None:
    """The parts are stored, and the next job makes the file present."""
    if file := jobs.files_of(run.project.pk, run.job.whole.subject if run.job.whole else "").first():
        with run.saving():
            jobs.start(file, run.user)


def _importer(run: Run, file: File) -> Importer:
    importer = importer_of(file)
    importer.run = run
    return importer


def _import(importer: Importer) -> bool:
    """True if it has handed the file to parts."""
    file = importer.file
    if file.stage != Stage.STORING:
        if file.stage:
            _clear(importer)
        read(importer)
    parts = _parts(file)
    if len(parts) > 1:
        importer.run.split(_("Storing %s") % file, [{"file": file.pk, "chunks": ids} for ids in parts])
        return True
    _store(importer, parts[0])
    _finish(importer)
    return False


def _parts(file: File) -> list[list[int]]:
    """The ids of the chunks that are not stored yet. There is always a part, be it empty."""
    parts: list[list[int]] = [[]]
    rows = 0
    for chunk_id, size in file.chunks.order_by("source_id", "pk").values_list("pk", "size"):
        if rows >= _ROWS_A_PART or len(parts[-1]) == _CHUNKS_A_PART:
            parts.append([])
            rows = 0
        parts[-1].append(chunk_id)
        rows += size
    return parts


def _store(importer: Importer, chunk_ids: list[int]) -> None:
    """A chunk goes as its rows come, in one transaction, so any worker may do this, and again."""
    step = _("Storing %s") % importer.file
    for done, chunk_id in enumerate(chunk_ids):
        importer.run.progress(step, done, len(chunk_ids))
        if chunk := Chunk.objects.filter(pk=chunk_id).select_related("source").first():
            prepared = importer.prepare(chunk.source, [NumberedRow(*row) for row in json.loads(chunk.rows)])
            with importer.saving():
                if Chunk.objects.filter(pk=chunk_id).delete()[0]:
                    importer.store(chunk.source, prepared)


def _finish(importer: Importer) -> None:
    """All its sources together, so that a file is whole or absent."""
    file = importer.file
    with importer.saving():
        file.known, file.stage = 0, ""
        for holding in file.holdings.select_related("source"):
            file.known += holdings.count_known(holding)
            last = int(matching.as_array(holding.packed_numbers).max(initial=0))
            Source.objects.filter(pk=holding.source_id, last_number__lt=last).update(last_number=last)
        file.save(update_fields=["known", "stage"])
        presence.arrive(importer)
    if isinstance(importer, LaterImporter):  # So that no preview need look them up.
        for holding in file.holdings.filter(is_later=False):
            series.columns_of(importer, holding)


@contextmanager
def _importing(importer: Importer) -> Iterator[None]:
    """A fault of the file fails it and this job. The next job tidies up, and goes on with the other files."""
    try:
        yield
    except Withdrawn:
        pass
    except (OperationalError, OSError):
        raise  # The machine's fault, so the file waits for a retry.
    except LabelwrightError as error:
        _fail(importer, error)
        raise LabelwrightError(f"{importer.file}: {error}") from error
    except Exception as error:
        _fail(importer, error)
        raise


def _fail(importer: Importer, error: Exception) -> None:
    with suppress(Withdrawn), importer.saving():
        importing = File.objects.filter(pk=importer.file.pk, state=State.IMPORTING)
        importing.update(state=State.FAILED, error=explain(error))
        jobs.start(importer.file, importer.run.user)


def _clear(importer: Importer) -> None:
    """Deletes what an import that stopped has written."""
    file = importer.file
    importer.run.progress(_("Tidying up"))
    importer.delete(file.chunks.all())
    for source in Source.objects.filter(holdings__file=file):
        importer.discard(source)
        importer.delete(source.digests.filter(start__gt=source.last_number))
    with importer.saving():
        file.holdings.all().delete()
        File.objects.filter(pk=file.pk).update(stage="")
        if File.objects.filter(pk=file.pk, state=State.DISCARDED).exists():
            services.delete(file)
