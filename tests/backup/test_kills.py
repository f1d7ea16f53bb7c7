"""An upgrade, a first start, a restore and a backup are killed, and the next one finishes."""

import gzip
import json
import os
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import connection

from labelwright import configuration
from labelwright.backup.restoring import restore
from labelwright.backup.saving import save
from labelwright.projects import erasing
from labelwright.projects.models import Project
from labelwright.serving import scratch
from tests.backup.make_release_fixture import RELEASES, recorded
from tests.backup.test_releases import assert_whole

RELEASE = RELEASES / "0.1.0"
START = "from labelwright.serving.startup import *; start_django(); "
on_both = pytest.mark.parametrize(
    "site", ["SQLite", pytest.param("PostgreSQL", marks=pytest.mark.services)], indirect=True
)


@pytest.fixture
def site(elsewhere, request):
    if request.param == "PostgreSQL":
        elsewhere.database_url = request.getfixturevalue("postgres_url")
    return elsewhere


def run_code(site, code):
    environment = {"LABELWRIGHT_HOME": str(site.home), "DATABASE_URL": site.database_url}
    return subprocess.run(
        [sys.executable, "-c", START + code], env=os.environ | environment, capture_output=True, text=True
    )


def killed_before_each_commit(site, *backup):
    return json.loads(site.succeed(*backup, module="tests.backup.killing").stdout)


@on_both
def test_a_first_start_and_an_upgrade_that_are_killed_at_each_step_end_alike_and_lose_nothing(site):
    first = killed_before_each_commit(site)
    assert set(first["left_at_kills"]) == {first["planned"], 0}

    if site.database_url:
        emptying = "DROP SCHEMA public CASCADE; CREATE SCHEMA public"
        run_code(site, f"from django.db import connection; connection.cursor().execute({emptying!r})")
        upgrade = killed_before_each_commit(site, RELEASE / "site.backup")
    else:
        site.home = site.home.with_name("released")
        site.home.mkdir()
        database = gzip.decompress((RELEASE / "labelwright.sqlite3.gz").read_bytes())
        (site.home / "labelwright.sqlite3").write_bytes(database)
        upgrade = killed_before_each_commit(site)
    # The last kills, with no migration left, are in `post_migrate`.
    assert set(upgrade["left_at_kills"]) == set(range(upgrade["planned"] + 1))
    assert upgrade["not_atomic"] == []
    assert_whole(upgrade["shown"], recorded(RELEASE))
    assert upgrade["schema"] == first["schema"]
    assert [each for each in first["permissions"] if each not in upgrade["permissions"]] == []


@on_both
def test_two_may_start_at_once(site):
    with ThreadPoolExecutor() as pool:
        starts = list(pool.map(run_code, [site] * 2, ["prepare_database()"] * 2))
    assert [(start.returncode, start.stderr) for start in starts] == [(0, "")] * 2


@pytest.mark.parametrize("site", ["SQLite"], indirect=True)
def test_a_migration_that_was_committed_but_not_recorded_is_recorded_if_it_is_all_there(site, empty_database):
    site.home.mkdir()
    (path := site.home / "labelwright.sqlite3").write_bytes(empty_database.read_bytes())
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("DELETE FROM django_migrations WHERE app = 'linking'")
        database.execute("ALTER TABLE linking_suggestion RENAME doubtful TO other")
        assert "already exists" in run_code(site, "prepare_database()").stderr
        database.execute("ALTER TABLE linking_suggestion RENAME other TO doubtful")
    start = run_code(site, "prepare_database()")
    assert (start.returncode, start.stderr) == (0, "")


@pytest.mark.parametrize("site", ["SQLite"], indirect=True)
def test_what_a_killed_restore_had_unpacked_is_removed_but_not_while_one_runs(site, monkeypatch, db):
    killed = run_code(
        site,
        "import os, pathlib, subprocess; from labelwright.backup.restoring import restore; "
        "subprocess.run = lambda *_, **__: os.kill(os.getpid(), 9); "
        f"restore(pathlib.Path({str(RELEASE / 'site.backup')!r}))",
    )
    assert (killed.returncode, len(list(site.home.glob("restoring-*")))) == (-signal.SIGKILL, 1)
    monkeypatch.setenv("LABELWRIGHT_HOME", str(site.home))
    with scratch.folder() as in_use:
        erasing.clear_caches()
        assert in_use.exists()
    erasing.clear_caches()
    assert list(site.home.glob("restoring-*")) == []


def killed_in(work):
    """`work` takes a `Progress`."""

    def progress(step, *counts):
        if step.endswith("rows"):
            os.kill(os.getpid(), signal.SIGKILL)

    connection.close()
    if not (child := os.fork()):
        try:
            work(progress)
        finally:
            os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL


@pytest.mark.django_db(transaction=True)
def test_a_killed_backup_or_restore_changes_nothing_and_a_later_backup_tidies_up(make_project, tmp_path):
    make_project("labeling")
    save(file := tmp_path / "site.backup")
    saved = file.read_bytes()
    make_project("labeling")
    assert killed_in(lambda progress: restore(file, replace=True, progress=progress))
    assert killed_in(lambda progress: save(file, progress))
    assert (Project.objects.count(), file.read_bytes()) == (2, saved)

    (partial,) = tmp_path.glob(".*")
    save(file)
    assert partial.exists(), "It might be one that is still being written."
    os.utime(partial, (0, 0))
    save(file)
    assert list(tmp_path.iterdir()) == [file]


def test_a_secret_key_that_was_never_written_is_made_again(tmp_path):
    (tmp_path / "secret-key").touch()
    assert len(configuration.secret_key(tmp_path)) > 50
