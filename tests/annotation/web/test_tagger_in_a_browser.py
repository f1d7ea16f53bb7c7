import json

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from tests.support.site import PASSWORD

pytestmark = pytest.mark.browser


@pytest.fixture
def open_ad(site, page, live_server):
    """Adds the items, and opens the first. The attributes get the keys 1, 2, 3…"""

    def open_(items, *attributes):
        for attribute in attributes:
            site.attribute(*attribute.split())
        site.add([{"text": item} if isinstance(item, str) else item for item in items])
        page.goto(f"{live_server.url}{site.url('tag')}?ad={site.ad(1).pk}")
        expect(page.locator("#ad-text")).to_be_focused()

    return open_


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def shown(page):
    """Each tag on the screen: its words, its label, and "?" if it is a suggestion."""
    script = """marks => marks.map(m => m.textContent + "=" + m.dataset.label
        + (m.matches(".meta") ? ":meta" : "") + (m.matches(".suggested") ? "?" : ""))"""
    return page.eval_on_selector_all("#ad-text mark", script)


def saved(page):
    expect(page.locator("#saving")).to_have_text("All saved")


def test_offsets_count_code_points_when_tagging_by_mouse(site, page, open_ad):
    open_ad(["🚗 Ford Ka 2009"], "make", "model")
    page.click(".token:text-is('Ford')")
    page.click("#attributes .as-data:has-text('make')")
    page.drag_and_drop(".token:text-is('2009')", ".token:text-is('Ka')")
    page.get_by_label("model, as metadata").click()
    page.click("[data-command=save]")
    expect(page.locator("#finished")).to_be_visible()
    assert json.loads(site.export())["label"] == [[2, 6, "make"], [7, 14, "model:meta"]]


def test_line_ends_and_combining_marks_survive_display_edit_and_export(site, page, open_ad):
    text = "Flat\r\nrent 650\r\nLeeds"
    car = {"text": "Citroe\u0308n C3 2011", "label": [[0, 8, "make"], [12, 16, "year"]]}
    open_ad([{"text": text, "label": [[16, 21, "town"]]}, car], "rent number")
    assert (page.text_content("#ad-text"), shown(page)) == (text, ["Leeds=town"])
    press(page, "ArrowDown ArrowRight 1 Enter")
    saved(page)
    assert json.loads(site.export().splitlines()[0]) == {
        "text": text,
        "label": [[11, 14, "rent"], [16, 21, "town"]],
        "labelwright": "person",
        "unchecked": [],
    }
    page.goto(f"{page.url.split('?')[0]}?ad={site.ad(2).pk}")
    expect(page.locator(".token")).to_have_text(["Citroe\u0308n", "C", "3", "2011"])
    expect(page.locator("#row dd")).to_have_text(["Citroe\u0308n", "2011"])


def test_digits_split_from_letters_and_the_row_shows_live(site, page, open_ad):
    open_ad(["2br/1ba $950/mo"], "bedrooms number", "bathrooms number", "rent number")
    press(page, "1 Shift+Digit1 ArrowRight 2 2 m Shift+Digit3 3")
    assert shown(page) == [
        "2=bedrooms",
        "br=bedrooms:meta",
        "1=bathrooms",
        "ba=bathrooms:meta",
        "$=rent:meta",
        "950=rent",
    ]
    expect(page.locator("#row dd")).to_have_text(["2", "1", "950"])


def test_editing_by_keyboard(page, open_ad):
    open_ad(["Red Ford Ka Sport for sale. A fineFord ka, <b>really</b>"], "car", "colour")
    steps = [
        ("ArrowRight Shift+ArrowRight 1", ["Ford Ka=car"]),
        ("] {", ["Red Ford Ka Sport=car"]),
        ("} [", ["Ford Ka=car"]),
        ("=", ["Ford Ka=car", "Ford ka=car"]),
        ("z", ["Ford Ka=car"]),
        ("Shift+Z Home . . 2", ["Ford Ka=car", "Ford ka=colour"]),
        ("Home Shift+ArrowRight 2", ["Red Ford=colour", "Ka=car", "Ford ka=colour"]),
        ("End , Backspace", ["Red Ford=colour", "Ka=car"]),
        ("/ r e a Enter 1", ["Red Ford=colour", "Ka=car", "really=car"]),
        ("Shift+Backspace", []),
    ]
    for keys, expected in steps:
        press(page, keys)
        assert shown(page) == expected, keys


def test_an_attribute_is_added_while_tagging(site, page, open_ad):
    open_ad(["950 a month"])
    press(page, "Space r e n t Enter")
    expect(page.locator("#row dd")).to_have_text(["950"])
    press(page, "Shift+ArrowRight Space r Shift+Enter")
    assert shown(page) == ["950=rent", "a month=rent:meta"]
    assert (site.attribute("rent").type, site.attribute("rent").key) == ("number", "1")


def test_suggestions_count_only_once_accepted(site, page, open_ad, cars):
    items = cars(10, tagged=6)
    open_ad(items[6:] + items[:6])
    assert shown(page) == ["Opel=make?", "$=price:meta?", "1006=price?"]
    press(page, "a")
    assert shown(page) == ["Opel=make", "$=price:meta?", "1006=price?"]
    press(page, "f h m Enter Enter s x")
    expect(page.locator("#finished")).to_be_visible()
    saved(page)
    assert (site.tags(1), site.ad(1).tagging.note) == ([("Opel", "make")], "hm")
    others = sorted((site.ad(n).state, bool(site.tags(n))) for n in (2, 3, 4))
    assert others == [("empty", False), ("skipped", False), ("tagged", True)]


def test_suggestions_that_come_late_are_shown_only_when_asked_for(site, page, open_ad, cars):
    items = cars(7, tagged=6)
    open_ad(items[6:])
    site.add(items[:6])
    page.evaluate("window.dispatchEvent(new Event('focus'))")
    expect(page.locator("#toasts")).to_contain_text("Press a to see them")
    press(page, "Enter")
    expect(page.locator("#toasts")).to_contain_text("Nothing is tagged")
    press(page, "ArrowRight a")
    assert shown(page) == ["Opel=make?", "$=price:meta?", "1006=price?"]
    assert site.ad(1).state == "new"


def test_a_confidence_is_never_rounded_up_to_one(page, open_ad):
    open_ad(["Opel"], "make")
    script = """async (confidences) => {
        const main = document.querySelector("script[src*='annotation/main']").src;
        const { Attributes } = await import(new URL("attributes.js", main));
        return confidences.map((confidence) => new Attributes().describe({ confidence }).split(" ").pop());
    }"""
    assert page.evaluate(script, [0.812, 0.996, 1]) == [".81", ".99", "1.00"]


def test_a_save_can_be_gone_back_to_and_changed(site, page, open_ad):
    open_ad(["Ford Ka", "Opel Ami"], "make", "model")
    press(page, "1 Enter z")
    expect(page.locator("#ad-title")).to_have_text("Ad 1")
    press(page, "End 2 Enter")
    expect(page.locator("#ad-title")).to_have_text("Ad 2")
    saved(page)
    assert site.tags(1) == [("Ford", "make"), ("Ka", "model")]


def test_tagging_goes_on_offline_and_a_reload_loses_nothing(site, page, open_ad):
    # Not `page.route`, whose hold on a request may end with the reload.
    page.add_init_script("""{
      const send = fetch;
      window.fetch = (url, options) =>
        url.endsWith("/save/") && !window.isOnline ? Promise.reject(new TypeError()) : send(url, options);
    }""")
    open_ad(["Ford Ka", "Opel Ami"], "make")
    press(page, "1 Enter 1 f o d d")
    expect(page.locator("#held")).to_contain_text("cannot be reached")
    page.reload()
    expect(page.locator("#held")).to_be_visible()
    assert (shown(page), site.tags(1)) == (["Opel=make"], [])
    press(page, "f")
    expect(page.locator("#flag-note")).to_have_value("odd")
    page.evaluate("window.isOnline = true")
    expect(page.locator("#held")).to_be_hidden()
    assert site.tags(1) == [("Ford", "make")]


@pytest.mark.parametrize(("choice", "kept"), [("Keep mine", "Ka"), ("Keep the earlier", "Ford")])
def test_the_later_of_two_tabs_gets_a_choice(site, page, open_ad, choice, kept):
    open_ad(["Ford Ka"], "make")
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator("#ad-text")).to_be_focused()
    press(other, "End 1")
    press(page, "1 Enter")
    saved(page)
    page.close()
    press(other, "Enter")
    expect(other.locator("#conflict mark")).to_have_text(["Ka", "Ford"])
    press(other, "Enter Escape")
    other.get_by_role("button", name=choice).click()
    saved(other)
    assert site.tags(1) == [(kept, "make")]


def test_an_expired_sign_in_loses_no_tag(site, page, open_ad):
    open_ad(["Ford Ka", "Opel Ami"], "make")
    Session.objects.all().delete()
    press(page, "1 Enter 1")
    expect(page.locator("#signed-out")).to_be_visible()
    expect(page.locator("[name=password]")).to_have_count(0)
    page.reload()
    page.fill("[name=username]", "owner")
    page.fill("[name=password]", PASSWORD)
    press(page, "Enter")
    expect(page.locator("#ad-text mark")).to_have_text(["Opel"])
    press(page, "Enter")
    saved(page)
    assert site.tags(1) == [("Ford", "make")]


def test_saves_go_through_the_matches_and_back_to_the_table(site, page, live_server, cars):
    site.add(cars(8, tagged=4))
    site.post("extract")
    site.run_jobs()
    page.goto(live_server.url + site.url("table"))
    page.fill("[name=search]", "opel")
    expect(page.locator("#found")).to_have_text("2 rows")
    page.get_by_role("cell", name="1001", exact=True).click()
    press(page, "o")
    expect(page.locator(".token.selected")).to_have_text("1001")
    press(page, "Enter")  # It opens the next match.
    expect(page.locator(".token.selected")).to_have_text("1006")
    press(page, "Backspace Enter")
    expect(page.locator("td.current")).to_have_text("$")
    expect(page.locator("#found")).to_have_text("2 rows")
    assert site.tags(7) == [("Opel", "make"), ("$", "price:meta")]


@pytest.fixture
def from_table(site, page, live_server, cars):
    """Opens ad 7, which the model has tagged, at its price."""
    site.add(cars(8, tagged=4))
    site.post("extract")
    site.run_jobs()

    def open_():
        page.goto(live_server.url + site.url("table"))
        page.get_by_role("cell", name="1006", exact=True).click()
        press(page, "o")
        expect(page.locator(".token.selected")).to_have_text("1006")

    return open_


def test_a_change_is_not_called_saved_and_going_back_without_saving_drops_it(page, from_table):
    from_table()
    before = shown(page)
    press(page, "Backspace")
    expect(page.locator("#saving")).to_contain_text("Not saved")
    page.get_by_role("link", name="Back without saving").click()
    from_table()
    saved(page)
    assert shown(page) == before


def test_a_draft_does_not_hide_a_newer_save(site, page, open_ad):
    open_ad(["Ford Ka"], "make")
    press(page, "End 1")
    site.save(1, (0, 4, "make"))
    page.reload()
    expect(page.locator("#conflict mark")).to_have_text(["Ka", "Ford"])
    page.get_by_role("button", name="Keep the earlier").click()
    expect(page.locator("#ad-text mark")).to_have_text(["Ford"])


def test_a_correction_made_offline_is_sent_from_the_table(site, page, live_server, from_table):
    from_table()
    page.evaluate("() => { window.fetch = () => Promise.reject(new TypeError()) }")
    press(page, "Backspace Enter")
    expect(page.locator("#held")).to_be_visible()
    page.goto(live_server.url + site.url("table"))
    expect(page.locator("td.flagged")).to_have_text("$")
    assert site.tags(7) == [("Opel", "make"), ("$", "price:meta")]


def test_on_a_phone_nothing_covers_the_buttons(page, open_ad):
    page.set_viewport_size({"width": 390, "height": 700})
    open_ad(["A long ad. " * 300], "make")
    for caption in ("Flag", "Nothing to tag", "Previous ad"):
        page.get_by_role("button", name=caption).click(trial=True, timeout=3000)


def test_part_of_a_token_can_be_tagged(site, page, open_ad):
    open_ad(["408m24qts"], "area number", "bedrooms number")
    press(page, "1 ArrowRight - ArrowLeft Shift+ArrowRight Shift+Digit1 2 Shift+Digit2")
    assert shown(page) == ["408=area", "m2=area:meta", "4=bedrooms", "qts=bedrooms:meta"]
    page.keyboard.press("Enter")
    expect(page.locator("#finished")).to_be_visible()
    assert [(row["area"], row["bedrooms"]) for row in site.rows()] == [(408, 4)]


def test_a_span_shrinks_by_dragging_and_by_clearing_its_last_word(page, open_ad):
    open_ad([{"text": "one two three four five", "label": [[0, 23, "x"]]}])
    page.drag_and_drop(".token:text-is('two')", ".token:text-is('five')")
    press(page, "1")
    assert shown(page) == ["two three four five=x"]
    press(page, "End Backspace Backspace")
    assert shown(page) == ["two three=x"]
    press(page, "ArrowLeft Backspace")
    assert shown(page) == []
