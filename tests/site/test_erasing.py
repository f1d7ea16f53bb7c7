"""Erasing takes effect at once, holds up nobody, and leaves the text in no file of the data folder."""

import io
import random
import sqlite3
import subprocess
import threading
import time
from contextlib import closing
from datetime import timedelta

import pytest
from django.apps import apps
from django.db import connection
from django.db.models.deletion import Collector
from django.urls import reverse
from django.utils import timezone

from labeling.engine.counts.indexing import CorpusFile, build_index
from labeling.engine.remote.cache import RequestCache
from labeling.selectors.documents import corpus_of
from labeling.services.file_kinds import DOCUMENTS
from labelwright.backup.restoring import restore
from labelwright.backup.saving import save
from labelwright.imports import services as imports
from labelwright.jobs import queue, running
from labelwright.jobs.maintenance import Maintenance
from labelwright.jobs.models import ACTIVE_STATES, Job
from labelwright.projects import changes, contents, deleting, erasing, team
from labelwright.projects.models import Erasure, HistoryEntry, Invitation, Project, Upload
from labelwright.relations import catalogue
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


def press_erase(client, project):
    for step in ("delete", "erase"):
        assert client.post(reverse(f"projects:{step}", args=[project.pk])).status_code == 302


@pytest.fixture
def erase(client, run_jobs):
    return lambda project: (press_erase(client, project), run_jobs())


def test_erasing_leaves_no_copy_and_spares_what_is_anothers(erase, user, project, make_project, home):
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
    erase(project)
    assert holders(home, *database_files()) == []
    assert all(path.exists() for path in kept)


def test_what_a_long_read_holds_up_is_finished_by_a_worker(erase, project, home):
    if connection.vendor == "sqlite":
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
            reader.execute("BEGIN").execute("SELECT * FROM projects_project").fetchall()
            erase(project)
        assert holders(*database_files())
    else:
        erase(project)
    Erasure.objects.exclude(compact_at=None).update(compact_at=timezone.now())
    erasing.finish()
    assert holders(home, *database_files()) == []
    assert not Erasure.objects.exclude(compact_at=None).exists()


@pytest.mark.parametrize("then", ["nobody is at work", "a day has passed"])
def test_a_large_file_is_rewritten_only_when(erase, project, make_project, user, monkeypatch, home, then):
    monkeypatch.setattr(erasing, "_bytes_to_rewrite", lambda: 10**9)
    changes.rename(make_project("labeling"), user, "In use")
    erase(project)
    pending = Erasure.objects.exclude(compact_at=None)
    pending.update(compact_at=timezone.now())
    erasing.finish()
    assert pending.update(compact_at=timezone.now())
    if then == "nobody is at work":
        HistoryEntry.objects.update(created_at=timezone.now() - timedelta(minutes=6))
    else:
        pending.update(erased_at=timezone.now() - timedelta(hours=25))
    erasing.finish()
    assert (pending.exists(), holders(home, *database_files())) == (False, [])


def test_it_is_gone_for_everyone_before_its_rows_are(client, api, project, user, home):
    team.invite(project, user, "analyst", "")
    press_erase(client, project)
    assert project.files.exists()
    assert client.post(reverse("projects:restore", args=[project.pk])).status_code == 404
    assert api("get", f"/projects/{project.pk}").status_code == 404
    assert not client.get("/").context["bin"]
    assert not Invitation.objects.exists()
    assert holders(home) == []


def test_a_job_that_runs_meanwhile_saves_nothing_more(client, project, user, run_jobs):
    run = running.Run(running._claim(queue.start(project, user, "labeling.index").pk, "worker"))
    queue.start(project, user, "labeling.index")
    in_its_transaction = threading.Event()

    def save():
        with closing(connection), run.saving():
            project.uploads.create(name="late.csv", created_by=user)
            in_its_transaction.set()
            time.sleep(0.5)

    changes.move_to_bin(project, user)
    (saver := threading.Thread(target=save)).start()
    assert in_its_transaction.wait(30)
    assert client.post(reverse("projects:erase", args=[project.pk])).status_code == 302
    saver.join()
    with pytest.raises(running.Stopped), run.saving():
        pass
    assert list(Job.objects.filter(state__in=ACTIVE_STATES).values_list("kind")) == [("projects.erase",)]
    run_jobs()
    assert not Upload.objects.exists()


def test_a_job_that_failed_to_erase_is_started_again_but_not_at_once(client, project, run_jobs):
    press_erase(client, project)
    Job.objects.filter(state="queued").update(state="failed", finished_at=timezone.now())
    Maintenance().run()
    assert not Job.objects.filter(state="queued").exists()
    Job.objects.update(finished_at=timezone.now() - timedelta(minutes=6))
    Maintenance().run()
    run_jobs()
    assert not Project.with_erased.exists()


def rows_by_model():
    """Of every table but those that are the site's own."""
    ours = [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.app_label not in {"sessions", "web"} and model not in {Erasure, Project}
    ]
    return {model: list(model._base_manager.order_by("pk").values_list("pk")) for model in ours}


@pytest.mark.parametrize("key", ["labeling", "annotation", "extraction"])
def test_rows_go_a_few_at_a_time_and_no_backup_made_meanwhile_holds_any(
    client, api, project, run_jobs, monkeypatch, tmp_path, key
):
    others = rows_by_model()
    client.post(f"/new/{key}/sample/")
    run_jobs()
    erased = Project.objects.latest("pk")
    assert client.get("/").text.count('class="button small" href="/projects/') >= 1, "Something waits."
    assert client.post(reverse("projects:erase", args=[erased.pk])).status_code == 404, "Not in the bin."
    relation = f"/projects/{erased.pk}/relations/{catalogue.of_project(erased)[0].key}"
    assert api("post", f"{relation}/exports", {"format": "csv"}).status_code < 300
    if key == "extraction":
        assert api("put", f"{relation}/linking", {}).status_code < 300
    run_jobs()
    press_erase(client, erased)
    save(tmp_path / "site.backup")

    monkeypatch.setattr(deleting, "_ROWS_AT_ONCE", 10)
    deleted, delete = [], Collector.delete
    monkeypatch.setattr(Collector, "delete", lambda self: deleted.append(found := delete(self)) or found)
    run_jobs()
    # A batch of ads takes their taggings along, and those their spans.
    assert max(n for _total, counts in deleted for name, n in counts.items() if "Span" not in name) <= 10
    assert (rows_by_model(), list(Project.with_erased.all())) == (others, [project])

    restore(tmp_path / "site.backup", replace=True)
    assert rows_by_model() == others
    Maintenance().run()
    run_jobs()
    assert list(Project.with_erased.all()) == [project]


def test_every_row_that_goes_with_a_project_is_known_to_be_its():
    assert [model for model in contents.dependents(Project) if not contents.lookups(model)] == []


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
