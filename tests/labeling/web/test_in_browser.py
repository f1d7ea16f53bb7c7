import csv
from importlib import resources

import psutil
import pytest
from playwright.sync_api import expect

from labeling.models import Decision
from labeling.services import name_lists
from tests.support.site import PASSWORD

pytestmark = pytest.mark.browser

PLACES = resources.files("labeling").joinpath("sample/places.csv")


@pytest.mark.model
def test_from_first_start_to_the_downloaded_file(serve, blank_page):
    page, server = blank_page, serve(LABELWRIGHT_NAMING_MODEL="smollm2-135m")
    page.goto(server.admin_link)
    page.get_by_label("Username").fill("admin")
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
    page.get_by_role("region", name="Name columns").get_by_role("button", name="New project").click()
    page.keyboard.type("Atlas\n")
    page.locator("[type=file]").set_input_files(str(PLACES))
    expect(page.get_by_role("cell", name="Brasília")).to_be_visible()
    page.get_by_role("button", name="Name the columns").click()

    expect(page.locator(".column:has(.candidate)")).to_have_count(7, timeout=600_000)
    expect(page.locator(".spinner")).to_have_count(0, timeout=120_000)
    if page.get_by_text("could not be had").count():
        pytest.skip("The model could not be downloaded.")
    first = page.get_by_role("region", name="Column 1")
    expect(first.locator(".candidate:visible .bar")).to_have_count(4)
    first.get_by_role("button", name="Why?").click()
    expect(page.get_by_role("dialog").get_by_text("estimates", exact=True).first).to_be_visible()
    page.keyboard.press("Escape")
    first.get_by_role("button", name="Approve", exact=True).click()
    expect(page.get_by_text("1 of 7 columns decided")).to_be_visible()
    page.keyboard.press("e")
    page.wait_for_url("**/relations/**")
    page.keyboard.press("d")
    page.get_by_label("Format").select_option("csv")
    with page.expect_download(timeout=120_000) as started:
        page.get_by_role("dialog").get_by_role("button", name="Download").click()

    assert started.value.suggested_filename == "places.csv"
    header, *rows = csv.reader(started.value.path().read_text("utf-8-sig").splitlines())
    assert header[:2] == ["country", "column_2"]
    assert rows == list(csv.reader(PLACES.read_text("utf-8").splitlines()))
    web, worker = psutil.Process(server.process.pid), server.workers("long")[0]
    assert web.memory_info().rss < 400e6 < worker.memory_info().rss, "Only the worker may hold the model."


def test_a_file_chosen_before_the_scripts_arrive_is_uploaded(page, live_server, project):
    held = []
    page.route("**/dropzone.js", lambda route: held.append(route), times=1)
    with page.expect_request("**/dropzone.js"):
        page.goto(f"{live_server.url}/projects/{project.pk}/labeling/", wait_until="commit")
    # Through a handle, since the fixture makes a locator wait for the scripts.
    page.wait_for_selector("[type=file]", state="attached").set_input_files(str(PLACES))
    held[0].continue_()

    expect(page.get_by_role("cell", name="Brasília")).to_be_visible()
    assert project.uploads.count() == 1


def test_a_quick_typist_decides_every_column_by_keyboard(page, live_server, add_table, project, user):
    name_lists.add(project, user, [name_lists.from_pairs("Ours", [(name, 1) for name in "abcde"])], 1)
    table = add_table(PLACES.read_bytes())
    ranked = [[c["label"] for c in column.suggestion.candidates] for column in table.columns.all()]
    page.goto(live_server.url + table.get_absolute_url())
    expect(page.locator("#column-1")).to_be_focused()

    page.keyboard.type("\n")
    expect(page.get_by_text("1 of 7 columns decided")).to_be_visible()
    second = page.locator("#column-2 .candidate").nth(1).get_attribute("value")
    page.keyboard.type("2ni wish\ni\nz")
    expect(page.get_by_text("Undone:")).to_be_visible()
    expect(page.locator("#column-5")).to_be_focused()
    names = dict(Decision.objects.values_list("column__position", "name"))
    assert names == {0: ranked[0][0], 1: second, 2: "i wish", 3: ""}

    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Backspace")
    expect(page.get_by_text("3 of 7 columns decided")).to_be_visible()
    page.keyboard.type("kkk")
    expect(page.locator("#column-1 .candidate:visible")).to_have_count(4)
    page.keyboard.press("m")
    expect(page.locator("#column-1 .candidate:visible")).to_have_count(len(ranked[0]))
    page.keyboard.press("w")
    expect(page.get_by_role("dialog", name="Why these names for column 1?")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Approve all confident")


def test_a_name_being_typed_outlasts_a_refresh_and_an_expired_sign_in(page, live_server, add_table):
    table = add_table(b"Oslo,1999\nLima,2004\n")
    page.goto(live_server.url + table.get_absolute_url())
    page.keyboard.type("nhome ")
    Decision.objects.create(column=table.columns.last(), name="year", decided_by=table.file.created_by)
    table.touch()
    page.locator("body").dispatch_event("job-progress")
    expect(page.get_by_text("1 of 2 columns decided")).to_be_visible()

    page.context.clear_cookies(name="labelwright_session")
    page.keyboard.type("port\n")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in in a new tab").click()
    opened.value.get_by_label("Username").fill("owner")
    opened.value.get_by_label("Password").fill(PASSWORD)
    opened.value.get_by_role("button", name="Sign in").click()
    expect(opened.value.get_by_role("heading", name="Projects")).to_be_visible()

    expect(page.get_by_text("2 of 2 columns decided")).to_be_visible()
    assert Decision.objects.get(column__position=0).name == "home port"
