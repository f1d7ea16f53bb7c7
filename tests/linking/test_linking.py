"""Linking in a project, through the API and the pages."""

from decimal import Decimal

import pytest
from django.urls import reverse

from labelwright.jobs import queue
from labelwright.linking.engine import link as engine
from labelwright.relations import catalogue
from tests.later.people import as_csv, words
from tests.linking.suppliers import COLUMNS, ITEMS, sheet
from tests.support.relations import rows_of
from tests.support.site import HTMX

pytestmark = pytest.mark.django_db

LINKING = "/relations/table/linking"


def table(buyer, key="items"):
    return {row["sku"]: row for row in rows_of(catalogue.find(buyer.project, f"table-{key}"))}


def compared(buyer):
    return {row["name"]: row for row in rows_of(catalogue.find(buyer.project, "table-comparison"))}


def decide(buyer, one, other, same):
    buyer.api("put", f"{LINKING}/pairs/{buyer.ids[one]}/{buyer.ids[other]}", {"same": same})


def test_each_item_has_one_row_whose_cells_know_their_source(buyer):
    items = table(buyer)
    assert sorted(row["name"] for row in items.values()) == sorted(name for name, *_ in ITEMS[:-1])
    wanted = {
        "price": Decimal("13.80"),
        "price_source": "east",
        "name_source": "north",
        "sources": "east; north",
    }
    assert items["N1000"].items() >= wanted.items()
    price = buyer.column_id("price")
    cell = buyer.client.get(
        reverse("relations:cell", args=[buyer.project.pk, "table-items"]),
        {"row": buyer.ids["N1000"], "of": f"@{price}"},
    )
    assert "north.csv:2: </span><span>14.95" in cell.text
    assert "east.csv:2: </span><mark>13.80" in cell.text


@pytest.mark.parametrize(
    ("rule", "price"), [("highest", "14.95"), ("newest", "13.80"), ("from:north", "14.95")]
)
def test_a_columns_rule_chooses_its_value_and_can_be_undone(buyer, rule, price):
    table(buyer)
    buyer.api("put", LINKING, {"merge": {"price": rule}})
    assert table(buyer)["N1000"]["price"] == Decimal(price)
    assert buyer.api("get", LINKING)["merge"]["price"] == rule


def test_the_comparison_marks_the_lowest_and_follows_an_edit(buyer):
    row = compared(buyer)["Claw hammer 16 oz"]
    assert [row[name] for name in ("east", "north", "lowest")] == [*map(Decimal, ["13.80", "14.95", "13.80"])]
    assert compared(buyer)["Adjustable wrench"]["lowest_at"] == "east; north"
    buyer.edit(buyer.ids["N1000"], "price", "9")
    url = reverse("relations:table", args=[buyer.project.pk, "table-comparison"])
    assert "These are the rows as they were" in buyer.client.get(url).text
    buyer.run_jobs()
    assert "Claw hammer 16 oz Ironvale 13.80 lowest 9 9 north" in words(buyer.client.get(url).text)


def test_the_settings_say_why_a_column_of_text_is_not_offered_for_comparison(buyer):
    page = buyer.client.get(reverse("linking:settings", args=[buyer.project.pk, "table"])).text
    url = reverse("relations:table", args=[buyer.project.pk, "table"])
    assert f'A column of text is not offered here. <a href="{url}">' in page


def test_prices_in_two_currencies_have_no_lowest(analyst_of):
    buyer = analyst_of("extraction")
    buyer.set_target(sku="text", name="text", brand="text", price="number")
    for place, sign in enumerate("$€"):
        buyer.send("/extraction/sources", f"{place}.csv", sheet(place, sign=sign), source=str(place))
        buyer.approve(COLUMNS)
    buyer.api("put", LINKING, {})
    row = compared(buyer)["Hacksaw"]
    assert (row["lowest"], row["lowest_at"]) == (None, None)
    assert "lowest: cannot be told" in row["flags"]


def test_decisions_show_at_once_hold_through_a_run_and_a_later_file_and_can_be_undone(buyer):
    decide(buyer, "N1000", "E1000", False)
    decide(buyer, "N1077", "E1084", True)
    assert buyer.api("get", LINKING)["up_to_date"]

    def state():
        items = table(buyer)
        return "E1000" in items, "E1084" in items

    assert state() == (True, False)
    cheaper = [
        (name, brand, grams, size, north, east and "1.50", west)
        for name, brand, grams, size, north, east, west in ITEMS
    ]
    buyer.send("/extraction/sources", "may.csv", sheet(1, cheaper), source="east", mode="update", key="sku")
    assert not buyer.api("get", LINKING)["up_to_date"]
    assert state() == (True, False)
    assert table(buyer)["N1077"]["price"] == Decimal("1.50")
    for entry in buyer.project.history.filter(kind="linking.decide"):
        buyer.api("post", f"/history/{entry.pk}/undo")
    assert state() == (False, True)


def test_rows_of_a_removed_file_leave_their_items_and_come_back_with_their_decisions(buyer):
    decide(buyer, "N1000", "E1000", False)
    buyer.press("remove", "east.csv")
    assert {row["sources"] for row in table(buyer).values()} == {"north"}
    buyer.press("restore", "east.csv")
    assert (table(buyer)["E1000"]["sources"], table(buyer)["N1007"]["sources"]) == ("east", "east; north")


def test_a_doubtful_item_is_flagged_until_its_pairs_are_decided(buyer, monkeypatch):
    monkeypatch.setattr(engine, "SURE", 1.1)
    monkeypatch.setattr(engine, "UNLIKELY", 0.5)
    buyer.api("put", LINKING, {})
    buyer.run_jobs()
    pairs = buyer.api("get", f"{LINKING}/pairs")
    assert sum(bool(row["flags"]) for row in table(buyer).values()) == pairs["count"] == 8
    first, url = pairs["items"][0], reverse("linking:decide", args=[buyer.project.pk, "table"])
    for _twice in range(2):
        sent = {"row": first["row"], "other": first["other"], "verdict": "same"}
        page = buyer.client.post(url, sent, headers=HTMX | {"HX-Target": "review"})
        assert "Doubtful pair 1 of 7" in words(page.text)
    assert buyer.project.history.filter(kind="linking.decide").count() == 1
    assert sum(bool(row["flags"]) for row in table(buyer).values()) == 7


def test_a_row_is_taken_out_of_its_item_and_another_is_found_and_added(buyer):
    def url(name, *ids):
        return reverse(f"linking:{name}", args=[buyer.project.pk, "table", *ids])

    buyer.client.post(url("decide"), {"row": buyer.ids["E1000"], "verdict": "different"})
    page = words(buyer.client.get(url("item", buyer.ids["N1000"]), {"search": "knife"}).text)
    assert "An item of 1 row" in page
    assert "Utility knife" in page
    buyer.client.post(
        url("decide"), {"row": buyer.ids["E1084"], "other": buyer.ids["N1000"], "verdict": "same"}
    )
    assert buyer.api("get", f"{LINKING}/items/{buyer.ids['N1000']}")["rows"] == [
        buyer.ids["N1000"],
        buyer.ids["E1084"],
    ]


def test_what_cannot_be_is_refused_with_its_cause(buyer, api):
    decide(buyer, "N1000", "E1000", True)
    decide(buyer, "N1007", "E1000", True)
    ids, price = buyer.ids, buyer.column_id("price")
    for path, body, cause in [
        (f"{LINKING}/pairs/{ids['N1000']}/{ids['N1007']}", {"same": False}, "contradicts"),
        (f"{LINKING}/pairs/{ids['N1000']}/{ids['N1000']}", {"same": True}, "two different rows"),
        (LINKING, {"merge": {"name": "lowest"}}, "name: The rule must be one of"),
        (LINKING, {"comparison": "name"}, "Only a number or a date"),
        (LINKING, {"source": "", "comparison": "price"}, "needs sources"),
        (LINKING, {"ignored": COLUMNS}, "No column is left"),
        (
            f"/relations/table-items/rows/{ids['N1000']}/cells/{price}",
            {"value": "1"},
            "made from another table",
        ),
    ]:
        response = api("put", f"/projects/{buyer.project.pk}{path}", body)
        assert (response.status_code, cause in response.json()["detail"]) == (422, True), path


def test_a_cancelled_run_waits_to_be_retried_and_a_download_is_never_out_of_date(buyer):
    buyer.edit(buyer.ids["N1000"], "price", "9")
    url = reverse("linking:review", args=[buyer.project.pk, "table"])
    buyer.client.get(url)
    queue.cancel(buyer.project.jobs.get(state="queued"))
    assert "Cancelled" in buyer.client.get(url).text
    assert table(buyer)["N1000"]["price"] == 9


def test_undoing_the_set_up_takes_the_two_tables_away(buyer):
    buyer.undo()
    assert [each["key"] for each in buyer.api("get", "/relations")["items"]] == ["table", "raw-text"]


def test_a_named_table_is_linked_by_a_column_of_sources(analyst_of):
    analyst = analyst_of("labeling")
    rows = [
        {"shop": shop, "name": name, "price": price}
        for name, _brand, _grams, _size, *prices in ITEMS
        for shop, price in zip(["north", "east", "west"], prices, strict=True)
        if price
    ]
    analyst.add("offers.csv", as_csv(rows, ["shop", "name", "price"], headers=False))
    analyst.name_columns(["shop", "name", "price"])
    key = analyst.relation
    analyst.api("put", f"/relations/{key}/linking", {"source": "shop", "comparison": "price"})
    found = analyst.api("get", f"/relations/{key}-comparison/rows")["items"]
    assert [row["lowest"] for row in found] == [
        min(map(float, filter(None, prices))) for _n, _b, _g, _s, *prices in ITEMS
    ]


def test_no_rows_give_no_items(buyer):
    url = reverse("relations:table", args=[buyer.project.pk, "table-comparison"])
    assert "lowest 13.80" in words(buyer.client.get(url).text)
    for name in ("north.csv", "east.csv"):
        buyer.press("remove", name)
    assert table(buyer) == compared(buyer) == {}
    assert "No rows yet" in buyer.client.get(url).text
