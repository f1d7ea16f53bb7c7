"""The table page of a million ads, beside bare DuckDB, a small table and an extraction.

python benchmarks/table_page.py [ADS]
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import inputs
import measure

SMALL = 10_000
PEOPLE, MOST_MEGABYTES = 8, 600
# Timing is noisy.
SAME_WITHIN = 1.25


def run_jobs(project: Any) -> dict[str, float]:
    """The CPU seconds of each kind."""
    from labelwright.jobs.running import run_job

    waiting, spent = project.jobs.filter(state="queued").order_by("id"), dict[str, float]()
    while job := waiting.exclude(whole=None).first() or waiting.first():
        kind, started = (job.whole or job).kind, time.process_time()
        run_job(job.pk, "benchmark")
        spent[kind] = spent.get(kind, 0) + time.process_time() - started
    if failed := project.jobs.filter(state="failed").first():
        sys.exit(failed.error)
    return spent


class Page:
    """One person at a project's table."""

    def __init__(self, name: str) -> None:
        from django.test import Client

        from labelwright.projects.models import Project

        self.project = Project.objects.get(name=name)
        self.client = Client(headers={"Host": "localhost"})
        self.client.force_login(self.project.memberships.get().user)
        self.url = f"/projects/{self.project.pk}/relations/ads/"

    def get(self, view: str = "", **query: object) -> str:
        response = self.client.get(self.url + view, query)
        assert response.status_code == 200, response.text
        return response.text

    def post(self, view: str, **fields: object) -> None:
        response = self.client.post(self.url + view, fields, headers={"HX-Request": "true"})
        assert response.status_code < 300, response.text

    def filtered(self, turn: int) -> dict[str, object]:
        """Another for each turn, so that no count is remembered."""
        return {"from:rent": 500 + turn, "sort": "rent", "descending": "on"}


def fill(name: str, count: int, folder: Path) -> float:
    """Returns the CPU seconds from starting the extraction until the table shows its rows."""
    from django.contrib.auth.models import User

    from annotation.models import Corpus
    from annotation.services import files, jobs
    from labelwright.imports import services as imports
    from labelwright.projects.changes import create_project

    user, _made = User.objects.get_or_create(username="benchmark")
    project = create_project(user, name, "annotation")
    for path, options in ((inputs.TAGGED_ADS, {}), (inputs.write_ads(folder, count), {"format": "lines"})):
        with path.open("rb") as content:
            imports.add(project, user, files.ADS, path.name, content, options)
    run_jobs(project)
    jobs.extract(Corpus.of(project), user)
    spent = run_jobs(project)
    Page(name).get()
    for kind, seconds in run_jobs(project).items():
        spent[kind] = spent.get(kind, 0) + seconds
    print(f"{count:,} ads, CPU seconds:", *(f"{kind} {seconds:.0f};" for kind, seconds in spent.items()))
    return sum(spent.values())


def median_ms(step: Callable[[int], object]) -> float:
    step(100)
    spent = []
    for turn in range(11):
        started = time.perf_counter()
        step(turn)
        spent.append(1000 * (time.perf_counter() - started))
    return statistics.median(spent)


def bare_queries(page: Page) -> Callable[[int], object]:
    """The count, the flags and the rows, each as one would write it."""
    from labelwright.relations import catalogue
    from labelwright.relations.parts import duck
    from labelwright.relations.table import current

    table = current(catalogue.of_project(page.project)[0])
    rent = next(f'"value {each.id}"::DOUBLE' for each in table.columns if each.name == "rent")
    flags = ", ".join(f'count("flag {each.id}")' for each in table.flaggable)
    shown = ", ".join(f'"value {each.id}"' for each in table.columns if each.shown)
    rows = f"read_parquet([{', '.join(map(duck.literal, table.files))}]) WHERE {rent} >= ?"
    queries = [
        f"SELECT count(*), {flags} FROM {rows}",
        f"SELECT {shown} FROM {rows} ORDER BY {rent} DESC LIMIT 50",
    ]
    return lambda turn: [duck.run(query, [500 + turn]) for query in queries]


def visit(person: int) -> None:
    page = Page("large")
    for turn in range(3):
        html = page.get(**page.filtered(20 * person + turn), search="garden" * (turn == 2))
        for url in re.findall(r'hx-get="([^"]*/profile/[^"]*)"', html):
            assert page.client.get(url.replace("&amp;", "&")).status_code == 200
        page.get("summary/", by="district", of="rent")


def crowd() -> None:
    """In a process of its own, with a thread for each person, as the web server has."""
    started = time.perf_counter()
    with ThreadPoolExecutor(PEOPLE) as pool:
        list(pool.map(visit, range(PEOPLE)))
    megabytes = measure.peak_megabytes()
    seconds = time.perf_counter() - started
    print(f"{PEOPLE} people, three pages each with all profiles: {seconds:.0f} s, {megabytes:.0f} MB")
    sys.exit(megabytes > MOST_MEGABYTES)


def missed(extracting: float) -> list[str]:
    large, small = Page("large"), Page("small")
    page, bare = median_ms(lambda turn: large.get(**large.filtered(turn))), median_ms(bare_queries(large))
    empty = median_ms(lambda turn: small.get(**{"from:rent": 10**9 + turn}))
    profile = median_ms(lambda turn: large.get("column/profile/", of="rent", **large.filtered(turn)))
    print(f"A filtered, sorted page {page:.0f} ms; bare DuckDB {bare:.0f}; an empty page {empty:.0f}")
    print(f"A profile {profile:.0f} ms")
    edits = [
        median_ms(
            lambda turn, each=each: each.post("cell/edit/", row=5000 + turn, of="rent", value=time.time())
        )
        for each in (large, small)
    ]
    print(f"An edit {edits[0]:.0f} ms; at {SMALL:,} rows {edits[1]:.0f}")
    is_too_large = subprocess.run([sys.executable, __file__, "crowd"], check=False).returncode
    started = time.process_time()
    large.post("rules/?of=rent", type="number", minimum=int(time.time()) % 300)
    large.get()
    run_jobs(large.project)
    rule = time.process_time() - started
    print(f"A changed rule {rule:.0f} CPU seconds; extracting {extracting:.0f}")
    checks = {
        "the page": page > 2 * bare + empty,
        "an edit": edits[0] > SAME_WITHIN * edits[1],
        "memory": is_too_large,
        "a changed rule": rule > extracting / 10,
    }
    return [name for name, is_missed in checks.items() if is_missed]


def start() -> None:
    from labelwright.serving.startup import prepare_database, start_django

    start_django()
    prepare_database()
    from django.conf import settings

    settings.BROKER_URL = "memory://localhost"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(LABELWRIGHT_HOME=folder, DATABASE_URL="", OPENBLAS_NUM_THREADS="1")
        start()
        fill("small", SMALL, Path(folder))
        names = missed(fill("large", int(sys.argv[1]) if sys.argv[1:] else 1_000_000, Path(folder)))
    sys.exit(f"Missed: {', '.join(names)}." if names else 0)


if __name__ == "__main__":
    if sys.argv[1:] == ["crowd"]:
        start()
        crowd()
    else:
        main()
