"""Erased text is in no file of the data folder."""

import io
import random
import sqlite3
import subprocess
from contextlib import closing

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from labeling.engine.counts.indexing import CorpusFile, build_index
from labeling.engine.remote.cache import RequestCache
from labeling.selectors.documents import corpus_of
from labeling.services.file_kinds import DOCUMENTS
from labelwright.backup.restoring import restore
from labelwright.backup.saving import save
from labelwright.imports import services as imports
from labelwright.projects import erasing
from labelwright.projects.models import Erasure, HistoryEntry
from tests.support.processes import wait_for

pytestmark = pytest.mark.django_db(transaction=True)

SECRET = b"quokkaword"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def project(make_project, user, run_jobs):
    """Its documents have been indexed twice, as they came one by one."""
    project = make_project("labeling")
    for name, text in (("secret.txt", SECRET), ("other.txt", b"Harbours such as Porto.")):
        imports.add(project, user, DOCUMENTS, name, io.BytesIO(text))
        run_jobs()
    return project


def holders(*folders):
    """Read by another process: closing a database's file here would drop this one's locks on it."""
    found = subprocess.run(["grep", "-rls", SECRET, *folders], capture_output=True, text=True, check=False)
    return sorted(path.rpartition("/")[2] for path in found.stdout.split())


def database_files():
    name = connection.settings_dict["NAME"]
    return [name, f"{name}-wal"] if connection.vendor == "sqlite" else []


def erase(client, project):
    for step in ("delete", "erase"):
        client.post(reverse(f"projects:{step}", args=[project.pk]))


def test_erasing_leaves_no_copy_and_spares_what_is_anothers(client, user, project, make_project, home):
    other, chance = make_project("labeling"), random.Random(1)
    imports.add(other, user, DOCUMENTS, "theirs.txt", io.BytesIO(b"Rivers such as the Douro."))
    of_a_command = CorpusFile("notes.txt", lambda: io.BytesIO(b"Hills."))
    kept = [build_index(files).path for files in (corpus_of(other), [of_a_command])]
    RequestCache("wiki").remember("question", SECRET.decode())
    # Rows of both that share pages, and an index in which they move about.
    HistoryEntry.objects.bulk_create(
        HistoryEntry(project=owner, user=user, subject=f"{chance.random()}{word * chance.randint(1, 7)}")
        for owner, word in chance.choices([(project, SECRET.decode()), (other, "public")], k=3000)
    )
    assert len(holders(home)) == 3
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA secure_delete = OFF")  # As SQLite is, unless built otherwise.
    erase(client, project)
    assert holders(home, *database_files()) == []
    assert all(path.exists() for path in kept)


def test_what_a_long_read_holds_up_is_finished_by_a_worker(client, project, home):
    if connection.vendor == "sqlite":
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
            reader.execute("BEGIN").execute("SELECT * FROM projects_project").fetchall()
            erase(client, project)
        assert holders(*database_files())
    else:
        erase(client, project)
    Erasure.objects.exclude(compact_at=None).update(compact_at=timezone.now())
    erasing.finish()
    assert holders(home, *database_files()) == []
    assert Erasure.objects.get().compact_at is None


def test_a_restore_leaves_no_copy_of_what_it_replaces(make_project, user, run_jobs, home, tmp_path):
    save(tmp_path / "site.backup")
    imports.add(make_project("labeling"), user, DOCUMENTS, "secret.txt", io.BytesIO(SECRET))
    run_jobs()
    restore(tmp_path / "site.backup", replace=True)
    assert holders(home, *database_files()) == []


@pytest.mark.parametrize("way", ["remove", "undo"])
def test_a_removed_document_is_only_in_the_bin(client, project, home, way):
    if way == "remove":
        url = reverse("imports:remove", args=[project.pk, project.files.earliest("pk").pk])
    else:
        entry = project.history.filter(kind="imports.add").earliest("pk")
        url = reverse("projects:undo", args=[project.pk, entry.pk])
    assert len(holders(home)) == 2
    client.post(url)
    assert holders(home, *database_files()[1:]) == []


def test_a_worker_deletes_the_indexes_that_no_project_needs(start_worker, tmp_path):
    folder = tmp_path / "worker" / "indexes"
    folder.mkdir(parents=True)
    # One of a project that was erased on another machine, and one of release 0.1.0, which names no owner.
    for name in ("7-0a1b.sqlite3", "0a1b.sqlite3"):
        (folder / name).write_bytes(SECRET)
    start_worker("worker")
    wait_for(lambda: not holders(folder))
