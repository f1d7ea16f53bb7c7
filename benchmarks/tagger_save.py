"""Save-and-next on a small corpus and on a large one: python benchmarks/tagger_save.py [SMALL LARGE]

Each corpus has a fifth of its ads tagged, and a database of its own (SQLite; or an empty one of
PostgreSQL's that DATABASE_URL names, which both then share). A save is the tagger's whole request: it stores
the tags, and returns the next ads. No worker runs meanwhile.
"""

import io
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import inputs

SIZES = [1_000, 100_000]
SAVES = 100


def corpus_lines(size: int) -> Iterator[str]:
    """The sample's tagged ads, made distinct by a reference number. Few spans keep the set-up short."""
    items = [json.loads(line) for line in inputs.TAGGED_ADS.read_text("utf-8").splitlines()]
    tagged = [item for item in items if item["label"]]
    for number in range(size):
        item = tagged[number % len(tagged)]
        spans = [] if number % 5 else item["label"][:3]
        yield json.dumps({"text": f"{item['text']} Ref. {number}", "label": spans}) + "\n"


def new_corpus(size: int) -> tuple[Any, Any]:
    import django
    from django.core.management import call_command

    django.setup()
    call_command("migrate", verbosity=0)
    from django.contrib.auth.models import User

    from annotation.models import Corpus
    from annotation.services.files import ADS
    from labelwright.imports import jobs, services
    from labelwright.jobs.running import run_job
    from labelwright.projects.changes import create_project

    user = User.objects.create_user(f"benchmark-{os.getpid()}")
    project = create_project(user, "Benchmark", "annotation")
    file = services.add(project, user, ADS, "ads.jsonl", io.BytesIO("".join(corpus_lines(size)).encode()))
    run_job(jobs.start(file, user).pk, "benchmark")
    return Corpus.of(project), user


def measure(size: int) -> dict[str, Any]:
    started = time.process_time()
    corpus, user = new_corpus(size)
    import_seconds = time.process_time() - started
    from django.db import connection
    from django.test import Client
    from django.urls import reverse

    client = Client(headers={"Host": "localhost", "X-Requested-With": "fetch"})
    client.force_login(user)

    def post(name: str, body: dict[str, Any]) -> Any:
        response = client.post(
            reverse(f"annotation:tag_{name}", args=[corpus.project_id]), body, "application/json"
        )
        assert response.status_code == 200, response.text
        return response.json()

    def count(execute: Any, *arguments: Any) -> Any:
        queries[-1] += 1
        return execute(*arguments)

    news, seconds, cpu_seconds, queries = post("news", {}), [], [], []
    for _ in range(SAVES):
        ad, attribute = news["upcoming"][0], news["attributes"][0]["id"]
        spans = [{"start": a, "end": b, "attribute": attribute, "meta": False} for a, b in ad["tokens"][:12]]
        queries.append(0)
        with connection.execute_wrapper(count):
            started, cpu = time.perf_counter(), time.process_time()
            news = post("save", {"ad": ad["id"], "state": "tagged", "spans": spans, "base": 0, "revision": 2})
            seconds.append(time.perf_counter() - started)
            cpu_seconds.append(time.process_time() - cpu)
    assert news["done"] == len(range(0, size, 5)) + SAVES
    return {
        "ms": 1000 * statistics.median(seconds),
        "cpu_ms": 1000 * statistics.median(cpu_seconds),
        "queries": Counter(queries).most_common(1)[0][0],
        "import_seconds": import_seconds,
    }


def in_a_fresh_site(size: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as home:
        settings = {"LABELWRIGHT_HOME": home, "DJANGO_SETTINGS_MODULE": "labelwright.settings"}
        command = [sys.executable, __file__, "--one", str(size)]
        return json.loads(
            subprocess.run(command, env=os.environ | settings, check=True, stdout=subprocess.PIPE).stdout
        )


def main() -> None:
    if sys.argv[1:2] == ["--one"]:
        print(json.dumps(measure(int(sys.argv[2]))))
        return
    results = []
    for size in [int(given) for given in sys.argv[1:]] or SIZES:
        results.append(result := in_a_fresh_site(size))
        print(
            f"{size:>9,} ads: {result['queries']} queries, median {result['ms']:.1f} ms "
            f"({result['cpu_ms']:.1f} ms of CPU); set up in {result['import_seconds']:.0f} s of CPU"
        )
    small, large = results[0], results[-1]
    print(f"Large against small: {large['ms'] / small['ms']:.2f} times the time (at most 2).")
    if large["queries"] != small["queries"] or large["ms"] > 2 * small["ms"]:
        sys.exit("Save-and-next grows with the corpus.")


if __name__ == "__main__":
    main()
