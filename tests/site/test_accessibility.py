"""Opens every page, with its menus and dialogs, in light at 1440 pixels and in dark at 390."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.test import Client
from django.urls import resolve, reverse

from labelwright.accounts import first_admin
from tests.site.routes import PAGES, pages
from tests.site.world import World
from tests.support.browser import sign_in

pytestmark = pytest.mark.browser

_REDIRECTS = {"set_language", "accounts:first_admin", "projects:front_page", "labeling:next"}
# Parts of pages that only a running job asks for. Any other must turn up in some page.
_UNASKED_FRAGMENTS = {"jobs:status", "labeling:job", "relations:exports", "relations:counts", "imports:card"}
_SERIOUS = """async ([selector, rules]) => {
  // The API reference is drawn by Swagger UI, whose markup is not ours to mend.
  if (document.getElementById("swagger-ui")) return [];
  // The "region" rule is slow, and what it finds is never serious.
  const quick = { resultTypes: ["violations"], selectors: false, preload: false };
  const options = { ...quick, rules: { region: { enabled: false } }, ...rules };
  const { violations } = await axe.run(selector ?? document, options);
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id} at ${nodes[0].html.slice(0, 160)}`);
}"""
# Only these rules can tell the second look from the first.
_RULES = {
    "light": {},
    "dark": {"runOnly": ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]},
}
_TOO_WIDE = "document.documentElement.scrollWidth > document.documentElement.clientWidth"
_OPEN = """async (it) => {
  if (it.showModal) return it.open || it.showModal();
  for (const open of [false, true]) {
    it.open = open;
    await new Promise((resolve) => setTimeout(resolve));
  }
}"""
_OFF_SCREEN = """(it) => {
  const { left, right } = (it.querySelector(".menu-items") ?? it).getBoundingClientRect();
  return left < 0 || right > innerWidth;
}"""
# A button for each dialog that the server fills.
_OPENERS = """() => [...document.querySelectorAll("dialog:empty")]
  .map(({ id }) => `[hx-target="#${id}"]`).filter((opener) => document.querySelector(opener))"""


class Inspector:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.faults, self.requested, self._popups_seen = [], set(), set()
        page.on("response", self._note)

    def inspect(self, path, status=200):
        page = self.page
        self._look("light", 1440)
        assert page.goto(self.url + path).status == status, path
        page.evaluate(AXE_SCRIPT)
        page.evaluate(
            "document.querySelectorAll('main details:not(.menu)').forEach((each) => (each.open = true))"
        )
        self._check(path)
        self._look("dark", 390)
        self._check(path)
        if tab := page.query_selector(".tabs [aria-current]"):
            self.faults += [f"{path}: the current tab is off the screen"] * tab.evaluate(_OFF_SCREEN)
        if page.query_selector("#table"):
            return self._inspect_table(path)
        for opener in page.evaluate(_OPENERS):
            page.locator(opener).first.dispatch_event("click")
            page.wait_for_selector("dialog[open]")
            page.evaluate("document.querySelector('dialog[open]').close()")
        for popup in page.query_selector_all("dialog:not(:empty), details.menu"):
            self._check_popup(path, popup)
        return None

    def _inspect_table(self, path):
        """Its one dialog holds many things in turn."""
        page = self.page
        for menu in page.query_selector_all("details.menu"):
            self._check_popup(path, menu)
        page.locator("td[data-item]").last.click()
        page.wait_for_selector("#cell .source")
        self._check(path)
        for view in ("column", "columns", "summary", "sample", "download", "rules/load", "cell/open"):
            for opener in page.query_selector_all(f'button[hx-get*="/{view}/"]')[-1:]:
                opener.dispatch_event("click")
                self._check_popup(path, page.wait_for_selector("dialog[open]"))
                page.keyboard.press("Escape")
                # Closing the sample fetches the table again, and with it the buttons that come next.
                page.wait_for_selector("body:has(#dialog:empty):not(:has(.htmx-request))")
        merges = page.query_selector("[data-column]:nth-last-child(2) button").get_attribute("hx-get")
        page.evaluate(
            "(url) => htmx.ajax('GET', url, '#dialog')", merges.replace("/column/", "/rules/merges/")
        )
        self._check_popup(path, page.wait_for_selector("dialog[open]"))

    def _check_popup(self, path, popup):
        """The same one is on many pages."""
        if (text := popup.text_content()) in self._popups_seen:
            return
        self._popups_seen.add(text)
        for look in (("light", 1440), ("dark", 390)):
            self._look(*look)
            popup.evaluate(_OPEN)
            self.faults += [f"{path}: a menu is off the screen"] * popup.evaluate(_OFF_SCREEN)
            self._check(path, "dialog[open], .menu[open]")
        popup.evaluate("(it) => (it.close ? it.close() : (it.open = false))")

    def _look(self, scheme, width):
        self._scheme = scheme
        self.page.emulate_media(color_scheme=scheme)
        self.page.set_viewport_size({"width": width, "height": 600})

    def _check(self, path, selector=None):
        found = self.page.evaluate(_SERIOUS, [selector, _RULES[self._scheme]])
        found += ["scrolls sideways"] * self.page.evaluate(_TOO_WIDE)
        self.faults += [f"{path} in {self._scheme}: {fault}" for fault in found]

    def _note(self, response):
        path = response.url.removeprefix(self.url).partition("?")[0]
        if response.status >= 400 and not response.request.is_navigation_request():
            self.faults.append(f"{path} answered {response.status}")
        elif response.ok and path.startswith("/projects/"):
            self.requested.add(resolve(path).view_name)


def test_every_page_is_accessible_and_fits(blank_page, live_server, make_user, run_jobs):
    inspector = Inspector(blank_page, live_server.url)
    inspector.inspect(first_admin.link_path())
    world, fragments = World(make_user, run_jobs), set()
    world.clients["nobody"] = Client()
    for name, template in pages():
        who = {"anyone": "nobody", "site admin": "outsider"}.get(PAGES[name], "admin")
        path = world.path(name, template)
        response = world.clients[who].get(path, follow=name == "accounts:reset")
        assert response.status_code != 302 or name in _REDIRECTS, f"The world has nothing to show at {name}."
        if response.status_code != 200 or "html" not in response["Content-Type"]:
            continue
        if "<html" not in response.text:
            fragments.add(name)
            continue
        blank_page.context.clear_cookies()
        if who != "nobody":
            sign_in(blank_page, live_server, world.users[who])
        inspector.inspect(path)
    sign_in(blank_page, live_server, world.admin)
    for key in ("annotation", "extraction"):
        inspector.inspect(reverse("relations:index", args=[world.projects[key].pk]))
    sign_in(blank_page, live_server, world.users["outsider"])
    for empty in world.outsiders.values():
        inspector.inspect(empty.get_absolute_url())
    inspector.inspect(reverse("projects:history", args=[world.binned.pk]), status=404)
    assert not inspector.faults, "\n".join(inspector.faults)
    assert fragments - inspector.requested <= _UNASKED_FRAGMENTS
