"""Which rows of the table are flagged, and which share a key. A job keeps that index current."""

from collections.abc import Sequence
from itertools import pairwise

from django.db.models import Count, F, QuerySet
from django.utils.translation import gettext as _

from extraction.engine.table.rows import key_of
from extraction.models import RecordSet, Finding, Record, Target
from extraction.selectors import rows
from extraction.services import jobs
from extraction.tasks.reading import digest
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
    record_sets = RecordSet.objects.filter(intake__target__project=run.project, checking=F("revision"))
    with run.saving():
        record_sets.update(checked=F("checking"))


def _check(run: Run, record_set: int, start: int, stop: int) -> None:
    unchanged = RecordSet.objects.filter(pk=record_set, revision=F("checking"))
    found = unchanged.select_related("approval", "intake__target").first()
    if found is None:
        return
    builder = rows.RowBuilder(found.intake.target)
    for stored in rows.in_order([found], start, stop, left_out=True):
        findings = _findings(builder, stored)
        with run.saving():
            if not unchanged.select_for_update().values("id"):
                return
            _replace(stored, findings)


def check_again(target: Target, record_id: int) -> None:
    """After one record has changed, under the project's lock."""
    record = Record.objects.select_related("record_set__approval").get(pk=record_id)
    if record.record_set.checked == record.record_set.revision:
        _replace([record], _findings(rows.RowBuilder(target), [record]))
    else:  # A job may have the old row in hand.
        RecordSet.objects.filter(pk=record.record_set_id).update(revision=F("revision") + 1)


def _replace(stored: Sequence[Record], findings: list[Finding]) -> None:
    Finding.objects.filter(record_id__in=[record.pk for record in stored]).delete()
    Finding.objects.bulk_create(findings)


def _findings(builder: rows.RowBuilder, stored: Sequence[Record]) -> list[Finding]:
    key_places = [place for place, column in enumerate(builder.columns) if column.key]
    findings = []
    for mapped in builder.build([record for record in stored if not record.is_left_out]):
        record, is_flagged = mapped.record, any(cell.flag for cell in mapped.cells)
        key = digest(parts) if (parts := key_of(mapped.cells, key_places)) else None
        if is_flagged or key is not None:
            findings.append(
                Finding(record_id=record.pk, record_set_id=record.record_set_id, key=key, flagged=is_flagged)
            )
    return findings


def _all(target: Target) -> QuerySet[Finding]:
    return Finding.objects.filter(record_set__in=target.sets_in_table())


def flagged(target: Target) -> QuerySet[Finding]:
    return _all(target).filter(flagged=True).order_by("record_id")


def sharing_a_key(target: Target) -> QuerySet[Finding]:
    """Those with the same key come together."""
    keys = _all(target).exclude(key=None).values("key").annotate(rows=Count("pk")).filter(rows__gt=1)
    return _all(target).filter(key__in=keys.values("key")).order_by("key", "record_id")


def repeated_keys(target: Target) -> set[int]:
    """The ids of the records whose key an earlier row has."""
    listed = sharing_a_key(target).values_list("key", "record_id")
    return {record_id for before, (key, record_id) in pairwise(listed.iterator()) if key == before[0]}


def group_starts(found: Sequence[Finding]) -> set[int]:
    """The records whose key differs from that of the one before."""
    return {finding.record_id for before, finding in pairwise(found) if finding.key != before.key}
