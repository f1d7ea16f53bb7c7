"""Real processes, killed at bad moments."""

import itertools
import json
import sqlite3
import threading
from contextlib import closing, suppress
from importlib.resources import files
from pathlib import Path

import httpx

from labelwright.jobs import kinds
from tests.support.processes import wait_for

ADS = "".join(
    json.dumps(
        {"text": f"{n % 4} beds, ref {n}", "label": [[0, 1, "rooms"], [2, 6, "unit"]] if n < 6 else []}
    )
    + "\n"
    for n in range(30)
)
TARGET_ROWS = len(files("extraction").joinpath("sample/books.csv").read_bytes().splitlines()) - 1
SITES = list(files("extraction").joinpath("sample/sites").iterdir())


def exported_lines(visitor, project):
    relation = visitor.api("get", f"/{project}/relations")["items"][0]
    wanted = {"format": "jsonl", "min_confidence": 0, "origin": True}
    export = visitor.api("post", f"/{project}/relations/{relation['key']}/exports", json=wanted)
    visitor.wait_for_jobs(project)
    return (
        visitor.get(f"/api/projects/{project}/exports/{export['id']}/file")
        .raise_for_status()
        .text.splitlines()
    )


def name_a_table(visitor):
    project = visitor.new_project("labeling")
    content = "".join(f"item {n},{1900 + n % 100}\n" for n in range(2500))
    table = visitor.api("post", f"/{project}/labeling/tables", files={"file": ("t.csv", content)})["id"]
    visitor.submit(f"/projects/{project}/files/upload/documents/", files={"files": ("a.txt", "Some words.")})
    visitor.wait_for_jobs(project)
    columns = visitor.api("get", f"/{project}/labeling/tables/{table}/columns")["items"]
    assert [bool(column["proposed"]) for column in columns] == [True, True]
    # Large enough to be compared in a job.
    later = "".join(f"item {n},{1900 + n % 100}\n" for n in range(40_000))
    visitor.submit(f"/projects/{project}/files/upload/tables/", files={"files": ("t2.csv", later)})
    visitor.wait_for_jobs(project)
    assert "2,500 the same" in visitor.get(f"/projects/{project}/files/preview/").text
    return project, 2500


def tag_ads(visitor):
    project, borrower = visitor.new_project("annotation"), visitor.new_project("annotation")
    for each in (project, borrower):
        visitor.api("post", f"/{each}/annotation/files", files={"file": ("ads.jsonl", ADS)})
        visitor.wait_for_jobs(each)
    for job in ("extract", "quality"):
        visitor.api("post", f"/{project}/annotation/{job}")
    visitor.submit(f"/projects/{project}/annotation/review/compare/")
    first, second, *_ = visitor.api("get", f"/{project}/annotation/attributes")["items"]
    visitor.submit(f"/projects/{project}/annotation/attributes/{first['id']}/merge/", into=second["id"])
    visitor.submit(f"/projects/{borrower}/annotation/setup/borrow/", project=project)
    visitor.wait_for_jobs(borrower)
    visitor.wait_for_jobs(project)
    visitor.api("post", f"/{project}/annotation/files", files={"file": ("new.txt", "7 beds, ref 99\n")})
    return project, len(ADS.splitlines()) + 1


def map_records(visitor):
    project = int(visitor.submit("/new/extraction/sample/").url.path.split("/")[2])
    visitor.wait_for_jobs(project)
    sites = visitor.api("get", f"/{project}/extraction/sites")["items"]
    assert len(sites) == len(SITES)
    for site in sites:
        visitor.api("put", f"/{project}/extraction/sites/{site['id']}/approval")
    visitor.api("post", f"/{project}/extraction/quality")
    visitor.api("put", f"/{project}/relations/table/linking", json={})
    assert {source["known"] for source in visitor.api("get", f"/{project}/extraction/sources")["items"]} == {
        0
    }
    return project, TARGET_ROWS + sum(site["records"] for site in sites)


def holds_project(home, project):
    with closing(sqlite3.connect(home / "labelwright.sqlite3")) as database:
        return database.execute("SELECT 1 FROM projects_project WHERE id = ?", [project]).fetchall()


def test_every_kind_of_job_outlives_its_worker_and_doubles_nothing(serve, tmp_path):
    (crashes := tmp_path / "crashes").mkdir()
    server = serve(PYTHONPATH=str(Path(__file__).parent / "crashing"), CRASHES=str(crashes))
    visitor = server.sign_in().use_api()
    for workflow in (name_a_table, tag_ads, map_records):
        project, rows = workflow(visitor)
        visitor.wait_for_jobs(project)
        lines = exported_lines(visitor, project)
        assert len(lines) == len(set(lines)) == rows
    # The mapping, with its linking and exports.
    for step in ("delete", "erase"):
        visitor.submit(f"/projects/{project}/{step}/")
    wait_for(lambda: not holds_project(server.home, project))
    killed = {marker.name for marker in crashes.iterdir()}
    assert {name.split()[0] for name in killed} == set(kinds._kinds)
    split = [key for key, kind in kinds._kinds.items() if kind.part_function]
    assert {f"{key} {stage}" for key in split for stage in ("part", "finish")} <= killed


def test_no_acknowledged_save_is_lost_when_the_server_is_killed(serve):
    server = serve()
    visitor = server.sign_in().use_api()
    project = visitor.new_project("annotation")
    content = "".join(f"Flat number {n}\n" for n in range(2000))
    visitor.api("post", f"/{project}/annotation/files", files={"file": ("ads.txt", content)})
    visitor.api("post", f"/{project}/annotation/attributes", json={"name": "type"})
    visitor.wait_for_jobs(project)
    changes = visitor.api("get", f"/{project}/history")["count"]
    tags, ids, acknowledged = {"spans": [{"start": 0, "end": 4, "attribute": "type"}]}, itertools.count(1), []

    def save_until_it_dies():
        with suppress(httpx.TransportError):
            for ad in ids:
                visitor.api("put", f"/{project}/annotation/ads/{ad}/tags", json=tags)
                acknowledged.append(ad)

    savers = [threading.Thread(target=save_until_it_dies) for _ in range(4)]
    for saver in savers:
        saver.start()
    wait_for(lambda: len(acknowledged) > 20)
    workers = server.workers()
    server.process.kill()
    for saver in savers:
        saver.join()
    for worker in workers:
        worker.kill()

    visitor = serve().sign_in().use_api()
    ads = [visitor.api("get", f"/{project}/annotation/ads/{ad}") for ad in range(1, next(ids))]
    saved = {
        ad["id"]: [s for s in ad["spans"] if not s["suggested"]] for ad in ads if ad["state"] == "tagged"
    }
    assert set(acknowledged) <= set(saved)
    assert {len(spans) for spans in saved.values()} == {1}
    assert visitor.api("get", f"/{project}/history")["count"] == changes + len(saved)
    visitor.wait_for_jobs(project)
