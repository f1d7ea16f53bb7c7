"""Chromium through Playwright. A script error or a refusal by the security policy fails the test."""

import os
import shutil
import time
from contextlib import contextmanager
from functools import wraps

import pytest
from django.conf import settings
from django.core.signals import request_started
from playwright.sync_api import Keyboard, Locator, Page, expect, sync_playwright

from tests.support.site import client_of

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# Without a graphics card, imitating one takes much of a test's time.
_LIGHT = ["--disable-gpu", "--disable-software-rasterizer"]
# So does the address bar of each new window. This list replaces Playwright's, so it repeats some of that.
_UNUSED = [
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "InitialWebUI"),
    *("WebUIReloadButton", "PreloadTopChromeWebUI", "SpareRendererForSitePerProcess"),
    *("AimEnabled", "AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsUpgrades"),
    *("HttpsFirstBalancedModeAutoEnable", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying"),
    *("OptimizationHints", "PaintHolding", "PreconnectToSearch"),
]
# A refused request is often the very thing that a test provokes.
_FAILED_REQUEST = ("Failed to load resource", "Response Status Error Code 4", "htmx:")

# A test is quicker than any person, and would act on a page whose modules have not run yet. So until they
# have, nothing takes the pointer, and a click waits as it does for a covered button.
_NO_CLICKS_UNTIL_READY = """{
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("* { pointer-events: none !important }");
  document.adoptedStyleSheets = [sheet];
  addEventListener("DOMContentLoaded", () => (document.adoptedStyleSheets = []));
}"""
# The actions that need no pointer are made to wait in `_once_ready`.
_WITHOUT_POINTER = ["press", "fill", "select_option", "set_input_files", "focus"]
_HASTY = {Keyboard: ["press", "type", "down"], Locator: _WITHOUT_POINTER, Page: _WITHOUT_POINTER}


def _once_ready(action):
    @wraps(action)
    def wait_and_act(subject, *arguments, **options):
        if isinstance(subject, Locator):
            subject.wait_for(state="attached")
        elif isinstance(subject, Page):
            subject.wait_for_selector(arguments[0], state="attached")
        getattr(subject, "page", subject).wait_for_load_state("domcontentloaded")
        return action(subject, *arguments, **options)

    return wait_and_act


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        pytest.skip("Chromium is not on the PATH.")
    expect.set_options(timeout=20_000)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright runs an event loop in this thread, in which Django would refuse to query.
        patch.setitem(os.environ, "DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        for kind, names in _HASTY.items():
            for name in names:
                patch.setattr(kind, name, _once_ready(getattr(kind, name)))
        flags = [*_QUIET, *_LIGHT, f"--disable-features={','.join(_UNUSED)}"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def blank_page(browser):
    """A page that is not signed in, in a context that can open more tabs."""
    faults = []

    def note(message):
        if message.type == "error" and not message.text.startswith(_FAILED_REQUEST):
            faults.append(message.text)

    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.add_init_script(_NO_CLICKS_UNTIL_READY)
        context.on("page", lambda tab: setattr(tab.keyboard, "page", tab))
        context.on("console", note)
        context.on("weberror", lambda error: faults.append(error.error.stack or str(error.error)))
        yield context.new_page()
    assert not faults


def sign_in(page, live_server, user):
    session = client_of(user).cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])


@pytest.fixture
def page(live_server, user, blank_page):
    """A page signed in as `user`. Open `live_server.url + path`."""
    sign_in(blank_page, live_server, user)
    return blank_page


@contextmanager
def slow_posts(seconds=0.3):
    """The live server waits before it handles a POST."""

    def wait(environ, **signal):
        if environ["REQUEST_METHOD"] == "POST" and "HTTP_USER_AGENT" in environ:
            time.sleep(seconds)

    request_started.connect(wait)
    try:
        yield
    finally:
        request_started.disconnect(wait)
