"""The keys that naming the `business` tables takes on the board, in Chromium, against typing their headers.

The typist goes column by column, never uses "Approve all confident", and takes the shortest way that the
screen shows to a right name. With --exact only the table's own header will do, and no synonym of it.
"""

import argparse
import json
import shutil
import sys

import served
from naming_sets import cases, folder_of, spellings
from playwright.sync_api import Locator, Page, expect, sync_playwright

MOST_SHARE = 0.4
_BARS, _DIGITS = 4, 9


class Typist:
    def __init__(self, page: Page) -> None:
        self._page, self.keys = page, 0

    def press(self, *keys: str) -> None:
        self.keys += len(keys)
        for key in keys:
            self._page.keyboard.type(key) if len(key) == 1 else self._page.keyboard.press(key)

    def name(self, card: Locator, right: list[str]) -> None:
        expect(card).to_be_focused()
        place = _place_of(right, card.locator(".candidate .label").all_text_contents()[:_DIGITS])
        if place is None:
            self._type(right)
        else:
            self.press(*["m"] * (place >= _BARS), str(place + 1))
        expect(self._page.locator("[data-saving]")).to_have_count(0)
        assert spellings(card.locator(".name").inner_text()) & spellings(*right)

    def _type(self, right: list[str]) -> None:
        self.press("n")
        for typed, letter in enumerate(right[0], 1):
            self.press(letter)
            place = _place_of(right, self._page.locator("#completions li:visible").all_text_contents())
            if place is not None and place + 1 < len(right[0]) - typed:
                self.press(*["ArrowDown"] * (place + 1))
                break
        self.press("Enter")


def _place_of(right: list[str], shown: list[str]) -> int | None:
    return next((place for place, name in enumerate(shown) if spellings(name) & spellings(*right)), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", default="business")
    parser.add_argument("--exact", action="store_true")
    asked = parser.parse_args()
    folder, typed = folder_of(asked.set), 0
    files = json.loads((folder / "gold.json").read_text("utf-8"))
    with served.site("labeling") as site, sync_playwright() as playwright:
        # All are named before any is decided, so none learns from another.
        tables = [
            site.upload("/labeling/tables", folder / file, first_row="data", later_of="new") for file in files
        ]
        site.wait_for_jobs()
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.context.add_cookies(
            [{"name": "labelwright_session", "value": site.admin_session, "url": site.url}]
        )
        typist = Typist(page)
        for table, case in zip(tables, cases(asked.set, "open"), strict=True):
            page.goto(f"{site.url}/projects/{site.project}/labeling/tables/{table['id']}/")
            for number, right in enumerate(case.accepted, 1):
                typed += 1 + len(right[0] if right else "")
                if right:
                    typist.name(page.locator(f"#column-{number}"), right[:1] if asked.exact else right)
                else:
                    typist.press("i")
    print(f"{typist.keys} keys on the board, {typed} to type the headers: {typist.keys / typed:.0%}")
    if typist.keys > MOST_SHARE * typed and not asked.exact:
        sys.exit("Missed: the share of keys")


if __name__ == "__main__":
    main()
