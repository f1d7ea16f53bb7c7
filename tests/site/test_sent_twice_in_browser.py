"""Double clicks, second presses, reloads and lost answers."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from playwright.sync_api import expect

from labelwright.relations.models import Export
from tests.support.browser import slow_posts

pytestmark = pytest.mark.browser


def test_a_token_is_made_once_and_shown(page, live_server, user):
    page.goto(live_server.url + reverse("accounts:tokens"))
    page.get_by_label("What it is for").fill("reports")
    with slow_posts():
        page.evaluate("""() => {
          const form = document.querySelector("main form");
          form.requestSubmit();
          setTimeout(() => form.requestSubmit(), 100);
        }""")
        expect(page.get_by_text("Copy the token now")).to_be_visible()
    page.reload()
    expect(page.get_by_text("That was sent already")).to_be_visible()
    assert user.api_tokens.count() == 1


def test_a_double_click_invites_once(page, live_server, make_project):
    project = make_project("labeling")
    page.goto(live_server.url + reverse("projects:team", args=[project.pk]))
    with slow_posts():
        page.locator("form:has([name=note]) button").dblclick(delay=40)
        expect(page.locator("[data-copies]")).to_be_visible()
    assert project.invitations.count() == 1


@pytest.fixture
def download_button(page, live_server, make_project, api, run_jobs):
    project = make_project("labeling")
    file = SimpleUploadedFile("towns.csv", b"Oslo,1\nLima,2\n")
    table = api("post", f"/projects/{project.pk}/labeling/tables", data={"file": file}).json()
    run_jobs()
    api("put", f"/projects/{project.pk}/labeling/tables/{table['id']}/columns/1/decision", {"name": "town"})
    page.goto(live_server.url + reverse("relations:table", args=[project.pk, table["relation"]]))
    page.locator('button[hx-get*="/download/"]').first.click()
    return page.locator("#export button.primary")


def _answered(page):
    return page.expect_response(lambda response: response.request.method == "POST")


def test_an_export_starts_once_for_each_time_that_it_is_meant(page, download_button):
    with _answered(page):
        download_button.click()
    download_button.press("Enter")
    page.wait_for_timeout(1100)
    download_button.dispatch_event("click", {"detail": 2})
    page.wait_for_timeout(200)
    assert Export.objects.count() == 1
    with _answered(page):
        download_button.click()
    assert Export.objects.count() == 2


def test_a_retry_after_a_lost_answer_does_not_act_again(page, download_button):
    def lose(route):
        route.fetch()
        route.abort()

    page.route("**" + page.locator("#export").get_attribute("hx-post"), lose, times=1)
    download_button.click()
    expect(page.get_by_text("The server cannot be reached")).to_be_visible()
    download_button.click()
    expect(page.get_by_text("That was sent already")).to_be_visible()
    assert Export.objects.count() == 1
