"""Under any filter, order and edits, the page, the API and each export hold the same cells."""

import csv
import io
import json
import random
import sqlite3
import statistics
from datetime import date, datetime
from decimal import Decimal
from urllib.parse import urlencode
from zipfile import ZipFile

import frictionless
import openpyxl
import pyarrow.parquet
import pytest

from labelwright.files.writers import WRITERS
from labelwright.relations.relation import Origin
from tests.relations.toy import Car, column

MAKES = ["Ford", "Citroën", "a, b", "Škoda Fabia", ""]
NAMES = ["make", "price", "sold"]


def random_text(chance, name):
    if name == "make":
        return chance.choice(MAKES)
    if chance.random() < 0.2:
        return ""
    return str(chance.randrange(-20, 400) / 4) if name == "price" else f"2024-03-{chance.randint(10, 28)}"


def typed(name, cell):
    if cell in ("", None):
        return None
    if name == "sold":
        return cell.date().isoformat() if isinstance(cell, datetime) else str(cell)
    return Decimal(str(cell)) if name == "price" else cell


def from_csv(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))[1:]


def read(file_format, content, tmp_path):
    if file_format == "xlsx":
        sheet = openpyxl.load_workbook(io.BytesIO(content)).active
        return list(sheet.iter_rows(min_row=2, max_col=3, values_only=True))
    if file_format == "jsonl":
        return [json.loads(line).values() for line in content.splitlines()]
    if file_format == "parquet":
        return [row.values() for row in pyarrow.parquet.read_table(io.BytesIO(content)).to_pylist()]
    if file_format == "sqlite":
        (tmp_path / "rows.db").write_bytes(content)
        return sqlite3.connect(tmp_path / "rows.db").execute("SELECT * FROM used_cars").fetchall()
    return from_csv(
        ZipFile(io.BytesIO(content)).read("data.csv") if file_format == "data-package" else content
    )


def choose(chance, rows):
    """Some choices, and the rows that they mean, worked out here."""
    choices, kept = {}, [row for row in rows if row["approved"]]
    if chance.random() < 0.6:
        choices["min_confidence"], kept = 0.5, [row for row in rows if row["approved"] or row["sure"] >= 0.5]
    if chance.random() < 0.4:
        choices["is:make"] = chance.sample(MAKES, 3)
        kept = [row for row in kept if (row["make"] or "") in choices["is:make"]]
    if chance.random() < 0.4:
        choices["from:price"] = chance.randrange(40)
        kept = [row for row in kept if row["price"] is not None and row["price"] >= choices["from:price"]]
    if chance.random() < 0.3:
        choices["to:sold"], kept = "2024-03-20", [row for row in kept if (row["sold"] or "x") <= "2024-03-20"]
    if chance.random() < 0.2:
        choices["search"], kept = "citroen", [row for row in kept if "Citroën" in (row["make"], row["raw"])]
    if name := chance.choice(["", "price", "sold"]):
        down = chance.random() < 0.5
        choices |= {"sort": name, "descending": down}
        filled = sorted(
            (row for row in kept if row[name] is not None), key=lambda row: row[name], reverse=down
        )
        kept = filled + [row for row in kept if row[name] is None]
    return choices, [[row[name] for name in NAMES] for row in kept]


@pytest.mark.parametrize("seed", range(4))
def test_they_hold_the_same_cells(
    cars, project, client, api, url, post, shown, export, fetch, tmp_path, seed
):
    chance, rows = random.Random(seed), []
    cars.header, cars.body = [column("make"), column("price", "number"), column("sold", "date")], []
    cars.rows_a_part = 16
    for line in range(45):
        texts, approved, sure = [random_text(chance, name) for name in NAMES], line % 3 > 0, chance.random()
        texts[0] = texts[0] or None
        # One date is always there, since a spreadsheet drops a last row that is empty.
        texts[2] = texts[2] or "2024-03-10"
        cars.body.append(Car(texts, Origin("ads", line, approved, None if approved else sure)))
        cells = {name: typed(name, text) for name, text in zip(NAMES, texts, strict=True)}
        rows.append(cells | {"approved": approved, "sure": sure, "raw": texts[0]})

    for _round in range(4):
        for _edit in range(4):
            place, name = chance.randrange(45), chance.choice(NAMES[:2])
            post("edit", name, row=place + 1, value=(text := random_text(chance, name)))
            rows[place][name] = typed(name, text)
        choices, expected = choose(chance, rows)
        query, base = urlencode(choices, doseq=True), f"/projects/{project.pk}/relations/cars"
        found = {
            "page": shown(**choices),
            "api": [row.values() for row in api("get", f"{base}/rows?{query}").json()["items"]],
        }
        for file_format in WRITERS.keys() - {"sql"}:
            found[file_format] = read(file_format, fetch(export(format=file_format, **choices)), tmp_path)
        found["address"] = from_csv(client.get(f"{url('download', 'cars', 'csv')}?{query}").getvalue())
        for where, cells in found.items():
            assert [list(map(typed, NAMES, row)) for row in cells] == expected, (where, choices)

        for group in api("get", f"{base}/summary?by=make&of=price&{query}").json()["items"]:
            prices = [
                price for make, price, _sold in expected if make == group["value"] and price is not None
            ]
            assert group["median"] == (statistics.median(prices) if prices else None)


def test_a_data_package_is_valid_under_its_rules_whatever_was_flagged(cars, export, fetch, tmp_path):
    cars.has_flags = True
    cars.header = [
        column("code", required=True, key=True, pattern="[a-z]+"),
        column("make", allowed=("Ford", "=Opel")),
        column("year", "year", minimum="1990", exclusive_minimum=True),
        column("seen", "datetime"),
        column("day", "date", maximum="2030-01-01"),
        column("new", "boolean"),
        column("weight", "number", unit="kg", minimum="0"),
    ]
    cars.body = [
        Car(["a", "Ford", "2009", "2024-01-31 09:30", date(2024, 1, 31), "yes", "500 g"]),
        Car(["a", "=Opel", "1980", "2024-01-31T09:30Z", "2031-01-01", "no", "-1"]),
        Car(["B1", "Fiat", "", "", "", "maybe", "heavy"]),
    ]
    for body, key in ((cars.body, []), (cars.body[:1], ["code"])):
        cars.body = body
        (tmp_path / "table.zip").write_bytes(fetch(export(format="data-package")))
        with frictionless.system.use_context(trusted=True):
            package = frictionless.Package(str(tmp_path / "table.zip"))
            assert package.validate().flatten(["message"]) == []
        schema = package.resources[0].schema
        assert (schema.primary_key, schema.get_field("weight").constraints) == (key, {"minimum": 0})
