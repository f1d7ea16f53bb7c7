"""For migrations: brings the entries of release 0.1.0 under the rule for undo. They keep their stored words.

    def link_choices(apps, schema_editor):
        def things(entry):
            entry.payload = ...  # Only if your undo reads another shape.
            return {"changed": [f"site/{entry.payload['site']}/field/{entry.payload['slot']}"]}

        link_old_entries(apps, "extraction.choose", things)

The migration depends on ("projects", "0003_history_links").
"""

from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from typing import Any

_AT_ONCE = 500


def link_old_entries(apps: Any, kind: str, things: Callable[[Any], Mapping[str, Iterable[str]]]) -> None:
    """Calls `things` with each entry of `kind` that is not undone, the oldest first.

    It returns any of "made", "changed", "removed" and "needs", as `history.record` takes them, and may set
    the entry's `kind`, `subject` and `payload`.
    """
    entries, links = (apps.get_model("projects", name) for name in ("HistoryEntry", "HistoryLink"))
    not_undone, last = entries.objects.filter(kind=kind, undone_at=None).order_by("pk"), 0
    while chunk := list(not_undone.filter(pk__gt=last)[:_AT_ONCE]):
        found, edited, last = [], [], chunk[-1].pk
        for entry in chunk:
            before = entry.kind, entry.subject, deepcopy(entry.payload)
            found += [
                links(project_id=entry.project_id, entry_id=entry.pk, thing=thing, how=how)
                for how, names in things(entry).items()
                for thing in set(names)
            ]
            if before != (entry.kind, entry.subject, entry.payload):
                edited.append(entry)
        links.objects.bulk_create(found, batch_size=_AT_ONCE)
        entries.objects.bulk_update(edited, ["kind", "subject", "payload"], batch_size=100)
