"""Works each LAA and score out again, from nothing but what "Why?" shows."""

import math
import re
from importlib import resources
from statistics import fmean

import pytest
from playwright.sync_api import expect

from labeling.models import Setup
from labelwright.learning.language_model import model as language_model

pytestmark = pytest.mark.browser

ALBUMS = resources.files("labeling").joinpath("sample/albums.csv").read_bytes()
NOTES = b"The genre jazz.\n\nJazz, a genre and a style.\n\nThe genre rock.\n\nThe artist Miles Davis."


def number(text):
    text = text.strip().replace(",", "")
    text = text.replace("<1%", "0.5%")
    return None if text in ("", "–") else float(text[:-1]) / 100 if text.endswith("%") else float(text)


def rows_of(table):
    rows = table.evaluate("table => [...table.rows].map(row => [...row.cells].map(cell => cell.textContent))")
    return [(" ".join(title.split()), list(map(number, cells))) for title, *cells in rows[1:]]


def laa_from(matrix):
    *values, (_title, shown) = rows_of(matrix)
    filled = [row for _value, row in values if any(row)]
    laa = [
        None
        if cells[0] is None
        else fmean(n / sum(filter(None, row)) for n, row in zip(cells, filled, strict=True))
        for cells in zip(*filled, strict=True)
    ]
    assert [n or 0 for n in laa] == pytest.approx([n or 0 for n in shown[: len(laa)]], rel=0.02, abs=3e-4)
    return laa[:-1]


def check_column(page, card):
    card.get_by_role("button", name="Why?").click()
    why = page.get_by_role("dialog")
    expect(why.locator("#points")).to_be_visible()
    sources = list(filter(None, map(laa_from, why.locator("details table").all())))
    *rows, (_total, totals), (_score, scores) = rows_of(why.locator("#points"))
    for laa, (title, points) in zip(sources, rows, strict=False):
        weight, floor = map(
            float, re.search(r"([\d.]+) × log₂ LAA, with LAA at least ([\d.]+)\.", title).groups()
        )
        untried = re.search(r"not tried has ([\d.]+)\.", title)
        counted = [max(float(untried[1]) if each is None else each, floor) for each in laa]
        assert [weight * math.log2(each) for each in counted] == pytest.approx(points[:-1], abs=0.03)
    sums = [sum(row[place] for _title, row in rows) for place in range(len(totals) - 1)]
    assert sums == pytest.approx(totals[:-1], abs=0.011)
    odds = [0 if total is None else 2**total for total in totals]
    assert [each / sum(odds) for each in odds] == pytest.approx(scores, abs=0.015)
    page.keyboard.press("Escape")

    def on_card(selector):
        return list(map(number, card.locator(selector).all_text_contents()))[: len(sums)]

    assert on_card(".laa .number") == pytest.approx(sources[0] if sources else [None] * len(sums), abs=0.007)
    assert on_card(".score") == scores[:-1]
    return len(sources)


@pytest.mark.parametrize("has_documents", [False, True])
@pytest.mark.parametrize("model", ["none", pytest.param("smollm2-135m", marks=pytest.mark.model)])
def test_a_reader_can_work_out_the_bars_and_the_scores(
    page, live_server, project, upload, add_table, act, model, has_documents
):
    if model != "none":
        language_model.load(model)
    Setup.objects.create(project=project, model=model, style="snake")
    if has_documents:
        upload({"notes.txt": NOTES}, kind="documents")
    table = add_table(ALBUMS, "albums.csv")
    act("name", table, 2, name="title")
    page.goto(live_server.url + table.get_absolute_url())
    assert sum(check_column(page, card) for card in page.locator(".column").all()) >= 1
