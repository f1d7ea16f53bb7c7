import gzip
import io
import json
import stat
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.db import connection

from labelwright.backup import tables
from labelwright.backup.restoring import restore
from labelwright.backup.saving import save
from labelwright.errors import LabelwrightError
from labelwright.jobs import queue, recovery, running
from labelwright.jobs.models import Job, State
from labelwright.projects import workflows
from labelwright.projects.models import Erasure, Project
from labelwright.projects.uploads import open_upload, store_upload
from labelwright.relations.models import ChangedRows, StoredPart, StoredTable
from tests.backup import whole_site
from tests.backup.make_release_fixture import RELEASES
from tests.support.site import PASSWORD, client_of

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "site.backup"


@pytest.fixture
def project(make_project, user):
    project = make_project("labeling", "Citroën 🚗 \\N\t'\"")
    store_upload(project, user, "cars.csv", io.BytesIO(b"Ford,2009\n"))
    return project


def everything():
    """Read through the ORM, which the backup does not write through. Without what no backup holds."""
    return {
        model._meta.label: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
        if model not in (Session, Erasure, StoredTable, StoredPart, ChangedRows)
    }


def from_another_connection(work):
    def run():
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        return pool.submit(run).result(timeout=20)


def rewritten(change):
    return lambda content: gzip.compress(change(gzip.decompress(content)))


def test_every_workflow_makes_the_round_trip(user, run_jobs, file):
    whole_site.fill(user, run_jobs)
    shown, before = whole_site.shown(), everything()
    assert len(shown) == len(workflows.registered()) >= 3
    assert all(lines for files in shown.values() for lines in files.values())
    save(file)
    call_command("flush", interactive=False)
    restore(file)
    assert everything() == before
    assert whole_site.shown() == shown
    assert User.objects.get().check_password(PASSWORD)


@pytest.mark.services
def test_every_workflow_moves_to_postgres_and_back(file, elsewhere, postgres_url):
    restore(RELEASES / version("labelwright") / "site.backup")
    shown, before = whole_site.shown(), everything()
    save(file)
    elsewhere.database_url = postgres_url
    elsewhere.succeed("restore", file)
    file.unlink()
    elsewhere.succeed("backup", file)
    assert elsewhere.shown() == shown
    call_command("flush", interactive=False)
    restore(file)
    assert everything() == before


def test_no_id_is_given_out_twice(project, make_project, file):
    deleted = make_project("labeling").pk
    Project.objects.filter(pk=deleted).delete()
    save(file)
    call_command("flush", interactive=False)
    restore(file)
    assert (later := make_project("labeling").pk) > deleted
    restore(file, replace=True)
    assert make_project("labeling").pk > later


def test_data_is_replaced_only_when_asked(project, make_project, file):
    save(file)
    saved = everything()
    make_project("labeling")
    with pytest.raises(LabelwrightError, match="add --replace"):
        restore(file)
    assert Project.objects.count() == 2
    assert restore(file, replace=True).startswith("1 account and 1 project (")
    assert everything() == saved


def test_an_older_release_is_loaded_as_it_was_and_then_migrated(project, file):
    # A table that it lacked, and a column that has since been dropped.
    try:
        call_command("migrate", "relations", "zero", verbosity=0)
        call_command("migrate", "contenttypes", "0001", verbosity=0)
        save(file)
    finally:
        call_command("migrate", verbosity=0)
    assert b"relations_export" not in gzip.decompress(file.read_bytes())
    Project.objects.all().delete()
    restore(file, replace=True)
    assert Project.objects.get().name == project.name
    assert open_upload(project.uploads.get()).read() == b"Ford,2009\n"


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda content: b"", "not a Labelwright backup"),
        (lambda content: gzip.compress(b"make,year\n"), "not a Labelwright backup"),
        (lambda content: content[: len(content) // 2], "damaged or cut short"),
        (lambda content: content[:-1], "damaged or cut short"),
        (lambda content: content[:-99] + bytes([content[-99] ^ 1]) + content[-98:], "damaged or cut short"),
        (rewritten(lambda text: text.removesuffix(b'{"end":true}\n')), "damaged or cut short"),
        (rewritten(lambda text: text.replace(b'"cars.csv",', b"")), "damaged or cut short"),
        (rewritten(lambda text: text.replace(b'"cars.csv"', b"null")), "could not be loaded"),
        (rewritten(lambda text: text.replace(b'"version":1', b'"version":2')), "newer Labelwright"),
        (
            rewritten(lambda text: text.replace(b'ions":[', b'ions":[["jobs","9999"],', 1)),
            "newer Labelwright",
        ),
    ],
)
def test_a_bad_file_is_refused_with_nothing_changed(project, make_project, file, spoil, complaint):
    save(file)
    file.write_bytes(spoil(file.read_bytes()))
    make_project("labeling")
    before = everything()
    with pytest.raises(LabelwrightError, match=complaint):
        restore(file, replace=True)
    assert everything() == before


def test_a_backup_is_of_one_moment_and_holds_up_no_writer(project, make_project, file):
    made = []
    save(file, lambda *step: made.append(from_another_connection(lambda: make_project("labeling"))))
    assert len(made) > 1
    restore(file, replace=True)
    assert list(Project.objects.all()) == [project]


def test_readers_see_the_old_data_until_a_restore_ends(project, make_project, file):
    save(file)
    make_project("labeling")
    seen = set()
    restore(
        file, replace=True, progress=lambda *step: seen.add(from_another_connection(Project.objects.count))
    )
    assert (seen, Project.objects.count()) == ({2}, 1)


def test_a_job_of_the_old_data_cannot_save_and_a_restored_one_runs_again(project, user, file):
    job = queue.start(project, user, "labeling.index")
    export = queue.start(project, user, "relations.export")
    stale = running.Run(running._claim(job.pk, "worker"))
    save(file)
    restore(file, replace=True)
    with pytest.raises(running.Stopped), stale.saving():
        pass
    recovery.recover(job.lane)
    assert dict(Job.objects.values_list("pk", "state")) == {job.pk: State.QUEUED, export.pk: State.CANCELLED}


def test_the_file_is_private_and_whole_or_as_it_was(project, file):
    save(file)
    first = file.read_bytes()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert json.loads(gzip.decompress(first).splitlines()[0])["version"] == 1

    def interrupt(*step):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        save(file, interrupt)
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], first)

    file.write_text("notes")
    with pytest.raises(LabelwrightError, match="not a backup, so it was left alone"):
        save(file)
    assert file.read_text() == "notes"


def test_a_backup_of_the_wrong_folder_is_refused(elsewhere, file):
    result = elsewhere.run("backup", file)
    assert (result.returncode, "no data to back up" in result.stderr, file.exists()) == (2, True, False)


def test_a_backup_neither_gives_nor_takes_a_sign_in(user, file, monkeypatch):
    client = client_of(user)
    key = client.session.session_key.encode()
    save(file)
    assert key not in gzip.decompress(file.read_bytes())
    with monkeypatch.context() as patch:  # As release 0.1.0 wrote it.
        patch.setattr(tables, "NOT_SAVED", set())
        save(file)
    assert key in gzip.decompress(file.read_bytes())
    restore(file, replace=True)
    assert client.get("/").status_code == 302


def test_the_upgrade_ends_the_sign_ins_that_older_backups_hold(client):
    call_command("migrate", "accounts", "0001", verbosity=0)
    assert client.get("/").status_code == 200
    call_command("migrate", verbosity=0)
    assert client.get("/").status_code == 302


@pytest.mark.parametrize("name", ["labelwright.sqlite3-wal", "labelwright.sqlite3-journal", "broker.sqlite3"])
def test_a_backup_never_takes_the_place_of_a_file_of_the_database(elsewhere, name):
    result = elsewhere.run("backup", elsewhere.home / ".." / elsewhere.home.name / name)
    assert (result.returncode, "is part of the site" in result.stderr) == (2, True)
