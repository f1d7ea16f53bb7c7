"""A site's rules and units, through undo, next month's file and the recipe."""

from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse

from extraction.models import Approval, Record
from tests.later.people import as_csv, only, words
from tests.support.site import HTMX

pytestmark = pytest.mark.django_db

SHEET = ["Writer", "Title", "Wt (g)"]
COLUMNS = ["title", "author", "file", "weight_kg"]


def books(*rows, headers=None):
    return as_csv([dict(zip(SHEET, row, strict=True)) for row in rows], SHEET, headers)


MAY = [("Austen, Jane", "Emma", "450"), ("Twain, Mark", "Roughing It", "610"), ("Homer", "Iliad", "700")]


@pytest.fixture
def buyer(analyst_of):
    buyer = analyst_of("extraction")
    buyer.set_target(title="text", author="text", file="text", weight_kg="number")
    buyer.add("may.csv", books(*MAY))
    buyer.approve({"Title": "title", "Writer": "author", "Wt (g)": "weight_kg"})
    buyer.site, buyer.first = buyer.sites()[0]["id"], buyer.row_ids("title")["Emma"]
    return buyer


def rule(buyer, column, **body):
    return buyer.api("put", f"/extraction/sites/{buyer.site}/rules/{buyer.column_id(column)}", body)["rule"]


def test_the_dialog_shows_the_result_and_the_misfits_and_a_save_can_be_undone(buyer):
    def post(name, **more):
        sent = {"column": buyer.column_id("author"), f"typed-{buyer.first}": "Jane Austen", **more}
        return buyer.client.post(
            reverse(f"extraction:{name}", args=[buyer.project.pk, buyer.site]), sent, headers=HTMX
        )

    shown = words(post("reshape").text)
    assert all(
        each in shown
        for each in ("Mark Twain", "does not fit", "Flagged: 1 of 3 rows", "always “Jane Austen”")
    )
    assert buyer.table()[0]["author"] == "Austen, Jane"
    for _twice in range(2):
        post("save_reshape")
    assert [row["author"] for row in buyer.table()] == ["Jane Austen", "Mark Twain", ""]
    assert buyer.table()[2]["flags"] == "author: “Homer” does not fit the site's rule for the column"
    assert buyer.project.history.latest("pk").words == "may: gave “author” a rule"
    post("save_reshape", remove="on")
    buyer.undo()
    assert buyer.table()[0]["author"] == "Jane Austen"
    buyer.undo()
    assert buyer.table()[0]["author"] == "Austen, Jane"


def test_rules_hold_for_a_later_file_in_the_project_in_its_recipe_and_in_a_new_project(buyer):
    rule(buyer, "author", examples={buyer.first: "Jane Austen"})
    assert rule(buyer, "file", examples={buyer.first: "may.csv"}) == "the file's name"
    buyer.save_recipe()
    june = books(("Eliot, George", "Romola", "820"), ("London, Jack", "White Fang", "300"))
    expected = [
        ["Romola", "George Eliot", "june.csv", "0.82"],
        ["White Fang", "Jack London", "june.csv", "0.3"],
    ]
    for each in (buyer, buyer.start_from_recipe()):
        each.add("june.csv", june)
        assert only(each.table()[-2:], COLUMNS) == expected
    assert only(buyer.apply("june.csv")[0], COLUMNS) == expected


def test_what_a_person_did_to_one_record_beats_the_rule(buyer):
    rule(buyer, "file", constant="EUR")
    record = Record.objects.get(pk=buyer.first)
    url = reverse("extraction:correct", args=[buyer.project.pk, record.pk])
    buyer.client.post(url, {"element-0": buyer.column_id("file")})
    assert [row["file"] for row in buyer.table()] == ["Austen, Jane", "EUR", "EUR"]


def test_sites_in_other_units_are_flagged_until_the_column_has_one(analyst_of):
    buyer = analyst_of("extraction")
    buyer.set_target(title="text", weight="number")
    buyer.send("/extraction/sources", "a.csv", books(*MAY), source="a")
    buyer.approve({"Title": "title", "Wt (g)": "weight"})
    buyer.send(
        "/extraction/sources", "b.csv", books(("x", "Kim", "2"), headers={"Wt (g)": "Wt (lb)"}), source="b"
    )
    buyer.approve({"Title": "title", "Wt (lb)": "weight"})
    assert buyer.table()[-1] == {
        "title": "Kim",
        "weight": "",
        "flags": "weight: “2” is not in the unit of the earlier sites, and the column has none (g)",
    }
    buyer.set_rules("weight", type="number", unit="g")
    assert [row["weight"] for row in buyer.table()] == ["450", "610", "700", "907.18474"]


def test_a_site_in_another_currency_than_the_targets_own_rows_is_flagged(analyst_of):
    buyer = analyst_of("extraction")
    buyer.send("/extraction/target", "books.csv", b"title,price\nEmma,$8.99\nKim,$4.50\n")
    buyer.send("/extraction/sources", "b.csv", "Book,Cost\nRomola,£7.25\nIliad,£3.10\n".encode(), source="b")
    buyer.approve({"Book": "title", "Cost": "price"})
    assert [(row["price"], bool(row["flags"])) for row in buyer.table()[1:3]] == [("4.50", False), ("", True)]


def test_an_upgrade_notes_the_units_of_sites_that_are_approved_already(buyer):
    Approval.objects.update(units={})
    import_module("extraction.migrations.0013_units_of_approvals").note_units(apps, None)
    assert Approval.objects.get().units == {buyer.column_id("weight_kg"): "g"}
