"""What 1,000 new rows cost in a project of 10,000 and in one of a million, on SQLite.

It is the CPU time of the upload, its preview, every job that follows, and the table's first page.
"""

import argparse
import io
import json
import logging
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any

import inputs
from selectolax.lexbor import LexborHTMLParser

KINDS = {"rows": ("labeling", "tables"), "ads": ("annotation", "ads"), "records": ("extraction", "records")}
COLUMNS = ["id", "title", "town", "price"]
NEW = 1000
MOST_GROWTH = 3
#: The first update is shown apart, since it is the one to find any keys that are not digested yet.
STEPS = {"add": "add", "first update": "update", "update": "update"}


def lines(kind: str, numbers: range) -> Iterator[str]:
    chance = random.Random(numbers.start)
    ads = [json.loads(line)["text"] for line in inputs.TAGGED_ADS.read_text("utf-8").splitlines()]
    if kind == "ads":
        for number in numbers:
            text = f"{chance.choice(ads)[:70]} {chance.choice(ads)[-70:]} Ref {number}"
            yield json.dumps({"id": f"A{number}", "text": text}) + "\n"
        return
    words = sorted({word for ad in ads for word in ad.split() if word.isalpha()})
    yield ",".join(COLUMNS) + "\n"
    for number in numbers:
        title = " ".join(chance.choices(words, k=3))
        yield f"A{number},{title},{chance.choice(words[:30])},{chance.uniform(1, 99):.2f}\n"


class Project:
    def __init__(self, kind: str) -> None:
        from django.contrib.auth.models import User
        from django.test import Client

        from labelwright.accounts import tokens
        from labelwright.projects.changes import create_project

        user = User.objects.get_or_create(username="user")[0]
        self.kind, self.project = kind, create_project(user, "Benchmark", KINDS[kind][0])
        self.client = Client(
            headers={"Host": "localhost", "Authorization": f"Bearer {tokens.issue(user, 'x')}"}
        )
        self.client.force_login(user)
        self.url, self.size = f"/projects/{self.project.pk}", 0

    def api(self, method: str, path: str, body: Any = None) -> Any:
        response = self.client.generic(
            method, f"/api{self.url}{path}", json.dumps(body or {}), "application/json"
        )
        assert response.status_code < 300, response.content
        return response.json() if response.content else None

    def run_jobs(self) -> None:
        from labelwright.jobs.running import run_job

        waiting = self.project.jobs.filter(state="queued").order_by("id")
        while job := waiting.exclude(whole=None).first() or waiting.first():
            run_job(job.pk, "benchmark")
        assert not self.project.jobs.filter(state="failed").exists()

    def add(self, count: int, mode: str = "") -> float:
        """Returns the CPU seconds."""
        file = io.BytesIO("".join(lines(self.kind, range(self.size, self.size + count))).encode())
        file.name = f"export-{self.size}.{'jsonl' if self.kind == 'ads' else 'csv'}"
        started, self.size = time.process_time(), self.size + count
        self.client.post(f"{self.url}/files/upload/{KINDS[self.kind][1]}/", {"files": file})
        if mode:
            self.client.post(f"{self.url}/files/{self.project.files.latest('pk').pk}/later/", {"mode": mode})
        page = self.client.get(f"{self.url}/files/preview/").text
        if self.project.jobs.filter(state="queued").exists():
            self.run_jobs()
            page = self.client.get(f"{self.url}/files/preview/").text
        assert not mode or f"{count:,} new" in page
        shown = LexborHTMLParser(page).css("input[form=accept]")
        self.client.post(
            f"{self.url}/files/accept/", {each.attributes["name"]: each.attributes["value"] for each in shown}
        )
        self.run_jobs()
        if mode:
            assert self.count() >= self.size
        return time.process_time() - started

    def count(self) -> int:
        key = self.api("GET", "/relations")["items"][0]["key"]
        return int(self.api("GET", f"/relations/{key}/rows?min_confidence=0")["count"])

    def fill(self, count: int) -> None:
        """With rows that are named, extracted or approved."""
        if self.kind == "records":
            self.api(
                "PUT", "/extraction/target", {"name": "t", "columns": [{"name": name} for name in COLUMNS]}
            )
        if self.kind == "ads":
            with inputs.TAGGED_ADS.open("rb") as file:
                self.client.post(f"/api{self.url}/annotation/files", {"file": file})
            self.run_jobs()
        self.add(count)
        if self.kind == "ads":
            self.api("POST", "/annotation/extract")
        elif self.kind == "records":
            self.api(
                "PUT", f"/extraction/sites/{self.api('GET', '/extraction/sites')['items'][0]['id']}/approval"
            )
        else:
            table = self.project.tables.get().pk
            for number, name in enumerate(COLUMNS, 1):
                self.api("PUT", f"/labeling/tables/{table}/columns/{number}/decision", {"name": name})
        self.run_jobs()
        assert self.count() >= count


def measure_here(kind: str, count: int) -> dict[str, float]:
    from labelwright.serving.startup import prepare_database, start_django

    start_django()
    prepare_database()
    from django.conf import settings

    settings.BROKER_URL = "memory://localhost"
    logging.disable(logging.INFO)
    seconds = {}
    for size in (NEW, count):  # The first only loads the code.
        project = Project(kind)
        project.fill(size)
        seconds = {step: project.add(NEW, mode) for step, mode in STEPS.items()}
    return seconds


def measure(kind: str, count: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as home:
        settings = {
            "LABELWRIGHT_HOME": home,
            "DATABASE_URL": "",
            "LABELWRIGHT_NAMING_MODEL": "none",
            "OPENBLAS_NUM_THREADS": "1",
        }
        command = [sys.executable, __file__, kind, "--here", str(count)]
        seconds: dict[str, float] = json.loads(subprocess.check_output(command, env=os.environ | settings))
    print(
        f"{count:,} {kind}:",
        ", ".join(f"{step} {spent:.2f} s" for step, spent in seconds.items()),
        flush=True,
    )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--sizes", nargs=2, type=int, default=[10_000, 1_000_000])
    parser.add_argument("--here", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.here:
        json.dump(measure_here(arguments.kind, arguments.here), sys.stdout)
        return
    small, large = (measure(arguments.kind, count) for count in arguments.sizes)
    growth = {step: large[step] / small[step] for step in STEPS}
    print(", ".join(f"{step}: {times:.1f} times" for step, times in growth.items()))
    if max(growth.values()) > MOST_GROWTH:
        sys.exit(f"Missed: new rows may cost at most {MOST_GROWTH} times as much in the large project.")


if __name__ == "__main__":
    main()
