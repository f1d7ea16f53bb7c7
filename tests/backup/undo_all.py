"""`python -m tests.backup.undo_all` migrates the site that the environment names, and undoes its history."""

import json
import sys

from labelwright.serving.startup import prepare_database, start_django


def undo_all():
    from labelwright.projects import changes, history
    from labelwright.projects.kinds import KINDS
    from labelwright.projects.models import HistoryEntry, Project

    entries = list(HistoryEntry.objects.order_by("-pk"))
    found = {
        "words": [entry.words for entry in entries],
        "unknown": [entry.kind for entry in entries if entry.kind not in KINDS],
        "final": sorted({entry.kind for entry in entries if not history.can_undo(entry)}),
        "in_the_way": [],
    }
    for entry in HistoryEntry.objects.filter(kind=changes.RENAME.key):
        changes.rename(entry.project, entry.user, "Later")
        later = history.in_the_way(entry)
        found["in_the_way"].append(later.words)
        history.undo(later, later.user)
    for entry in filter(history.can_undo, entries):
        history.undo(entry, entry.user)
    return found | {"names": [project.name for project in Project.objects.order_by("pk")]}


if __name__ == "__main__":
    start_django()
    prepare_database()
    json.dump(undo_all(), sys.stdout)
