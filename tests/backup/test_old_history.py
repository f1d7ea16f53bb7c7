"""The history that release 0.1.0 stored can be read, and undone by today's rule."""

import gzip
import json

from django.apps import apps

from labelwright.projects import history, old_entries
from labelwright.projects.models import HistoryEntry, HistoryLink
from tests.backup.make_release_fixture import RELEASES


def test_every_entry_keeps_its_words_and_all_but_exports_are_undone_from_the_last(elsewhere):
    elsewhere.home.mkdir()
    database = gzip.decompress((RELEASES / "0.1.0" / "labelwright.sqlite3.gz").read_bytes())
    (elsewhere.home / "labelwright.sqlite3").write_bytes(database)
    found = json.loads(elsewhere.succeed(module="tests.backup.undo_all").stdout)
    assert (len(found["words"]), found["words"][0]) == (18, "Exported “books” (CSV)")
    assert (found["unknown"], found["final"]) == ([], ["relations.export"])
    assert found["in_the_way"] == ["Renamed the project to “Later”"] * 3
    assert found["names"] == ["labeling", "annotation", "extraction"]


def test_old_entries_are_linked_in_chunks_and_those_undone_left_alone(make_project, user, monkeypatch):
    monkeypatch.setattr(old_entries, "_AT_ONCE", 2)
    project = make_project("labeling")
    entries = [project.history.create(user=user, kind="old", payload={"batch": n}) for n in range(6)]
    HistoryEntry.objects.filter(pk=entries[-1].pk).update(undone_at=project.created_at)

    def things(entry):
        entry.payload["file"] = entry.payload.pop("batch")
        return {"changed": ["x", "x"]}

    old_entries.link_old_entries(apps, "old", things)
    assert list(project.history.order_by("pk").values_list("kind", "payload")) == [
        *(("old", {"file": n}) for n in range(5)),
        ("old", {"batch": 5}),
    ]
    assert (HistoryLink.objects.count(), history.version(project, "x")) == (5, entries[4].pk)
