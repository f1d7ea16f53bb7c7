"""Edits, rules, merges and samples."""

import json
from decimal import Decimal
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from selectolax.lexbor import LexborHTMLParser

from labelwright.jobs.models import Job
from labelwright.relations import changes, samples
from labelwright.relations.cells import get_cell
from labelwright.relations.models import Edit, StoredPart, StoredTable
from labelwright.relations.parts import writing
from labelwright.relations.table import current
from labelwright.values.flags import Cause, Cell, Flag
from tests.relations.toy import Car, column
from tests.support.relations import rows_of

WEIGHTS = ["2 kg", "ask", "ask", "heavy", "500 g"]


@pytest.fixture(autouse=True)
def _parcels(cars, project):
    cars.has_flags = True
    cars.header = [column("make"), column("weight", "number", unit="kilograms")]
    cars.body = [Car([*pair]) for pair in zip(["Ford", "FORD", "Ford", "VW", "Frod"], WEIGHTS, strict=True)]


def values(cars, name="weight"):
    return [row[name] for row in rows_of(cars)]


def flagged(cars):
    return [number for number, row in enumerate(rows_of(cars), 1) if row["flags"]]


def test_an_edit_settles_its_cell_once_and_can_be_undone(cars, post, project):
    for _click in range(2):
        post("edit", "weight", row=2, value="1500 g")
    assert (values(cars)[1], flagged(cars), project.history.count()) == (Decimal("1.5"), [3, 4], 1)
    post("undo")
    assert (values(cars)[1], flagged(cars), Edit.objects.count()) == (None, [2, 3, 4], 0)


def test_a_value_that_breaks_a_rule_is_refused_with_the_reason(post):
    assert "cannot be converted" in post("edit", "weight", 422, row=1, value="3 km").text


@pytest.mark.parametrize(("alike", "value", "left"), [("text", "7", [4]), ("reason", "", [])])
def test_all_cells_like_it_are_settled_at_once(cars, post, alike, value, left):
    post("edit", "weight", row=2, candidate=value, alike=alike)
    assert flagged(cars) == left
    post("undo")
    assert flagged(cars) == [2, 3, 4]


def test_weak_guesses_each_take_their_own_first_candidate(cars, post, project):
    guesses = [Cell(None, raw, Flag(Cause.UNSURE)) for raw in ("3 or 4", "five", "some")]
    cars.body = [Car(["Ford", weight]) for weight in [*guesses, "ask"]]
    cars.candidates = lambda rows, column: {1: [Decimal(3), Decimal(4)], 2: [Decimal(5)], 4: [Decimal(6)]}
    for _click in range(2):
        post("edit", "weight", row=1, alike="first")
    assert (values(cars), flagged(cars)) == ([3, 5, None, None], [3, 4])
    assert project.history.get().words == "Took the first candidate in 2 cells of “weight”"
    post("undo")
    assert flagged(cars) == [1, 2, 3, 4]


def test_no_reading_of_an_ambiguous_number_is_taken_for_all(cars, post):
    cars.body = [Car(["Ford", "1.250"]), Car(["VW", "2.500"])]
    post("edit", "weight", 422, row=1, alike="first")


def test_a_sum_counts_the_flagged_cells_that_it_leaves_out_and_leads_to_them(client, url, shown):
    page = LexborHTMLParser(client.get(url("summary", "cars"), {"by": "make", "of": "weight"}).text)
    assert "3 flagged cells of “weight” have no value" in page.css_first(".notice").text()
    assert [link.text() for link in page.css("td .badge")] == ["1", "1", "1"]
    for link, makes in [(".notice a", ["FORD", "Ford", "VW"]), ("td .badge", ["Ford"])]:
        query = parse_qsl(urlsplit(page.css_first(link).attributes["href"]).query, keep_blank_values=True)
        assert [row[0] for row in shown(**dict(query))] == makes


@pytest.mark.parametrize(
    ("texts", "badge"),
    [
        (["$399.00", "$399", "$12.50"], "Proposed: Number"),
        (["25-Apr-08", "3-May-09"], "Proposed: Date"),
        (["Ford", "Ford", "FORD"], "merge 1 spelling"),
    ],
)
def test_a_profile_proposes_a_type_before_a_merge(cars, client, url, texts, badge):
    cars.header, cars.body = [column("given")], [Car([text]) for text in texts]
    page = LexborHTMLParser(client.get(url("profile", "cars"), {"of": "given"}).text)
    assert [each.text().strip() for each in page.css("button")] == [badge]


def test_a_spelling_can_stand_for_no_value(cars, post):
    cars.body = [Car(["Ford", "-999"]), Car(["VW", "2"])]
    post("rules", "weight", type="number", spellings="-999 →")
    assert (values(cars), flagged(cars)) == ([None, 2], [])
    post("rules", "weight", 422, type="number", spellings="→ 2")


def test_a_cell_that_has_changed_since_it_was_shown_is_not_overwritten(cars, post):
    version = get_cell(current(cars), 2, cars.header[1]).version
    post("edit", "weight", row=2, value="1")
    assert "It now holds “1”" in post("edit", "weight", 409, row=2, value="2", version=version).text


def test_an_edit_follows_a_new_unit_and_is_flagged_under_a_rule_that_it_breaks(cars, post):
    post("edit", "weight", row=2, value="3")
    post("rules", "weight", type="number", unit="g")
    assert values(cars) == [2000, 3000, None, None, 500]
    post("rules", "weight", type="number", unit="g", maximum="2500")
    assert "was edited to a value that breaks" in rows_of(cars)[1]["flags"]
    post("rules", "weight", type="number", unit="g")
    assert values(cars)[1] == 3000


def test_an_edit_stays_and_is_flagged_when_its_raw_text_changes(cars, post):
    post("edit", "weight", row=2, value="3")
    cars.body[1] = Car(["FORD", "4 kg"])
    assert (values(cars)[1], 2 in flagged(cars)) == (3, True)
    post("edit", "weight", row=2, value="3")
    assert 2 not in flagged(cars)
    post("take_back", "weight", row=2)
    assert values(cars)[1] == 4


def test_parts_that_are_lost_are_made_again_with_the_edits(cars, post, settings):
    post("edit", "weight", row=2, value="3")
    before = rows_of(cars)
    for path in (settings.DATA_FOLDER / "parts").rglob("*.parquet"):
        path.unlink()
    assert rows_of(cars) == before
    StoredTable.objects.all().delete()
    assert rows_of(cars) == before


def test_an_edit_writes_only_its_own_part(cars, post):
    cars.rows_a_part = 2
    current(cars)
    before = set(StoredPart.objects.values_list("sha256", flat=True))
    post("edit", "weight", row=3, value="3")
    after = set(current(cars) and StoredPart.objects.values_list("sha256", flat=True))
    assert (len(before), len(after), len(before & after)) == (3, 3, 2)


def test_while_a_large_table_follows_a_rule_the_page_says_so_and_a_download_waits(
    cars, client, url, post, shown, run_jobs, monkeypatch
):
    before = shown()
    monkeypatch.setattr("labelwright.relations.table._MOST_CELLS_AT_ONCE", 0)
    post("rules", "weight", type="integer", unit="g")
    assert (shown(), Job.objects.get().kind) == (before, "relations.refresh")
    assert "the rows as they were" in client.get(url("table", "cars")).text
    post("edit", "weight", 409, row=2, value="3")
    assert b"Ford,2000," in client.get(url("download", "cars", "csv")).getvalue()
    run_jobs()
    assert shown()[0] == ["Ford", "2000"]


def test_workers_share_a_large_table_and_lose_no_change_that_comes_meanwhile(
    cars, project, user, shown, run_jobs, monkeypatch
):
    cars.rows_a_part, made, write = 1, [], writing.write
    monkeypatch.setattr("labelwright.relations.table._MOST_CELLS_AT_ONCE", 0)

    def write_while_someone_saves(plan, step):
        made.append(step.part.key)
        if len(made) == 3:
            project.edits.create(relation="cars", row=1, column="make", value="Fiat", raw="Ford", user=user)
            changes.mark(project, "cars", [1])
        return write(plan, step)

    monkeypatch.setattr(writing, "write", write_while_someone_saves)
    assert shown() == []
    run_jobs()
    assert made == ["0", "1", "2", "3", "4"]
    assert values(cars, "make") == ["Fiat", "FORD", "Ford", "VW", "Frod"]
    assert made[5:] == ["0"]


def test_a_merge_is_a_rule_and_holds_for_later_rows(cars, client, url, post):
    listed = client.get(url("merges", "cars"), {"of": "make"}).context["merges"]
    assert next((merge.spelling, merge.value, ticked) for merge, _why, ticked in listed) == (
        "FORD",
        "Ford",
        True,
    )
    pairs = {"spelling-1": "FORD", "value-1": "Ford", "spelling-own": "VW", "value-own": "Volkswagen"}
    post("merges", "make", merge="1", **pairs)
    cars.body.append(Car(["VW", ""]))
    assert values(cars, "make") == ["Ford", "Ford", "Ford", "Volkswagen", "Frod", "Volkswagen"]


def test_proposed_rules_are_accepted_as_they_were_shown(cars, client, url, post):
    cars.header = [column("weight")]
    cars.body = [Car([f"{n} kg"]) for n in range(20, 50)] + [Car(["25000 g"])]
    proposal = client.get(url("column", "cars"), {"of": "weight"}).context["proposal"]
    post("accept", "weight", 409, proposal="other")
    for _click in range(2):
        post("accept", "weight", proposal=proposal)
    assert (cars.header[0].rules.unit, values(cars)[-1]) == ("kg", 25)


@pytest.mark.parametrize(
    "given",
    [
        {"pasted": "CREATE TABLE t (WEIGHT numeric CHECK (weight < 1), colour text)"},
        {
            "file": json.dumps(
                {"fields": [{"name": "weight", "type": "number", "constraints": {"maximum": 1}}]}
            )
        },
    ],
    ids=["sql", "schema"],
)
def test_rules_are_loaded_by_name(cars, post, given):
    fields = given | {
        name: SimpleUploadedFile("s.json", given[name].encode()) for name in given.keys() & {"file"}
    }
    post("load_rules", **fields)
    assert (cars.header[1].rules.maximum, values(cars)[0]) == ("1", None)
    assert "neither a Table Schema" in post("load_rules", status=422, pasted="a,b\n1,2").text


def test_only_the_cells_that_are_drawn_count_toward_a_sample(cars, post):
    cars.body = [Car(["Ford", f"{n} kg"]) for n in range(200)]

    def sample():
        return samples.samples_of(current(cars), cars.header[1:])[0]

    drawn = []
    for place in range(20):
        drawn.append(sample().next_row)
        post("sample", "weight", row=drawn[-1], verdict="right" if place % 10 else "wrong", value="1000")
    picked = next(row for row in range(1, 201) if row not in {*drawn, sample().next_row})
    post("sample", "weight", 409, row=picked, verdict="right")
    post("edit", "weight", row=picked, value="1")
    assert (sample().checked, sample().right, values(cars).count(1000)) == (20, 18, 2)
    assert sample().interval == pytest.approx((0.699, 0.972), abs=0.001)  # As in the tables of Wilson's.
    assert drawn != sorted(drawn)


def test_all_of_it_is_in_the_api(cars, api, project):
    base = f"/projects/{project.pk}/relations/cars"
    rows = api("get", f"{base}/rows?flagged=weight&search=ford").json()
    assert (rows["ids"], [flag["raw"] for flag in rows["flags"]]) == ([2, 3], ["ask", "ask"])
    assert api("put", f"{base}/rows/2/cells/weight", {"value": "4", "alike": "text"}).json() == {"cells": 2}
    assert api("get", f"{base}/rows/3/cells/weight").json()["edited"]
    assert api("get", f"{base}/columns/make/merges").json()["items"][0]["spelling"] == "FORD"
    api("post", f"{base}/columns/make/merges", {"merges": [["FORD", "Ford"]]})
    assert api("put", f"{base}/columns/weight/rules", {"type": "number", "unit": "g"}).json()["unit"] == "g"
    assert api("put", f"{base}/columns/weight/rules", {"type": "text", "unit": "g"}).status_code == 422
    ford = api("get", f"{base}/summary?by=make&of=weight&from:weight=1000").json()["items"][0]
    assert [ford[name] for name in ("value", "rows", "median", "lowest")] == ["Ford", 3, 4000, 2000]
    api("delete", f"{base}/rows/3/cells/weight")
    assert flagged(cars) == [3, 4]
