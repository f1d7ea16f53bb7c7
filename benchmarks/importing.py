"""The CPU time from an upload through the API to the end of its import, on SQLite, beside release 0.1.0."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import inputs
import measure

# The workflow, its route for uploads, and the options.
KINDS = {
    "rows": ("labeling", "tables", {}),
    "ads": ("annotation", "files", {"format": "lines"}),
    "records": ("extraction", "sources", {}),
}
TARGET = {"name": "books", "columns": [{"name": name} for name in ("title", "author", "price", "isbn")]}
# With those of 0.1.0. The models' jobs, which follow, are not run.
IMPORT_JOBS = {"imports.import", "labeling.import", "annotation.import", "extraction.read"}


def import_here(kind: str, path: Path) -> dict[str, float]:
    """With whichever release is on the path."""
    from labelwright.serving.startup import prepare_database, start_django

    start_django()
    prepare_database()
    from django.conf import settings
    from django.contrib.auth.models import User
    from django.test import Client

    from labelwright.accounts import tokens
    from labelwright.jobs.running import run_job
    from labelwright.projects.changes import create_project

    assert Path(tokens.__file__).is_relative_to(Path.cwd())
    settings.BROKER_URL = "memory://localhost"
    workflow, route, options = KINDS[kind]
    user = User.objects.create_user("user")
    project = create_project(user, "Benchmark", workflow)
    client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {tokens.issue(user, 'x')}"})
    url = f"/api/projects/{project.pk}/{workflow}"
    if kind == "records":
        assert client.put(f"{url}/target", TARGET, "application/json").status_code < 300
    client.get(f"{url}/{route}")
    started = time.process_time()
    with path.open("rb") as file:
        response = client.post(f"{url}/{route}", {"file": file, **options})
    assert response.status_code == 201, response.content
    waiting = project.jobs.filter(state="queued").order_by("id")
    while job := waiting.exclude(whole=None).first() or waiting.filter(kind__in=IMPORT_JOBS).first():
        run_job(job.pk, "benchmark")
    seconds = time.process_time() - started
    assert not project.jobs.filter(state="failed").exists()
    (made,) = client.get(f"{url}/{route}").json()["items"]
    size = sum(each.stat().st_size for each in settings.DATA_FOLDER.glob("labelwright.sqlite3*"))
    count = made["rows" if kind == "rows" else "kept"]
    return {"seconds": seconds, "count": count, "megabytes": size / 1e6}


def import_with(source: Path, kind: str, path: Path, count: int) -> float:
    with tempfile.TemporaryDirectory() as home:
        settings = {"PYTHONPATH": str(source), "LABELWRIGHT_HOME": home, "DATABASE_URL": ""}
        command = [sys.executable, Path(__file__).resolve(), kind, "--here", path]
        environment = os.environ | settings | {"OPENBLAS_NUM_THREADS": "1"}
        found = json.loads(subprocess.check_output(command, cwd=source, env=environment))
    if found["count"] != count:
        sys.exit(f"Only {found['count']:,} {kind} were imported.")
    name = "now" if source == measure.ROOT else "0.1.0"
    print(f"{count:,} {kind}, {name}: {found['seconds']:.1f} s of CPU, {found['megabytes']:.0f} MB stored")
    return found["seconds"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("count", nargs="?", type=int, default=1_000_000)
    parser.add_argument("--here", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    kind, count = arguments.kind, arguments.count
    if arguments.here:
        json.dump(import_here(kind, arguments.here), sys.stdout)
        return
    with tempfile.TemporaryDirectory() as folder, measure.release() as release:
        path = getattr(inputs, f"write_{kind}")(Path(folder), count)
        now, released = (import_with(source, kind, path, count) for source in (measure.ROOT, release))
    if now > released:
        sys.exit("Missed: importing must be no slower than in 0.1.0.")


if __name__ == "__main__":
    main()
