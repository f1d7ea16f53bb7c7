import io

import openpyxl
import pytest
from django.urls import reverse
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

TARGET = """title,author,price
Persuasion,Jane Austen,$7.99
Hard Times,Charles Dickens,$9.50
The Secret Garden,Frances Burnett,$5.00
Lord Jim,Joseph Conrad,$11.25
"""
BOOKS = [
    ["Emma", "Jane Austen", "8.99"],
    ["Bleak House", "Charles Dickens", "12.50"],
    ["The Jungle Book", "Rudyard Kipling", "6.00"],
    ["White Fang", "Jack London", "4.75"],
]
ITEM = "<li><h3>{}</h3><p>by {}</p><b>Our Price: ${}</b><i>In stock</i></li>"


def drop(page, name, text):
    page.wait_for_load_state()
    page.set_input_files(".dropzone input", {"name": name, "mimeType": "text/plain", "buffer": text.encode()})


def test_from_upload_to_the_approved_table_by_keyboard(page, live_server, worker, make_project):
    page.goto(live_server.url + reverse("extraction:sites", args=[make_project("extraction").pk]))
    drop(page, "books.csv", TARGET)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("4 rows of its own")).to_be_visible()
    page.get_by_role("button", name="Save and add files").click()
    drop(page, "shop.html", "<html><ul>" + "".join(ITEM.format(*book) for book in BOOKS))
    expect(page.get_by_text("by Rudyard Kipling")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Review the sites").click()
    page.get_by_role("link", name="Review the next site").click()

    first_row = page.locator("#outcome tbody tr").first
    expect(first_row).to_contain_text("8.99")
    page.locator(".site-field", has_text="$8.99").focus()
    page.keyboard.press("0")
    expect(first_row).not_to_contain_text("8.99")
    page.keyboard.press("z")
    expect(first_row).to_contain_text("8.99")

    page.get_by_role("button", name="4", exact=True).first.click()
    menu = page.get_by_role("dialog").get_by_label("by Jack London")
    menu.focus()
    menu.select_option(label="none")
    page.get_by_role("button", name="Save this record").click()
    expect(page.locator("#outcome tbody").first).not_to_contain_text("Jack London")

    # Each key moves on to the next field, and none waits for the answer to the one before.
    keys = {"Emma": "1", "by Jane Austen": "2", "Our Price: $8.99": "3", "In stock": "0"}
    samples = page.locator(".site-field .values span:first-of-type").all_inner_texts()
    page.locator(".site-field").first.focus()
    page.keyboard.type("0000kkk" + "".join(keys[sample] for sample in samples) + "a")
    expect(page.get_by_text("Approved shop: 4 rows")).to_be_visible()
    expect(page.locator(".cells tbody")).to_have_count(8)
    with page.expect_download() as download:
        page.keyboard.type("dd")
    rows = list(openpyxl.load_workbook(io.BytesIO(download.value.path().read_bytes())).active.values)
    expected = [*BOOKS[:3], ["White Fang", None, "4.75"]]
    assert rows[5:] == [(title, author, float(price)) for title, author, price in expected]


def test_the_target_form_grows_as_it_is_filled(page, live_server, make_project):
    page.goto(live_server.url + reverse("extraction:target", args=[make_project("extraction").pk]))
    for name in ("title", "author", "price"):
        page.get_by_label("Name", exact=True).last.fill(name)
    page.get_by_role("button", name="Save the target").click()
    page.get_by_role("link", name="Target").click()
    expect(page.get_by_label("Name", exact=True).nth(2)).to_have_value("price")
