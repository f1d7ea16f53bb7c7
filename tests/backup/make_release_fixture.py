"""Records this release's database for later releases to open: `python -m tests.backup.make_release_fixture`.

Run it once for each release, and leave the folders of earlier releases as they are.
"""

import gzip
import json
import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

from labelwright.serving.startup import prepare_database, start_django
from tests.backup import busy_site, decided_site, saved_models, whole_site

RELEASES = Path(__file__).parent / "releases"


def recorded(release):
    return json.loads(gzip.decompress((release / "shown.json.gz").read_bytes()))


def _run_jobs():
    from labelwright.jobs.models import Job, State
    from labelwright.jobs.running import run_job

    while job := Job.objects.filter(state=State.QUEUED).order_by("id").first():
        run_job(job.pk, worker="fixture")
    assert not (failed := Job.objects.filter(state=State.FAILED)), failed[0].error


@saved_models.without_real_folders
def _record(home, folder):
    from django.conf import settings
    from django.contrib.auth.models import User
    from django.contrib.sessions.models import Session

    from labelwright.backup.saving import save
    from labelwright.projects.models import Project

    settings.BROKER_URL = "memory://localhost"
    prepare_database()
    whole_site.fill(User.objects.create_superuser("admin"), _run_jobs)
    folder.mkdir(parents=True)
    applied = {row.workflow_key: decided_site.decide(row, folder) for row in Project.objects.order_by("pk")}
    (folder / "recipes.json").write_text(json.dumps(applied, ensure_ascii=False, indent=1) + "\n", "utf-8")
    shown = json.dumps(whole_site.shown(), ensure_ascii=False).encode()
    Session.objects.all().delete()
    with closing(sqlite3.connect(home / "labelwright.sqlite3")) as database:
        database.execute("VACUUM INTO ?", [str(home / "copy")])
    content = (home / "copy").read_bytes()
    for path in (home, Path.home(), Path(sys.prefix), RELEASES.parents[2]):
        assert f"{path}/".encode() not in content, f"The database mentions {path}."

    (folder / "labelwright.sqlite3.gz").write_bytes(gzip.compress(content, mtime=0))
    (folder / "shown.json.gz").write_bytes(gzip.compress(shown, mtime=0))
    save(folder / "site.backup")
    saved_models.save_all(folder)
    _record_busy(folder)


def _record_busy(folder):
    from django.contrib.auth.models import User

    from labelwright.backup.saving import save

    with patch("labelwright.imports.tasks._ROWS_A_PART", 10):
        busy_site.fill(User.objects.get())
    save(folder / "busy.backup")
    (folder / "busy.json").write_text(json.dumps(busy_site.finish()) + "\n")


def main():
    with tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith("LABELWRIGHT_")]:
            del os.environ[name]
        os.environ.update(LABELWRIGHT_HOME=home, DATABASE_URL="", HF_HUB_CACHE=home, HF_HUB_OFFLINE="1")
        start_django()
        _record(Path(home), RELEASES / version("labelwright"))


if __name__ == "__main__":
    main()
