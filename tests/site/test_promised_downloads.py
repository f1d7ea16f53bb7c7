"""The download address, its choices, the format keys and the added columns, as the user docs show them."""

import csv
import io
import json

import pytest

from tests.site.promised import extracted_ads

#: Each key, and what its file starts with.
FORMATS = {
    "csv": b"town\r\n", "exact-csv": b"town\r\n", "safe-csv": b"\xef\xbb\xbftown", "jsonl": b"{",
    "xlsx": b"PK", "parquet": b"PAR1", "sqlite": b"SQLite format 3", "sql": b"", "data-package": b"PK",
}  # fmt: skip


@pytest.fixture
def project(api, run_jobs):
    return extracted_ads(api, run_jobs)


@pytest.fixture
def download(client, project):
    def download(file_format, query=""):
        response = client.get(f"/projects/{project}/relations/ads/download/{file_format}/?{query}")
        assert response.status_code == 200
        return response.getvalue()

    return download


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode())))


def test_each_format_key_works_in_the_address_and_in_the_api(download, api, project):
    start = f"/projects/{project}/relations/ads/exports"
    for key, opening in FORMATS.items():
        content = download(key, "column=town")
        assert content.startswith(opening), key
        assert key != "sql" or b"CREATE TABLE" in content
        assert api("post", start, json={"format": key}).json()["format"] == key
    assert api("post", start, json={}).json()["format"] == "csv"
    assert "connection" in api("post", start, json={"format": "postgres", "table": "ads"}).json()["detail"]


def test_the_columns_of_extracted_ads(download):
    wanted = {"id", "town", "rent", "rent_raw", "extra", "confidence", "text", "seller", "tagged_by"}
    assert wanted <= rows_of(download("csv"))[0].keys()
    assert wanted <= json.loads(download("jsonl").splitlines()[0]).keys()


def test_the_choices_in_the_address(download):
    assert {row["tagged_by"] for row in rows_of(download("csv"))} == {"person"}
    rows = rows_of(download("csv", "min_confidence=0&origin=on"))
    assert {"origin_source", "origin_confidence", "origin_approver"} <= rows[0].keys()
    assert {row["origin_decided_by"] for row in rows} == {"person", "model"}
    assert download("csv", "column=rent&column=town&name:town=place").startswith(b"rent,place\r\n")


@pytest.mark.parametrize(
    ("query", "towns"),
    [
        ("search=lima", ["Lima"]),
        ("is:town=Oslo&is:town=Rome", ["Oslo", "Rome"]),
        ("from:rent=250&to:rent=350&sort=rent&descending=on", ["Bern", "Lima"]),
        ("flagged=@any", []),
        ("source=other.json", []),
        ("source=ads.json&to:rent=150", ["Oslo"]),
        ("min_confidence=0&max_confidence=1&sort=@row-confidence", ["Riga"]),
    ],
)
def test_the_filters_in_the_address(download, query, towns):
    assert [row["town"] for row in rows_of(download("csv", query))] == towns
