import hashlib
import io
import tempfile
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.db import connection
from selectolax.lexbor import LexborHTMLParser

from labelwright.files.writers import WRITERS
from labelwright.jobs import queue
from labelwright.jobs.models import Job, State
from labelwright.projects.models import Upload, UploadChunk
from labelwright.relations import tasks
from labelwright.relations.models import Export
from tests.relations.toy import Car
from tests.support.site import HTMX, client_of

APPROVED = b'make,year,price\r\nFord,2009,"1.250,50"\r\n<b>Fiat</b>,,on request\r\n'


def makes(content):
    return [line.split(",")[0] for line in content.decode().splitlines()[1:]]


def grow(cars):
    cars.body = [Car([f"{n} {'x' * 3000}", n, None]) for n in range(1000)]


def test_only_approved_rows_by_default_on_every_route(client, url, export, fetch):
    made = export(rows="approved", min_confidence="0")
    assert (fetch(made), made.rows, made.left_out) == (APPROVED, 2, 2)
    assert client.get(url("download", "cars", "csv")).getvalue() == APPROVED
    page = client.get(url("index"), follow=True).text
    assert "Add 2 rows of the model’s" in page
    assert "Opel" not in page
    assert "&lt;b&gt;Fiat" in page
    assert 'href="/tagged/?"' in client.get(url("choose_download", "cars")).text


@pytest.mark.parametrize(("least", "added"), [("0.95", []), ("0.9", ["Opel"]), ("0", ["Opel", "Seat"])])
def test_model_rows_from_a_confidence(client, url, export, fetch, least, added):
    content = fetch(export(min_confidence=least))
    assert [make for make in makes(content) if make in {"Opel", "Seat"}] == added
    assert client.get(url("download", "cars", "csv"), {"min_confidence": least}).getvalue() == content


def test_pages_start_from_a_workbook_and_then_from_each_persons_last_file(
    client, url, project, export, make_user
):
    def offered(client):
        page = LexborHTMLParser(client.get(url("choose_download", "cars")).text)
        return page.css_first("[name=format] [selected]").attributes["value"]

    colleague = make_user("colleague")
    project.memberships.create(user=colleague, role="analyst")
    assert offered(client) == "xlsx"
    export(format="jsonl")
    client.get(url("download", "cars", "exact-csv"))
    assert client.post(url("download_all"), {"format": "postgres"}, headers=HTMX).status_code == 422
    assert (offered(client), offered(client_of(colleague))) == ("jsonl", "xlsx")


@pytest.mark.parametrize("file_format", WRITERS)
def test_the_zip_holds_any_format(client, url, file_format):
    with ZipFile(io.BytesIO(client.post(url("download_all"), {"format": file_format}).getvalue())) as archive:
        assert archive.namelist() == [f"used-cars.{WRITERS[file_format].extension}"]
        assert archive.read(archive.namelist()[0])


def test_columns_are_chosen_ordered_renamed_and_traced(export, fetch):
    made = export(
        column=["", "year", "make"], origin="on", min_confidence=0.5, **{"name:make": "origin_source"}
    )
    assert fetch(made).decode().splitlines()[:3] == [
        "year,origin_source,origin_source_2,origin_decided_by,origin_confidence,origin_approver",
        '2009,Ford,"ads, line 1",person,,owner',
        '2004,Opel,"ads, line 2",model,0.9000,',
    ]


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"column": [""]}, "at least one column"),
        ({"column": ["colour"]}, "no column “colour”"),
        ({"column": ["make", "year"], "name:year": "Make"}, "both named"),
        ({"column": ["make"], "name:make": "x" * 201}, "1 to 200 characters"),
        ({"min_confidence": "80"}, "less than or equal to 1"),
        ({"min_confidence": "nan"}, "Enter a number"),
        ({"format": "pdf"}, "must be one of"),
        ({"format": "postgres", "connection": "sales", "table": "t"}, "may not write to a connection"),
    ],
)
def test_a_bad_choice_is_refused_and_starts_nothing(client, url, fields, complaint):
    response = client.post(url("start", "cars"), {"format": "csv", **fields}, headers=HTMX)
    assert (response.status_code, complaint in response.text) == (422, True)
    assert not Export.objects.exists()
    if "format" not in fields:
        assert complaint in client.get(url("table", "cars"), fields).text


def test_a_column_that_goes_while_the_job_waits_shifts_no_other(client, url, cars, run_jobs):
    client.post(url("start", "cars"), {"format": "csv", "column": "year"})
    client.get(url("table", "cars"))
    del cars.header[1]
    assert "no column “year”" in run_jobs(may_fail=True)[0].error


@pytest.mark.parametrize("file_format", WRITERS)
def test_an_export_downloads_again_unchanged(client, url, cars, export, fetch, file_format):
    made = export(format=file_format)
    first = fetch(made)
    cars.body.clear()
    again = client.get(url("file", made.pk))
    assert again.getvalue() == first
    assert hashlib.sha256(first).hexdigest() == made.file.sha256
    assert int(again["Content-Length"]) == len(first) > 0
    assert f'filename="Used cars.{WRITERS[file_format].extension}"' in again["Content-Disposition"]
    assert url("file", made.pk) in client.get(url("exports")).text


def test_an_export_may_be_empty_or_larger_than_an_upload(cars, export, fetch, monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_MAX_FILE_MB", "1")
    grow(cars)
    made = export()
    assert made.file.chunks.count() == 3
    assert makes(fetch(made)) == [row.cells[0] for row in cars.body]
    cars.body.clear()
    assert fetch(export(format="jsonl")) == b""


def test_the_page_tells_of_excels_limit(client, url, cars, export):
    cars.body.append(Car(["x" * 40_000, None, None]))
    export(format="xlsx", may_fail=True)
    page = client.get(url("choose_download", "cars")).text
    assert "Excel holds at most 32,767 characters in a cell" in page


def test_removing_frees_the_file_and_is_in_the_history(client, url, project, export):
    made = export()
    client.post(url("remove", made.pk), headers=HTMX)
    assert client.get(url("file", made.pk)).status_code == 404
    assert not UploadChunk.objects.exists()
    assert [entry.kind for entry in project.history.order_by("pk")] == [
        "relations.export",
        "relations.remove",
    ]


def test_a_file_is_absent_until_whole_and_a_cancel_leaves_none(client, url, cars, export, monkeypatch):
    grow(cars)
    store, seen = tasks._store, []

    def cancel_once_stored(run, upload, file):
        store(run, upload, file)
        seen.append(client.get(url("file", run.arguments["export"])).status_code)
        queue.cancel(run.job)

    monkeypatch.setattr(tasks, "_store", cancel_once_stored)
    made = export()
    assert (seen, made.job.state, made.finished_at) == ([404], State.CANCELLED, None)
    assert not Upload.objects.exists()


def test_an_export_that_ends_while_the_list_is_drawn_is_listed(client, url, run_jobs, monkeypatch):
    client.post(url("start", "cars"), {"format": "csv"})
    latest = queue.latest
    monkeypatch.setattr(queue, "latest", lambda *job: (run_jobs(), latest(*job))[1])
    listed = client.get(url("exports"), {"relation": "cars"}, headers=HTMX).text
    assert url("file", Export.objects.get().pk) in listed


def test_a_second_attempt_clears_what_the_first_left(export, fetch, run_jobs):
    made = export()
    Export.objects.update(finished_at=None)
    for _delivery in range(2):
        Job.objects.update(state=State.QUEUED)
        run_jobs()
    assert Upload.objects.count() == 1
    assert fetch(made) == APPROVED


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs /dev/full.")
@pytest.mark.parametrize("file_format", WRITERS)
def test_a_full_temporary_folder_is_explained(client, url, export, monkeypatch, file_format):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: io.FileIO("/dev/full", "r+"))
    made = export(format=file_format, may_fail=True)
    assert "disk is full" in made.job.error
    assert not Upload.objects.exists()
    assert "disk is full" in client.get(url("download", "cars", file_format)).text


def test_a_full_database_is_explained_and_a_retry_works(
    transactional_db, user, cars, export, fetch, run_jobs
):
    if connection.vendor != "sqlite":
        return  # Only SQLite can be given a size limit.
    grow(cars)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        [(pages,)] = cursor.execute("PRAGMA page_count").fetchall()
        cursor.execute(f"PRAGMA max_page_count = {pages + 400}")
        try:
            made = export(may_fail=True)
        finally:
            cursor.execute("PRAGMA max_page_count = 1000000000")
    assert "disk is full" in made.job.error
    assert not UploadChunk.objects.exists()
    queue.retry(made.job, user)
    run_jobs()
    assert len(makes(fetch(made))) == 1000


def test_an_export_is_reached_only_through_its_project(client, url, project, export, make_project, make_user):
    made, other = export(), make_project("labeling")
    assert client.get(url("file", made.pk).replace(f"s/{project.pk}/r", f"s/{other.pk}/r")).status_code == 404
    annotator = make_user("annotator")
    project.memberships.create(user=annotator, role="annotator")
    assert client_of(annotator).get(url("file", made.pk)).status_code == 403


def test_from_listing_to_download_through_the_api(api, project, run_jobs):
    base = f"/projects/{project.pk}"
    [relation] = api("get", f"{base}/relations").json()["items"]
    assert (relation["key"], relation["approved_rows"], relation["model_rows"]) == ("cars", 2, 2)
    assert relation["columns"][1] == {"id": "year", "name": "year", "type": "integer"}
    rows = api("get", f"{base}/relations/cars/rows?limit=1").json()
    assert rows["items"] == [{"make": "Ford", "year": 2009, "price": 1250.5}]
    assert (rows["ids"], rows["count"], rows["left_out"]) == ([1], 2, 2)
    [last] = api("get", f"{base}/relations/cars/rows?min_confidence=0&offset=3&origin=true").json()["items"]
    assert (last["make"], last["origin_confidence"]) == ("Seat", 0.4)
    assert api("get", f"{base}/relations/cars/rows?offset={10**30}").json()["items"] == []

    wanted = {"format": "jsonl", "columns": [{"column": "make", "name": "brand"}]}
    started = api("post", f"{base}/relations/cars/exports", json=wanted).json()
    assert (started["job"]["state"], started["url"]) == ("queued", None)
    assert api("get", f"{base}/exports/{started['id']}/file").status_code == 422
    run_jobs()
    [done] = api("get", f"{base}/exports").json()["items"]
    content = api("get", done["url"].removeprefix("/api")).getvalue()
    assert content == b'{"brand": "Ford"}\n{"brand": "<b>Fiat</b>"}\n'
    assert done["sha256"] == hashlib.sha256(content).hexdigest()
    assert api("delete", f"{base}/exports/{done['id']}").status_code == 204
    assert api("get", f"{base}/exports/{done['id']}").status_code == 404
