import json
import zipfile

import pytest
from playwright.sync_api import expect

from tests.annotation.web.test_tagger_in_a_browser import press, saved, shown
from tests.support.browser import slow_posts

pytestmark = pytest.mark.browser


def save(page, keys):
    before = page.text_content("#ad-text")
    press(page, f"{keys} Enter")
    expect(page.locator("#ad-text:visible", has_text=before)).to_have_count(0)
    saved(page)


def name(page, keys, attribute):
    press(page, f"{keys} Space")
    page.keyboard.type(attribute)
    page.keyboard.press("Enter")
    expect(page.locator(f"#ad-text mark[data-label={attribute}]")).to_have_count(1)


def test_from_raw_ads_to_a_set_that_is_handed_over_with_an_attribute_added_half_way(
    site, cars, page, live_server
):
    site.add([{"id": item["id"], "text": item["text"]} for item in cars(30)])
    page.goto(live_server.url + site.url("tag"))
    expect(page.locator("#ad-text")).to_be_focused()
    name(page, "Home", "make")
    for _ad in range(3):
        save(page, "Home 1")
    name(page, "Home 1 End ArrowLeft ArrowLeft", "price")
    for _ad in range(3):
        save(page, "Home 1 End ArrowLeft ArrowLeft 2")
    site.run_jobs()

    page.get_by_role("link", name="Older ads lack an attribute").click()
    page.get_by_role("link", name="3 ads: quick pass").click()
    for left in range(3):
        expect(page.locator("#progress-text")).to_have_text(f"{3 + left} of 6 checked")
        assert shown(page)[1].endswith("=price?")
        press(page, "Enter")
    expect(page.get_by_text("Every tagged ad is checked for “price”")).to_be_visible()

    page.get_by_role("link", name="Tag ads").last.click()
    page.get_by_role("link", name="Tag across ads").click()
    page.get_by_role("searchbox").fill("citroen")
    page.keyboard.press("Enter")
    hits = page.get_by_label("Tag it")
    expect(hits.first).to_be_checked()
    ticked = hits.count() - 1
    hits.first.uncheck()
    page.get_by_label("Attribute", exact=True).select_option(label="make")
    page.get_by_role("button", name="Tag the ticked").dblclick()
    expect(hits).to_have_count(1)

    page.goto(live_server.url + site.url("ads"))
    with page.expect_download() as download:
        page.get_by_role("link", name="The whole training set").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        ads = [json.loads(line) for line in archive.read("ads.jsonl").splitlines()]
    assert sorted((len(ad["label"]), len(ad["unchecked"])) for ad in ads) == [(1, 2)] * ticked + [(2, 0)] * 6


def test_suspects_are_settled_with_a_key_each(site, cars, page, live_server):
    items = cars(30, tagged=30)
    del items[2]["label"][2], items[8]["label"][2]
    site.add(items)
    page.goto(live_server.url + site.url("suspects"))
    expect(page.locator("tr.current")).to_be_visible()
    press(page, "a x")
    expect(page.get_by_text("it agrees with you")).to_be_visible()
    assert sorted(len(site.tags(number)) for number in (3, 9)) == [2, 3]


def test_quick_clicks_on_suspects_are_all_saved_by_a_slow_server(site, cars, page, live_server):
    items = cars(30, tagged=30)
    del items[2]["label"][2], items[8]["label"][2]
    site.add(items)
    page.goto(live_server.url + site.url("suspects"))
    expect(page.locator("tr.current")).to_be_visible()
    with slow_posts(1):
        for button in page.get_by_role("button", name="Take it").all():
            button.click()
        expect(page.get_by_text("it agrees with you")).to_be_visible()
    assert [len(site.tags(number)) for number in (3, 9)] == [3, 3]
