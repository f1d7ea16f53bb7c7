"""Next month's file in Chromium, by someone who does not wait."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from labelwright.imports import jobs
from tests.later import stock
from tests.later.people import only
from tests.later.stock import COLUMNS, FEBRUARY, FILES


def drop(page, name):
    page.set_input_files(
        "input[name=files]", {"name": name, "mimeType": "text/csv", "buffer": FILES[name][1]}
    )


@pytest.mark.parametrize("is_large", [False, True])
def test_a_later_file_replaces_the_rows_as_shown(
    page, live_server, analyst_of, request, monkeypatch, is_large
):
    analyst = stock.start(analyst_of("labeling"))
    request.getfixturevalue("worker")
    if is_large:
        monkeypatch.setattr(jobs, "QUICK_BYTES", 0)
    page.goto(live_server.url + reverse("labeling:tables", args=[analyst.project.pk]))
    drop(page, "stock-feb.csv")
    expect(page.locator("[data-comparison]")).to_contain_text("2 changed 0 gone")
    page.get_by_label("Its rows").select_option("replace")
    if not is_large:
        expect(page.locator("[data-comparison]")).to_contain_text("2 changed 1 gone")
    page.get_by_role("button", name="Import").dblclick()
    expect(page.get_by_text("Later file of stock-jan")).to_be_visible()
    assert only(analyst.table(), COLUMNS) == only(FEBRUARY, COLUMNS)


def test_a_recipe_is_downloaded_and_starts_a_project(page, live_server, analyst_of):
    analyst = stock.start(analyst_of("extraction"))
    page.goto(live_server.url + reverse("recipe", args=[analyst.project.pk]))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the recipe").click()
    assert download.value.suggested_filename == "Test project.recipe"
    page.goto(live_server.url + "/")
    page.get_by_label("Or start from a recipe").set_input_files(download.value.path())
    page.get_by_role("button", name="Start", exact=True).click()
    expect(page.get_by_text("The recipe is ready for files like these: stock-jan.")).to_be_visible()
    drop(page, "stock-feb.csv")
    expect(page.get_by_text("This is a later file of “stock-jan”.")).to_be_visible()
