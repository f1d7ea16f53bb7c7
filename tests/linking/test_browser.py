import csv
import io
from decimal import Decimal

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from labelwright.learning.language_model import model as language_model
from labelwright.linking.engine import link as engine
from labelwright.linking.models import Decision
from labelwright.relations import catalogue
from tests.linking.suppliers import ITEMS, SQL, offers, sheets
from tests.support.browser import slow_posts
from tests.support.relations import rows_of

pytestmark = pytest.mark.browser


def split_the_size(page):
    for column, first in (("length_cm", "33"), ("width_cm", "13"), ("height_cm", "4")):
        page.keyboard.press("e")
        expect(page.locator("dialog option:checked")).to_have_text(column)
        page.keyboard.type(f"{first}\n")
        expect(page.locator("#reshapes")).to_contain_text(column)


@pytest.mark.model
def test_three_suppliers_sheets_become_one_catalogue_with_a_price_comparison(
    page, live_server, worker, make_project
):
    language_model.load("smollm2-360m")
    project = make_project("extraction")
    page.goto(live_server.url + reverse("extraction:target", args=[project.pk]))
    page.fill("[name=sql]", SQL)
    page.locator("form:has([name=sql]) button").first.click()
    page.get_by_role("button", name="Save and add files").click()
    page.wait_for_url("**/sources/")
    files = [
        {"name": name, "mimeType": "text/csv", "buffer": text.encode()} for name, text in sheets().items()
    ]
    page.set_input_files(".dropzone input", files)
    page.get_by_role("button", name="Import").first.click()
    page.get_by_role("link", name="Review the sites").click()
    expect(page.locator("#sites .verdict")).to_have_count(3, timeout=120_000)
    page.keyboard.press("n")
    for site in ("east", "north", "west"):
        expect(page.locator("h1")).to_have_text(site)
        expect(page.get_by_role("button", name="Approve site")).to_be_visible(timeout=30_000)
        if site != "north":
            split_the_size(page)
        page.keyboard.press("a")
    expect(page.get_by_text("No cell needs a look")).to_be_visible()
    page.keyboard.press("L")
    page.wait_for_url("**/settings/")
    page.keyboard.press("Enter")
    expect(page.locator("#summary")).to_contain_text(f"items: {len(ITEMS)}")
    for left in range(catalogue.find(project, "table-items").links.items.open.size, 0, -1):
        expect(page.locator("#pair")).to_contain_text(f"1 of {left}")
        page.keyboard.press("y" if "linked for now" in page.inner_text("#pair") else "n")
    expect(page.get_by_text("No pair is in doubt")).to_be_visible()
    page.keyboard.press("c")
    expect(page.locator("td .badge").first).to_have_text("lowest")

    download = page.request.get(
        live_server.url + reverse("relations:download", args=[project.pk, "table-comparison", "csv"])
    )
    rows = list(csv.DictReader(io.StringIO(download.body().decode("utf-8-sig"))))
    prices = [
        tuple(Decimal(row[n]) if row[n] else None for n in ("east", "north", "west", "lowest"))
        for row in rows
    ]
    assert sorted(prices, key=str) == sorted(offers(), key=str)
    items = {row["price"]: row for row in rows_of(catalogue.find(project, "table-items"))}
    for (name, _brand, grams, size, *_), (*_, lowest) in zip(ITEMS, offers(), strict=True):
        row = items[lowest]
        assert name.lower() in row["name"].lower()
        assert (round(row["weight_kg"], 2), row["flags"]) == (Decimal(grams) / 1000, None)
        assert (row["length_cm"], row["width_cm"], row["height_cm"]) == size


def test_quick_keys_each_decide_one_pair_and_a_double_click_decides_one(
    page, live_server, buyer, monkeypatch
):
    monkeypatch.setattr(engine, "SURE", 1.1)
    monkeypatch.setattr(engine, "UNLIKELY", 0.5)
    buyer.api("put", "/relations/table/linking", {})
    buyer.run_jobs()
    page.goto(live_server.url + reverse("linking:review", args=[buyer.project.pk, "table"]))
    with slow_posts(0.1):
        page.keyboard.type("ynynz")
        expect(page.get_by_text("Undone")).to_be_visible()
    assert list(Decision.objects.order_by("pk").values_list("same", flat=True)) == [True, False, True]
    page.get_by_role("button", name="Same").dblclick(delay=300)
    expect(page.locator("#pair")).to_contain_text("1 of 4")
    page.keyboard.type("ssy")
    expect(page.locator("#pair")).to_contain_text("3 of 3")
