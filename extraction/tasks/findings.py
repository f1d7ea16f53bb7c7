"""The job that finds which rows of the table are flagged, and which share a key."""

from django.db.models import F
from django.utils.translation import gettext as _

from extraction.models import RecordSet, Target
from extraction.selectors import rows
from extraction.services import findings, jobs
from labelwright.jobs.running import Run

_ROWS_A_PART = 20_000


def check_rows(run: Run) -> None:
    """Small tables are checked here; large ones in parts, which any worker may take."""
    target = Target.objects.filter(project=run.project).first()
    if target is None:
        return
    with run.saving():
        jobs.lock(target)
        target.unchecked_sets().update(checking=F("revision"))
        sizes = dict(target.unchecked_sets().values_list("id", "size"))
    parts = [
        {"record_set": record_set_id, "start": start, "stop": start + _ROWS_A_PART}
        for record_set_id, size in sizes.items()
        for start in range(0, size, _ROWS_A_PART)
    ]
    if sum(sizes.values()) > _ROWS_A_PART:
        run.split(_("Making and checking the rows"), parts)
        return
    for done, part in enumerate(parts):
        run.progress(_("Making and checking the rows"), done, len(parts))
        _check(run, **part)
    finish_checking(run)


def check_part(run: Run) -> None:
    _check(run, run.arguments["record_set"], run.arguments["start"], run.arguments["stop"])


def finish_checking(run: Run) -> None:
    """A set that has changed meanwhile stays unchecked; the change has queued this job again."""
    record_sets = RecordSet.objects.filter(target__project=run.project, checking=F("revision"))
    with run.saving():
        record_sets.update(checked=F("checking"))


def _check(run: Run, record_set: int, start: int, stop: int) -> None:
    unchanged = RecordSet.objects.filter(pk=record_set, revision=F("checking"))
    found = rows.with_files(unchanged).first()
    if found is None:
        return
    builder = rows.RowBuilder(found.target)
    for stored in rows.in_order([found], start, stop, left_out=True):
        new = findings.find(builder, stored)
        with run.saving():
            if not unchanged.select_for_update().values("id"):
                return
            findings.replace(stored, new)
