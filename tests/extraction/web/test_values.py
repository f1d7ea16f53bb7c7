"""A column's rules, and a source's format, through the pages."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

WEIGHTS = [f"{1 + n % 7}.{101 + n % 800}" for n in range(3000)]
SCHEMA = {
    "fields": [
        {"name": "title"},
        {"name": "weight", "type": "number", "unit": "kg", "constraints": {"maximum": 5000}},
        {"name": "day", "type": "date"},
    ]
}


@pytest.fixture
def buyer(newcomer):
    newcomer.upload("target", "goods.json", json.dumps(SCHEMA))
    return newcomer


def add(buyer, content, name="shop.csv", **options):
    buyer.upload("records", name, content, first_row="header", source="shop", **options)
    site = buyer.target.sites.get(live=True)
    if buyer.target.open_sets():
        buyer.approve(site, ("title", "weight", "day"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("w.csv", "".join(f"Item {n},{weight}\n" for n, weight in enumerate([*WEIGHTS, "0.750"]))),
        ("w.json", "[" + ",".join(f'["Item {n}", {weight}]' for n, weight in enumerate(WEIGHTS[:3])) + "]"),
    ],
    ids=["one late value", "numbers in JSON"],
)
def test_a_named_tables_format_travels_to_a_source_and_a_target(
    buyer, make_analyst, make_project, api, name, content
):
    named = make_project("labeling")
    file = SimpleUploadedFile(name, content.encode())
    table = api("post", f"/projects/{named.pk}/labeling/tables", data={"file": file}).json()["id"]
    buyer.run_jobs()
    other = make_analyst()
    other.post("take_target", relation=f"{named.pk}/table-{table}")
    buyer.copy(f"{named.pk}/table-{table}")
    buyer.run_jobs()
    buyer.approve(buyer.target.sites.get(), ("title", "weight"))
    for rows in (buyer.table(), other.table()):
        assert len(rows) >= 3
        assert [row[1] for row in rows[:3000]] == WEIGHTS[: min(len(rows), 3000)]


def test_what_a_file_does_not_show_is_flagged(buyer):
    add(buyer, "title,weight,day\nSofa,1.250,01/02/2024\nDesk,2.500,03/04/2024\n")
    assert buyer.table(flags=True)[0] == (
        "Sofa",
        "",
        "",
        "weight: “1.250” may have a decimal mark or a thousands mark (1.250 / 1250) | "
        "day: “01/02/2024” may have the day or the month first (2024-02-01 / 2024-01-02)",
    )


def test_a_person_can_say_it_and_a_later_file_keeps_it(buyer):
    add(buyer, "title,Wt (g),day\nSofa,1.250,01/02/2024\nDesk,2.500,23/04/2024\n", decimal=",")
    add(buyer, "title,Wt (g),day\nLamp,1.500,05/06/2024\nRug,3.500,07/08/2024\n", "later.csv")
    assert buyer.table()[::2] == [("Sofa", "1.25", "2024-02-01"), ("Lamp", "1.5", "2024-06-05")]


def test_the_target_page_keeps_rules_until_they_are_dropped(buyer):
    assert "kg · ..5000" in buyer.text("target")
    buyer.edit_target(title={"name": "item"})
    assert "Only a number can have a unit" in buyer.edit_target(200, weight={"type": "text"}).text
    assert "kg · ..5000" in buyer.text("target")
    buyer.edit_target(weight={"type": "text", "drop_rules": "on"})
    assert "kg · ..5000" not in buyer.text("target")
    buyer.undo()
    assert "kg · ..5000" in buyer.text("target")


def test_a_dump_of_several_tables_asks_which(newcomer):
    answer = newcomer.post("take_target", sql="CREATE TABLE a (x int); CREATE TABLE b (seen timestamp);")
    file = answer["HX-Redirect"].rpartition("=")[2]
    assert "Which table is the target? pasted.sql holds several. a b" in newcomer.text("target", file=file)
    newcomer.post("take_target", file=file, table="b")
    assert not newcomer.project.uploads.exists()
    assert [(column.name, column.type) for column in newcomer.target.columns()] == [("seen", "datetime")]
