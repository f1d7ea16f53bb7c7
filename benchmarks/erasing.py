"""A person saves one ad after another: first undisturbed, then while a project of 300,000 ads is erased."""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import measure
import served

MOST_SLOWING = 10
IDLE_SECONDS = 15
SECONDS_BETWEEN_SAVES = 0.1

# In SQL, which takes a tenth of the time of an import and an extraction. The digests are in no order, as
# real ones are, so that each deleted ad touches its own pages of their indexes.
_FILL = """
import io
from django.db import connection, transaction
from annotation.models import Corpus
from labelwright.projects import changes, erasing, uploads
admin = User.objects.get(username="admin")
project = changes.create_project(admin, "To erase", "annotation")
uploads.store_upload(project, admin, "ads.txt", io.BytesIO(bytes(150 * {ads})))
with transaction.atomic(), connection.cursor() as cursor:
    cursor.execute('''
        INSERT INTO annotation_ad (corpus_id, number, digest, duplicate, state, revision, text, extras)
        WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {ads})
        SELECT %s, n, n * 2654435761 %% 4294967296, false, 'new', 0, %s || n, '' FROM numbers
    ''', [corpus := Corpus.of(project).pk, "Sunny flat by the park, two beds. " * 4])
    cursor.execute('''
        INSERT INTO annotation_suggestion (ad_id, spans, confidence)
        SELECT id, %s, 0.9 FROM annotation_ad WHERE corpus_id = %s
    ''', [str([[0, 5, 1, 0, 0.9]] * 6), corpus])
changes.move_to_bin(project, admin)
erasing.empty_log()
print(project.pk, flush=True)
"""
# Until the rows are gone and SQLite's file is rewritten, or that is put off.
_WAIT = """
import time
while Project.with_erased.filter(pk=project.pk).exists():
    time.sleep(0.5)
time.sleep(3)
print("put off" if Erasure.objects.exclude(compact_at=None).exists() else "done")
"""


def save_until(site: served.Site, is_over: Callable[[], bool], title: str) -> list[float]:
    """How long each save took. A skip starts no training, so that only the erasing can slow it."""
    times, tagger = [], f"/{site.project}/annotation/tag"
    with site.browser(site.sessions[0]) as client:
        ad = client.post(f"{tagger}/news/", json={}).raise_for_status().json()["upcoming"][0]
        save = {"ad": ad["id"], "spans": [], "state": "skipped", "revision": ad["revision"]}
        while not is_over():
            save |= {"base": save["revision"], "revision": save["revision"] + 1}
            started = time.perf_counter()
            client.post(f"{tagger}/save/", json=save).raise_for_status()
            times.append(1000 * (time.perf_counter() - started))
            time.sleep(SECONDS_BETWEEN_SAVES)
    print(
        f"{title}: {len(times)} saves, median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"
    )
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ads", type=int, default=300_000)
    parser.add_argument("--postgres", default="", help="Such as postgresql:///postgres. Without it, SQLite.")
    arguments = parser.parse_args()
    with served.site("annotation", annotators=1, postgres=arguments.postgres) as site:
        site.add_ads(1000)
        script = _FILL.format(ads=arguments.ads) + _WAIT
        command = [sys.executable, measure.ROOT / "manage.py", "shell", "-v", "0", "-c", script]
        with subprocess.Popen(
            command, env=site.environment("server"), stdout=subprocess.PIPE, text=True
        ) as shell:
            try:
                erased = int(shell.stdout.readline())
                until = time.monotonic() + IDLE_SECONDS
                idle = save_until(site, lambda: time.monotonic() > until, "idle")
                with ThreadPoolExecutor(1) as pool, site.browser(site.admin_session) as admin:
                    started = time.monotonic()
                    pressed = pool.submit(admin.post, f"/{erased}/erase/")
                    pressed.add_done_callback(lambda _: pressed.result().is_success or shell.kill())
                    busy = save_until(site, lambda: shell.poll() is not None, "while erasing")
            finally:
                shell.kill()
            if shell.returncode:
                sys.exit("The project was not erased.")
            seconds = time.monotonic() - started
            answered, rewriting = pressed.result().elapsed.total_seconds(), shell.stdout.read().strip()
    print(f"Answered in {1000 * answered:.0f} ms, over in {seconds:.0f} s. Compacting: {rewriting}")
    slowing = max(busy) / statistics.median(idle)
    print(f"The slowest save took {slowing:.1f} times the median idle one")
    if slowing > MOST_SLOWING:
        sys.exit(f"Missed: at most {MOST_SLOWING} times.")


if __name__ == "__main__":
    main()
