"""Time and peak memory of exporting a large table in each format, and of a backup and its restore.

Each step is the product's own job or command, in a process of its own, on a site made for the run.
It fails if a step passes 300 MB, or if an export is not three times as fast as in release 0.1.0.
"""

import argparse
import csv
import os
import random
import sqlite3
import sys
import tempfile
import uuid
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path

from measure import LABELWRIGHT, Cost, release, run

from labelwright.files.writers import WRITERS
from labelwright.serving.startup import prepare_database, start_django

_MOST_MEGABYTES, _LEAST_SPEED_UP = 300, 3
_STEPS = [*WRITERS, "postgres", "backup"]
_RELEASED = ["csv", "safe-csv", "xlsx", "jsonl", "parquet", "sqlite", "sql", "postgres"]
_SETTING = "LABELWRIGHT_CONNECTION_BENCHMARK"


def _write_table(path: Path, rows: int) -> None:
    chance = random.Random(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [
                f"{number:08}",
                f"Item {chance.getrandbits(64):x}, as new",
                chance.randrange(1950, 2025),
                f"{chance.uniform(1, 9999):.2f}",
                date(2020, 1, 1) + timedelta(chance.randrange(2000)),
                chance.choice(["true", "false"]),
            ]
            for number in range(rows)
        )


def _run_job(kind: str) -> None:
    from labelwright.jobs.models import Job, State
    from labelwright.jobs.running import run_job

    job = Job.objects.filter(kind=kind).latest("pk")
    run_job(job.pk, worker="benchmark")
    job.refresh_from_db()
    if job.state != State.DONE:
        sys.exit(job.error)


def _import(path: Path) -> None:
    from django.contrib.auth.models import User

    from labeling.services.file_kinds import TABLES
    from labelwright.imports import services as imports
    from labelwright.projects.changes import create_project
    from labelwright.relations import catalogue
    from labelwright.relations.table import current

    prepare_database()
    user = User.objects.create_user("benchmark")
    with path.open("rb") as file:
        imports.add(project := create_project(user, "Benchmark", "labeling"), user, TABLES, path.name, file)
    _run_job("imports.import")
    current(catalogue.of_project(project)[0])


def _export(file_format: str, rows: int) -> None:
    from labelwright.projects.models import Project
    from labelwright.relations import catalogue, connections, exports
    from labelwright.relations.models import Access
    from labelwright.relations.selection import Selection

    project, table = Project.objects.get(), f"benchmark_{uuid.uuid4().hex}"
    user = project.memberships.get().user
    destination = exports.Destination(file_format, "benchmark", table)
    project.connection_grants.get_or_create(connection="benchmark", access=Access.WRITE)
    export = exports.start(catalogue.of_project(project)[0], user, Selection(), destination)
    _run_job("relations.export")
    export.refresh_from_db()
    if file_format == "postgres":
        with connections.connect(project, "benchmark", Access.WRITE) as connection:
            [(export.rows,)] = connection.execute(f"SELECT count(*) FROM {table}").fetchall()
            connection.execute(f"DROP TABLE {table}")
    if export.rows != rows:
        sys.exit(f"{export.rows} rows came out of {rows}.")


def _measure(steps: list[str], rows: int, folder: Path, script: Path) -> dict[str, Cost]:
    """With the release to which this copy of the script belongs."""
    os.environ.update(
        LABELWRIGHT_HOME=str(folder / "home"), DATABASE_URL="", PYTHONPATH=str(script.parents[1])
    )
    itself = [sys.executable, script, "--rows", rows, "--inside"]
    _write_table(folder / "items.csv", rows)
    run([*itself, "import"])
    commands = {step: [*itself, step] for step in steps if step != "backup"}
    if "backup" in steps:
        commands["backup"] = [*LABELWRIGHT, "backup", folder / "site.backup"]
        commands["restore"] = [*LABELWRIGHT, "restore", "--replace", folder / "site.backup"]
    costs = {}
    for step, command in commands.items():
        cost = run(command)
        costs[step] = cost if step in {"backup", "restore"} else replace(cost, seconds=_job_seconds(folder))
    return costs


def _job_seconds(folder: Path) -> float:
    """From the request to the stored file. A worker is running by then, so its start is left out."""
    with closing(sqlite3.connect(folder / "home" / "labelwright.sqlite3")) as database:
        times = database.execute("SELECT created_at, finished_at FROM jobs_job ORDER BY id DESC").fetchone()
    started, finished = map(datetime.fromisoformat, times)
    return (finished - started).total_seconds()


def _compare(steps: list[str], rows: int) -> list[str]:
    """What was missed."""
    with tempfile.TemporaryDirectory() as ours, release() as old:
        now = _measure(steps, rows, Path(ours), Path(__file__).resolve())
        shared = [step for step in steps if step in _RELEASED]
        before = _measure(shared, rows, old, old / "benchmarks" / Path(__file__).name) if shared else {}
    missed = [f"{step}: memory" for step, cost in now.items() if cost.peak_megabytes > _MOST_MEGABYTES]
    for step, cost in now.items():
        print(f"{step:12} {cost}")
        if step in before:
            times = before[step].seconds / cost.seconds
            print(f"{'  0.1.0':12} {before[step]}; now {times:.1f} times as fast")
            missed += [f"{step}: speed"] * (times < _LEAST_SPEED_UP)
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--only", nargs="+", choices=_STEPS, default=_STEPS)
    parser.add_argument("--inside", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inside:
        start_django()
        from django.conf import settings

        settings.BROKER_URL = "memory://localhost"
        if options.inside == "import":
            _import(settings.DATA_FOLDER.parent / "items.csv")
        else:
            _export(options.inside, options.rows)
        return
    steps = [step for step in options.only if step != "postgres" or _SETTING in os.environ]
    if steps != options.only:
        print(f"Skipped postgres: set {_SETTING} to a database in which a table may be made and dropped.")
    if missed := _compare(steps, options.rows):
        sys.exit(f"Missed: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
