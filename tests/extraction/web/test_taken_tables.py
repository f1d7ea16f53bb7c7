"""What another project's table brings along."""

from dataclasses import replace
from decimal import Decimal

import pytest
from django.urls import reverse

from extraction.engine.layouts.layout import learn_layout
from extraction.engine.reshaping.rules import Part
from extraction.engine.table.formats import SourceFormat
from extraction.engine.table.rows import Reshaping, RowMaker
from extraction.tasks.storing import table_row
from labelwright.files.schemas import Column
from labelwright.projects import workflows
from labelwright.values.flags import Cause, Cell, Flag, as_flagged_text
from tests.relations.toy import Car, Cars, column
from tests.site.promised import extracted_ads
from tests.support.site import HTMX

GUESS = Cell(None, "$500; 500", Flag(Cause.UNSURE))
SEVERAL = Cell(Decimal("1.25"), "$1.25; $7", Flag(Cause.CONFLICT, "1.25 / 7"))
TABLE = [
    ("Ford", "900", ""),
    ("Opel", "", "price: “$500; 500” is only a weak guess of the model's"),
    ("Fiat", "1.25", "price: “$1.25; $7” gives several values (1.25 / 7)"),
    ("", "800", "make: “Seat” is only a weak guess of the model's"),
    ("Seat", "800", ""),
    ("Audi", "", "price: is required, but missing"),
]


@pytest.fixture
def cars():
    return Cars()


@pytest.fixture
def reference(cars, make_project, monkeypatch):
    cars.header = [column("make"), column("price", "number")]
    rows = [
        ["Ford", Cell(Decimal(900), "$900")],
        ["Opel", GUESS],
        ["Fiat", SEVERAL],
        [Cell(None, "Seat", Flag(Cause.UNSURE)), Decimal(800)],
        ["Seat", Decimal(800)],
        ["Audi", Cell(flag=Flag(Cause.REQUIRED))],
    ]
    cars.body, cars.has_flags, cars.project = [*map(Car, rows)], True, make_project("labeling")
    workflow = replace(workflows.get("labeling"), relations=lambda project: [cars])
    monkeypatch.setitem(workflows._workflows, "labeling", workflow)
    return f"{cars.project.pk}/cars"


@pytest.mark.parametrize("kind", ["text", "numeric"])
def test_a_flagged_cell_stays_flagged_until_it_is_edited(newcomer, reference, kind):
    newcomer.post("take_target", sql=f"CREATE TABLE cars (make text, price {kind})")
    newcomer.copy(reference)
    site = newcomer.target.sites.get()
    newcomer.approve(site, ("make", "price"))
    assert newcomer.table(flags=True) == TABLE
    url = reverse("relations:edit", args=[newcomer.project.pk, "table"])
    newcomer.client.post(
        url, {"row": newcomer.record(site, 2).pk, "of": "price", "value": "1.25"}, headers=HTMX
    )
    assert newcomer.table(flags=True)[2] == ("Fiat", "1.25", "")


def test_so_does_one_among_a_targets_own_rows(newcomer, reference):
    newcomer.post("take_target", relation=reference)
    newcomer.run_jobs()
    assert newcomer.table(flags=True) == TABLE


@pytest.mark.parametrize(("value", "made"), [("", None), ("ford", "FORD")])
def test_so_does_what_a_rule_makes_of_one(value, made):
    record = table_row("", 1, ["make"], [as_flagged_text(value, "a ford?", Flag(Cause.DENIAL))])
    reshaping = Reshaping({"brand": (Part("field", 0, case="upper"),)}, "", "")
    maker = RowMaker([Column("brand")], [], learn_layout([record]), SourceFormat(True), None, reshaping)
    assert maker.row(record, [0], [None]) == [Cell(made, "a ford?", Flag(Cause.DENIAL))]


@pytest.mark.parametrize("kind", ["records", "rows"])
def test_a_number_keeps_its_unit(newcomer, cars, reference, kind):
    cars.header = [column("make"), column("Weight_g", "number", unit="kilograms")]
    cars.body = [Car(["Ford", Decimal("1.5")])]
    newcomer.post("take_target", sql="CREATE TABLE cars (make text, weight_g numeric)")
    newcomer.copy(reference, kind)
    for site in newcomer.target.sites.all():
        newcomer.approve(site, ("make", "weight_g"))
    assert [Decimal(weight) for _make, weight in newcomer.table()] == [1500]


def test_helper_columns_stay_behind(newcomer, api, run_jobs):
    newcomer.post("take_target", relation=f"{extracted_ads(api, run_jobs)}/ads")
    run_jobs()
    assert [each.name for each in newcomer.target.columns()] == ["id", "rent", "town", "text", "seller"]
    assert newcomer.table()[0] == ("1", "150", "Oslo", "Oslo rent 150", "Ana")
