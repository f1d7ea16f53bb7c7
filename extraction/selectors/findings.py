"""Which rows of the table are flagged, and which share a key."""

from collections.abc import Sequence
from itertools import pairwise

from django.db.models import Count, QuerySet

from extraction.models import Finding, Target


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
