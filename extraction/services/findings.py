"""Writes the index of the table's rows by key and by fault."""

import hashlib
from collections.abc import Sequence

from django.db.models import F

from extraction.engine.table.rows import key_of
from extraction.models import Finding, Record, RecordSet, Target
from extraction.selectors import rows


def check_again(target: Target, record_id: int) -> None:
    """After one record has changed, under the project's lock."""
    record = Record.objects.select_related("record_set__approval").get(pk=record_id)
    if not record.is_there:
        return
    if record.record_set.checked == record.record_set.revision:
        replace([record], find(rows.RowBuilder(target), [record]))
    else:  # A job may have the old row in hand.
        RecordSet.objects.filter(pk=record.record_set_id).update(revision=F("revision") + 1)


def replace(stored: Sequence[Record], findings: list[Finding]) -> None:
    Finding.objects.filter(record_id__in=[record.pk for record in stored]).delete()
    Finding.objects.bulk_create(findings)


def find(builder: rows.RowBuilder, stored: Sequence[Record]) -> list[Finding]:
    key_places = [place for place, column in enumerate(builder.columns) if column.key]
    findings = []
    for mapped in builder.build([record for record in stored if not record.is_left_out]):
        record, is_flagged = mapped.record, any(cell.flag for cell in mapped.cells)
        key = _digest(parts) if (parts := key_of(mapped.cells, key_places)) else None
        if is_flagged or key is not None:
            findings.append(
                Finding(record_id=record.pk, record_set_id=record.record_set_id, key=key, flagged=is_flagged)
            )
    return findings


def _digest(value: object) -> int:
    """Fits a signed 64-bit column. A million values collide with a chance of one in 37 million."""
    return int.from_bytes(hashlib.blake2b(ascii(value).encode(), digest_size=8).digest(), signed=True)
