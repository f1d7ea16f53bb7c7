import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def download(page):
    with page.expect_download(timeout=60_000) as started:
        page.keyboard.press("d")
    assert started.value.suggested_filename == "Used cars.csv"
    return started.value.path().read_text("utf-8").splitlines()


def test_one_key_downloads_and_the_keyboard_shapes_the_file(page, live_server, worker, url):
    page.goto(live_server.url + url("browse", "cars"))
    expect(page.get_by_label("Format")).to_have_value("xlsx")
    page.get_by_label("Format").select_option("csv")
    assert download(page) == ["make,year,price", 'Ford,2009,"1.250,50"', "<b>Fiat</b>,,on request"]

    # Rename "make" and move it down, leave "price" out, and take the model's rows.
    page.keyboard.type("jrbrand\nJjxm")
    page.get_by_label("with a confidence of at least").fill("0.5")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 less confident row left out")).to_be_visible()
    for _visit in range(2):
        expect(page.locator("th .strong")).to_have_text(["year", "brand"])
        page.reload()
    assert download(page) == ["year,brand", "2009,Ford", "2004,Opel", ",<b>Fiat</b>"]

    earlier = page.locator("[data-export]")
    expect(earlier).to_have_count(2)
    page.once("dialog", lambda dialog: dialog.accept())
    earlier.first.get_by_role("button", name="Delete").click()
    expect(earlier).to_have_count(1)
    expect(earlier).to_contain_text("2 rows, 2 left out")
