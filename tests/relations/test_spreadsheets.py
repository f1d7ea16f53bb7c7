"""An uploaded table's downloads, as LibreOffice shows them."""

import csv
import io
import shutil
import subprocess
from datetime import date, datetime
from decimal import Decimal
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from playwright.sync_api import expect

from labelwright.files.writers import WRITERS, Column
from labelwright.relations import catalogue

ROWS = [
    ["Alice", "=1+1", "00501", "4111111111111111111", "-5"],
    ["Bob", "x;=2+2", "02134", "5500000000000000004", "-7"],
    ["Carol", "@SUM(1)", "10001", "6011000000000000004", "3"],
]
# Split at comma, semicolon and tab, as its dialog proposes; quoted with ", in UTF-8.
_CSV_IMPORT = "--infilter=CSV:44/59/9,34,76"


@pytest.fixture
def project(make_project, api, run_jobs):
    project = make_project("labeling")
    content = "".join(",".join(row) + "\n" for row in ROWS).encode()
    for name, end in (("people.csv", b""), ("more.csv", b"\n")):
        api(
            "post",
            f"/projects/{project.pk}/labeling/tables",
            data={"file": SimpleUploadedFile(name, content + end)},
        )
    run_jobs()
    return project


@pytest.fixture
def key(project):
    return catalogue.of_project(project)[0].key


@pytest.fixture
def shown(tmp_path):
    """For each file, given by name, the cells under its header."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not on the PATH.")

    def open_all(files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        command = ["soffice", "--headless", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"]
        command += [_CSV_IMPORT] if all(name.endswith(".csv") for name in files) else []
        command += ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "--outdir", "shown", *files]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=180)
        texts = {name: (tmp_path / "shown" / name).with_suffix(".csv").read_text("utf-8") for name in files}
        return {name: list(csv.reader(io.StringIO(text)))[1:] for name, text in texts.items()}

    return open_all


def first_in_zip(content):
    with ZipFile(io.BytesIO(content)) as archive:
        return archive.read(archive.namelist()[0])


@pytest.mark.browser
def test_the_first_download_of_each_page_keeps_every_cell(page, live_server, worker, url, key, shown):
    def fetched(button):
        with page.expect_download(timeout=60_000) as started:
            button.click()
        return started.value.path().read_bytes()

    def from_the_table():
        page.goto(live_server.url + url("table", key))
        page.keyboard.press("d")
        return page.get_by_role("dialog").get_by_role("button", name="Download")

    files = {"page.xlsx": fetched(from_the_table())}
    files["address.xlsx"] = fetched(page.get_by_role("link", name="Address of this download"))
    assert shown(files) == dict.fromkeys(files, ROWS)

    page.get_by_label("Format").select_option("jsonl")
    assert fetched(page.get_by_role("dialog").get_by_role("button", name="Download")).startswith(b"{")
    from_the_table()
    expect(page.get_by_label("Format")).to_have_value("jsonl")


def test_no_csv_runs_a_formula_but_the_exact_one(client, api, project, url, key, run_jobs, shown):
    base = f"/projects/{project.pk}"
    started = api("post", f"{base}/relations/{key}/exports", json={}).json()
    run_jobs()
    files = {
        "api.csv": api("get", f"{base}/exports/{started['id']}/file").getvalue(),
        "zip.csv": first_in_zip(client.get(reverse("relations:download_all", args=[project.pk])).getvalue()),
    }
    for file_format in ("csv", "safe-csv", "exact-csv"):
        files[f"{file_format}.csv"] = client.get(url("download", key, file_format)).getvalue()
    cells = {name: [(row[1], *row[4:]) for row in rows] for name, rows in shown(files).items()}
    assert cells.pop("exact-csv.csv") == [("2", "-5"), ("x;=2+2", "-7"), ("@SUM(1)", "3")]
    assert list(cells.values()) == [[("'=1+1", "-5"), ("x;=2+2", "-7"), ("'@SUM(1)", "3")]] * 4


def test_a_workbook_shows_awkward_text_dates_and_far_columns_as_they_are(shown):
    texts = [" padded ", "a\nb", "_x0041_", "<r>&amp;</r>", "🚗 é", "x" * 300, "\x01"]
    typed = [date(2009, 3, 1), datetime(2024, 3, 1, 23, 30, 5), Decimal("-1250.5"), True, date(1899, 1, 2)]
    row, out = [*texts, *typed, *[None] * 700, "last"], io.BytesIO()
    WRITERS["xlsx"].write(out, [Column(f"c{place}") for place in range(len(row))], [row])
    (found,) = shown({"awkward.xlsx": out.getvalue()})["awkward.xlsx"]
    written = ["2009-03-01", "2024-03-01 23:30:05", "-1250.5", "TRUE", "1899-01-02"]
    assert found == [*texts, *written, *[""] * 700, "last"]
