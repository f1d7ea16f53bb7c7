"""The board loses nothing, however slow the server and however quick the person."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from labeling.models import Decision
from labeling.selectors.setup import choices_of
from tests.labeling.web.test_candidates import DATED
from tests.support.browser import slow_posts
from tests.support.processes import wait_for

pytestmark = pytest.mark.browser

SIX = b"".join(
    b"Oslo,19%d0,a%d@example.org,France,https://example.org/%d,4%d\n" % ((n,) * 4) for n in range(5)
)


@pytest.fixture
def board(page, live_server, add_table):
    def open_board(content=SIX):
        page.goto(live_server.url + add_table(content).get_absolute_url())
        expect(page.locator("#column-1")).to_be_focused()
        return page

    with slow_posts():
        yield open_board


def saved(page, count):
    expect(page.get_by_text(f"{count} columns decided")).to_be_visible()
    expect(page.locator("[data-saving]")).to_have_count(0)
    return dict(Decision.objects.values_list("column__position", "name"))


def button(page, number, name):
    return page.locator(f"#column-{number}").get_by_role("button", name=name, exact=True)


def test_approve_saves_what_is_typed(board):
    page = board()
    page.get_by_label("Your own name for column 4").fill("nation")
    button(page, 4, "Approve").click()
    assert saved(page, "1 of 6") == {3: "nation"}


def test_quick_clicks_are_all_saved_as_they_were_shown(board):
    page, shown = board(), {}
    for number in range(1, 7):
        box = button(page, number, "Approve").bounding_box()
        page.mouse.move(box["x"] + 9, box["y"] + 9)
        page.mouse.down()
        page.wait_for_timeout(120)
        shown[number - 1] = page.locator(f"#column-{number}").get_attribute("data-proposed")
        page.mouse.up()
        page.wait_for_timeout(80)
    assert saved(page, "6 of 6") == shown


def test_keys_typed_ahead_save_the_names_on_the_screen_and_not_the_new_ranking(board):
    page = board(DATED)
    shown = page.locator("#column-2").get_attribute("data-proposed")
    page.keyboard.type("nadmission date\n\n")
    assert saved(page, "2 of 2") == {0: "admission date", 1: shown}
    expect(page.locator("#column-2 .candidate").first).to_contain_text("discharge date")
    assert shown != "discharge date"


@pytest.mark.parametrize("before", ["i", "iz"])
def test_a_correction_typed_during_a_save_or_an_undo_is_kept(board, before):
    page = board()
    page.keyboard.type(f"{before}ncix")
    page.keyboard.press("Backspace")
    page.keyboard.type("y")
    page.keyboard.press("ArrowLeft")
    page.keyboard.type("t\n")
    expect(page.get_by_role("heading", name="city").and_(page.locator(".approved h2"))).to_be_visible()
    assert saved(page, "2 of 6" if before == "i" else "1 of 6") == (
        {0: "", 1: "city"} if before == "i" else {0: "city"}
    )


def test_keys_and_clicks_mixed_and_a_double_click(board):
    page = board()
    page.keyboard.type("nport\n")
    button(page, 3, "Ignore").click()
    page.keyboard.type("nnation\n")
    button(page, 1, "Reopen").click()
    page.keyboard.type("nharbour\n")
    page.get_by_label("Your own name for column 6").fill("berths")
    button(page, 6, "Approve").dblclick()
    page.keyboard.press("e")
    page.wait_for_url("**/relations/**")
    names = dict(Decision.objects.values_list("column__position", "name"))
    assert names == {0: "harbour", 2: "", 3: "nation", 5: "berths"}


def test_a_decision_waits_out_a_lost_connection(board):
    page = board()
    page.context.set_offline(True)
    page.keyboard.type("nport\ni")
    expect(page.locator(".toast.error")).to_be_visible()
    page.context.set_offline(False)
    assert saved(page, "2 of 6") == {0: "port", 1: ""}


def test_a_colleagues_decision_is_not_overwritten_and_the_typed_name_stays(board, project, act):
    page = board()
    act("name", project.tables.get(), 1, name="theirs")
    page.keyboard.type("nmine\n")
    expect(page.locator(".toast.error")).to_contain_text("Nothing was saved")
    assert saved(page, "1 of 6") == {0: "theirs"}
    expect(page.get_by_label("Your own name for column 1")).to_have_value("mine")


def test_the_box_completes_only_when_asked(board):
    page = board()
    page.keyboard.type("nnation")
    expect(page.get_by_role("option", name="nationality")).to_be_visible()
    page.keyboard.type("\nnreorder l")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert saved(page, "2 of 6") == {0: "nation", 1: "reorder level"}


def test_a_header_pasted_into_a_name_box_names_every_column(board):
    page = board()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('a\\tb\\tc\\td\\te\\tf')")
    page.keyboard.press("n")
    page.keyboard.press("Control+v")
    expect(page.get_by_role("dialog", name="Paste a header line")).to_be_visible()
    page.keyboard.press("Enter")
    assert saved(page, "6 of 6") == dict(enumerate("abcdef"))


def test_the_keyboard_and_the_links_go_on_past_column_60(board):
    page = board((b",".join([b"1999"] * 65) + b"\n") * 2)
    page.locator("#column-60").focus()
    page.keyboard.type("ii")
    expect(page.locator("#column-62")).to_be_focused()
    assert saved(page, "2 of 65") == {59: "", 60: ""}
    page.keyboard.type("kk")
    expect(page.locator("#column-60")).to_be_focused()
    page.locator("#column-1").focus()
    page.keyboard.type("i")
    saved(page, "3 of 65")
    page.get_by_role("link", name="Next", exact=False).first.click()
    expect(page.locator("#column-65")).to_be_visible()


def test_open_menus_outlast_a_refresh(board):
    page = board()
    page.keyboard.type("im")
    page.locator("#more summary").click()
    saved(page, "1 of 6")
    expect(page.get_by_role("button", name="Run again")).to_be_visible()
    expect(page.locator("#column-2 details")).to_have_attribute("open", "")


def test_settings_outlast_leaving_the_page_and_a_folded_mistake_is_shown(page, live_server, project):
    url = live_server.url + reverse("labeling:setup", args=[project.pk])
    with slow_posts():
        page.goto(url)
        page.get_by_label("Naming style").select_option("snake")
        page.get_by_label("Language of the names").select_option("pt")
        page.get_by_role("link", name="Your names").click()
        page.wait_for_url("**/names/")
        wait_for(lambda: project.history.count() == 2)
    page.goto(url)
    expect(page.get_by_label("Naming style")).to_have_value("snake")
    expect(page.get_by_label("Language of the names")).to_have_value("pt")
    fold = page.get_by_text("Options for documents and searches")
    fold.click()
    page.get_by_label("Values searched for").fill("0")
    fold.click()
    page.get_by_role("button", name="Run on unfinished tables").click()
    expect(page.get_by_label("Values searched for")).to_be_focused()


def test_a_setting_that_is_being_typed_outlasts_dropping_a_document(page, live_server, project):
    page.goto(live_server.url + reverse("labeling:setup", args=[project.pk]))
    page.get_by_text("Options for documents and searches").click()
    page.get_by_label("Values searched for").fill("30")
    notes = {"name": "notes.txt", "mimeType": "text/plain", "buffer": b"Harbours such as Porto."}
    page.locator("[type=file]").set_input_files(notes)
    expect(page.get_by_text("notes.txt").first).to_be_visible()
    wait_for(lambda: choices_of(project)["sources"].get("values") == 30, 20)
    assert "corpus" in choices_of(project)["sources"]["sources"]
