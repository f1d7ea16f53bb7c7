"""A labelled table and a corpus of extracted ads are both mapped onto one target, which is exported."""

import csv
import json
from itertools import product

import pytest
from django.urls import reverse
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

STOCK = [["Volvo", "2011", "7400"], ["Skoda", "2016", "9100"], ["Honda", "2008", "3250"]]
CARS = [
    [make, str(year), str(3000 + 150 * number)]
    for number, (make, year) in enumerate(product(["Ford", "Fiat", "Opel", "Audi"], range(2005, 2011)))
]
UNTAGGED = ["Fiat", "2007", "4650"]


def ad(make, year, price, tagged=True):
    text = f"Selling my {make} from {year}, only ${price} or best offer"
    parts = {"make": make, "year": year, "price": price}
    spans = [[text.index(part), text.index(part) + len(part), name] for name, part in parts.items()]
    return json.dumps({"text": text, "label": spans} if tagged else {"text": text})


def drop(page, name, lines):
    page.wait_for_load_state()
    file = {"name": name, "mimeType": "text/plain", "buffer": "\n".join(lines).encode()}
    page.set_input_files(".dropzone input", file)


def name_the_columns(page, wait):
    drop(page, "stock.csv", map(",".join, STOCK))
    with page.expect_navigation():
        page.get_by_role("button", name="Name the columns").click()
    wait()
    page.reload()
    for number, name in enumerate(["maker", "built", "cost"], 1):
        field = page.locator(f"#column-{number} input:visible").first
        field.fill(name)
        field.press("Enter")
        expect(page.get_by_text(f"{number} of 3 columns decided")).to_be_visible()


def approve_site(page, fields):
    page.get_by_role("link", name="Approve", exact=True).click()
    page.get_by_role("link", name="Review the next site").click()
    expect(page.locator(".site-field").first).to_be_visible()
    page.wait_for_load_state()
    for field, column in fields.items():
        menu = page.get_by_label(f"Column for {field}", exact=True)
        menu.focus()
        menu.select_option(label=column)
    page.get_by_role("button", name="Approve site").click()
    expect(page.get_by_text("Press z to undo")).to_be_visible()


def test_a_table_and_ads_become_one_table(page, live_server, worker, make_project):
    tables, ads = make_project("labeling", "Stock"), make_project("annotation", "Ads")
    mapping = make_project("extraction", "All cars")

    def go(name, project):
        page.goto(live_server.url + reverse(name, args=[project.pk]))

    def wait_for_jobs(project):
        while project.jobs.filter(state__in=["queued", "running"]).exists():
            page.wait_for_timeout(100)
        assert not list(project.jobs.filter(state="failed").values_list("error"))

    go("labeling:tables", tables)
    name_the_columns(page, lambda: wait_for_jobs(tables))

    go("annotation:ads", ads)
    drop(page, "ads.jsonl", [*(ad(*car) for car in CARS), ad(*UNTAGGED, tagged=False)])
    with page.expect_navigation():
        page.get_by_role("button", name="Add the ads").click()
    wait_for_jobs(ads)
    go("relations:index", ads)
    with page.expect_navigation():
        page.get_by_role("button", name="Extract the rest").click()
    wait_for_jobs(ads)

    go("extraction:target", mapping)
    drop(page, "cars.sql", ["CREATE TABLE cars (brand text NOT NULL, year int, price numeric)"])
    expect(page.get_by_role("button", name="Save and add files")).to_be_visible()
    for project, fields in (("Stock", ["maker", "built", "cost"]), ("Ads", ["make", "year", "price"])):
        go("extraction:sources", mapping)
        page.get_by_role("button", name="Take another project’s table").click()
        menu = page.get_by_role("dialog").get_by_role("combobox")
        menu.select_option(menu.locator("option", has_text=f"{project} ›").first.get_attribute("value"))
        page.get_by_label("Also the rows that no person has checked").check()
        for caption in ("Preview", "Import"):
            with page.expect_navigation():
                page.get_by_role("button", name=caption).click()
        wait_for_jobs(mapping)
        approve_site(page, dict(zip(fields, ["brand", "year", "price"], strict=True)))

    page.get_by_role("link", name="Table", exact=True).click()
    page.get_by_role("button", name="Download these").click()
    page.get_by_label("Format").select_option("csv")
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("button", name="Download").click()
    rows = list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert rows == [["brand", "year", "price"], *STOCK, *CARS, UNTAGGED]
