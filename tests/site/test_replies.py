"""What all replies share: the way back, messages, caching, and the names of downloads."""

import io

import pytest
from django.urls import reverse

from labelwright.web.downloads import attachment
from labelwright.web.requests import go_back
from tests.support.site import HTMX


@pytest.mark.parametrize(
    ("referrer", "location"),
    [("http://testserver/a/?b=1", "http://testserver/a/?b=1"), ("http://elsewhere.invalid/", "/"), ("", "/")],
)
def test_the_way_back_stays_on_the_site(rf, referrer, location):
    assert go_back(rf.post("/", headers={"Referer": referrer}))["Location"] == location


def test_no_page_is_cached_or_mistaken_for_its_fragment(client):
    page = client.get("/")
    assert (page["Cache-Control"], "HX-Request" in page["Vary"]) == ("no-store", True)


@pytest.mark.parametrize("headers", [HTMX, {"X-Requested-With": "fetch"}])
def test_a_script_is_refused_in_a_plain_sentence(client, headers):
    reply = client.post("/new/labeling/", headers=headers)
    assert (reply.status_code, reply.text) == (422, "Project name: This field is required.")
    assert reply["Content-Type"].startswith("text/plain")


def test_a_message_waits_for_the_page_and_no_poll_takes_it(client, make_project):
    project = make_project("labeling")
    client.post(reverse("projects:delete", args=[project.pk]), headers=HTMX)
    assert "HX-Trigger" not in client.get("/nothing/", headers=HTMX)
    assert "is in the bin" in client.get("/").text


@pytest.mark.parametrize(("name", "file"), [('../a:"b"\n', "a-b.csv"), (" . ", "table.csv")])
def test_a_download_gets_a_name_that_any_system_takes(name, file):
    assert attachment(io.BytesIO(), name, ".csv", "text/csv").filename == file
