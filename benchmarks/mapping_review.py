"""The mapping workflow's jobs and pages on one large site: python benchmarks/mapping_review.py [RECORDS...]

It runs in one process, on made-up records, in a data folder that it throws away.
"""

import io
import json
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any

import django
import inputs


def records(count: int, sites: int = 1) -> io.BytesIO:
    out = io.BytesIO()
    for number, book in enumerate(inputs.books(count)):
        record = {"source": f"shop {number % sites:04}", "elements": [{"text": text} for text in book]}
        out.write(json.dumps(record).encode() + b"\n")
    return out


def run_job(project: Any) -> None:
    """The oldest that waits."""
    from labelwright.jobs import running

    running.run_job(project.jobs.filter(state="queued").earliest("id").pk, "benchmark")
    assert not project.jobs.filter(state="failed").exists()


def run_jobs(project: Any) -> None:
    while project.jobs.filter(state="queued").exists():
        run_job(project)


def timed(title: str, work: Callable[[], object], times: int = 1) -> None:
    walls, cpus = [], []
    for _ in range(times):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    print(f"  {title:24} {median(walls):8.3f} s ({median(cpus):.3f} s of CPU)", flush=True)


def measure(count: int) -> None:
    from django.contrib.auth.models import User
    from django.test import Client
    from django.urls import reverse

    from extraction.selectors import sites
    from extraction.services import files, targets
    from labelwright.files.schemas import Column
    from labelwright.imports import services as imports
    from labelwright.projects.changes import create_project

    user = User.objects.create_user(f"user-{count}")
    project = create_project(user, "Benchmark", "extraction")
    client = Client(headers={"Host": "127.0.0.1", "HX-Request": "true"})
    client.force_login(user)

    def run_import_jobs() -> None:
        while project.files.filter(state="importing").exists():
            run_job(project)

    def ask(name: str, *ids: object, post: dict[str, object] | None = None, query: str = "") -> None:
        url = reverse(name, args=[project.pk, *ids]) + query
        assert (client.post(url, post) if post else client.get(url)).status_code == 200

    columns = [
        Column("title", required=True),
        Column("author"),
        Column("price", "number"),
        Column("isbn", key=True),
    ]
    target = targets.create(project, user, "books", columns)
    imports.add(project, user, files.RECORDS, "shop.jsonl", records(count))
    print(f"{count:,} records")
    timed("read the file", lambda: run_job(project))
    timed("store", run_import_jobs)
    timed("train and suggest", lambda: run_jobs(project))
    [status] = sites.of_sites(target)
    site, form = (
        status.site.pk,
        {f"field-{slot}": column or "" for slot, column in status.mapping().items()},
    )
    choices = iter([column.pk for column in target.columns()] * 5)
    timed("show the site", lambda: ask("extraction:site", site), 9)
    timed(
        "change a field",
        lambda: ask("extraction:choose", site, post={**form, "slot": 0, "field-0": next(choices)}),
        9,
    )
    timed("approve", lambda: ask("extraction:approve", site, post={**form, "last_set": status.shown[-1].pk}))
    timed("make the rows", lambda: (ask("relations:table", "table"), run_jobs(project)))
    timed("show the last rows", lambda: ask("relations:table", "table", query=f"?page={count}"), 5)
    timed("download as CSV", lambda: ask("relations:download", "table", "csv"))
    print(f"  peak memory so far {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


@contextmanager
def scratch_site() -> Iterator[None]:
    from django.core.management import call_command

    with tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.endswith(("DATABASE_URL", "BROKER_URL"))]:
            del os.environ[name]
        os.environ.update(LABELWRIGHT_HOME=home, DJANGO_SETTINGS_MODULE="labelwright.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        yield


def main() -> None:
    with scratch_site():
        for count in map(int, sys.argv[1:] or ["10000", "100000"]):
            measure(count)


if __name__ == "__main__":
    main()
