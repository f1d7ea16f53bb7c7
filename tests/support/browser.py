"""Chromium through Playwright. A script error or a refusal by the security policy fails the test."""

import os
import shutil

import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.support.site import client_of

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# A refused request is often the very thing that a test provokes.
_FAILED_REQUEST = ("Failed to load resource", "Response Status Error Code 4", "htmx:")


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        pytest.skip("Chromium is not on the PATH.")
    expect.set_options(timeout=20_000)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright runs an event loop in this thread, in which Django would refuse to query.
        patch.setitem(os.environ, "DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


@pytest.fixture
def blank_page(browser):
    """A page that is not signed in, in a context that can open more tabs."""
    faults = []

    def note(message):
        if message.type == "error" and not message.text.startswith(_FAILED_REQUEST):
            faults.append(message.text)

    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.on("console", note)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        yield context.new_page()
    assert not faults


@pytest.fixture
def page(live_server, user, blank_page):
    """A page signed in as `user`. Open `live_server.url + path`."""
    session = client_of(user).cookies[settings.SESSION_COOKIE_NAME]
    blank_page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
    return blank_page
