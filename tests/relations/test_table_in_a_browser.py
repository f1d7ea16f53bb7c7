import pytest
from playwright.sync_api import expect

from tests.relations.toy import Car, column
from tests.support.relations import rows_of

pytestmark = pytest.mark.browser


def download(page):
    with page.expect_download(timeout=60_000) as started:
        page.get_by_role("dialog").get_by_role("button", name="Download").click()
    return started.value.path().read_text("utf-8").splitlines()


def test_the_download_is_what_the_page_shows(page, live_server, worker, url):
    page.goto(live_server.url + url("table", "cars"))
    page.get_by_label("Rows", exact=True).select_option("all")
    expect(page.locator("#found")).to_have_text("4 rows")
    page.get_by_role("link", name="2004 – 2004").click()
    page.go_back()
    page.get_by_role("button", name="year").click()
    page.get_by_label("Minimum", exact=True).first.fill("2000")
    page.get_by_role("button", name="Show these rows").click()
    page.get_by_role("button", name="Columns").click()
    page.get_by_label("Keep price").uncheck()
    page.get_by_label("Name for make").fill("brand")
    page.get_by_label("Move make down").click()
    page.get_by_role("button", name="Show these columns").click()
    expect(page.locator("th .strong")).to_have_text(["year", "brand"])
    page.get_by_role("button", name="Download these 2").click()
    expect(page.get_by_label("Format")).to_have_value("xlsx")
    page.get_by_label("Format").select_option("csv")
    assert download(page) == ["year,brand", "2009,Ford", "2004,Opel"]

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.locator("[data-export]")).to_have_count(0)


def test_a_quick_typist_goes_from_flag_to_flag_across_pages_and_each_key_finds_its_cell(
    page, live_server, url, cars
):
    cars.has_flags, cars.header = True, [column("price", "number")]
    odd = {2: "1.250", 3: "ask", 4: "2.500", 70: "sold", 120: "sold"}
    cars.body = [Car([odd.get(number, "5")]) for number in range(1, 131)]
    page.goto(live_server.url + url("table", "cars"))
    expect(page.locator("#next-flagged")).to_contain_text("5 cells")
    page.keyboard.type("nn\n7\nn2na0n1")
    expect(page.get_by_text("No cell needs a look")).to_be_visible()
    prices = [str(row["price"]) for row in rows_of(cars)]
    assert [prices[number - 1] for number in odd] == ["1.250", "7", "2500", "None", "None"]
    page.keyboard.press("z")
    expect(page.locator("#next-flagged")).to_contain_text("1 cell")


def test_a_panel_is_not_left_for_a_cell_that_a_search_has_taken_away(page, live_server, url):
    page.goto(live_server.url + url("table", "cars"))
    page.get_by_role("cell", name="2009").click()
    expect(page.get_by_label("Value", exact=True)).to_have_value("2009")
    page.get_by_label("Search").fill("fiat")
    expect(page.locator("#cell")).to_contain_text("Click a cell")
