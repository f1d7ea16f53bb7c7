"""What the preview says of a later file, and what carries over to its rows."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.models import Suggestion
from extraction.models import Record
from extraction.services import decisions
from labelwright.imports import jobs
from labelwright.imports.models import Digests
from labelwright.projects import history
from labelwright.relations.models import StoredTable
from tests.later import ads, stock
from tests.later.people import as_csv, only, words
from tests.later.stock import COLUMNS, FEBRUARY, FILES, JANUARY, item

pytestmark = pytest.mark.django_db
both = pytest.mark.parametrize("workflow", ["labeling", "extraction"])


@both
def test_changed_cells_stand_side_by_side_and_one_undo_takes_the_file_back(analyst_of, workflow):
    analyst = stock.start(analyst_of(workflow))
    before = analyst.table()
    said = analyst.upload("stock-feb.csv", FILES["stock-feb.csv"][1], mode="Replace the rows")
    assert "2 K-101 price 10.25 11.75 3 K-102 depot Hull Leeds" in said
    assert "The rows that are gone K-100 · Small kettle · Leeds · 7.25" in said
    analyst.accept()
    analyst.undo()
    assert analyst.table() == before
    analyst.upload("stock-mar.csv", FILES["stock-mar.csv"][1])
    assert analyst.menus()["mode"] == "Update by key"


@both
def test_doubled_and_missing_keys_are_named_and_no_row_is_lost(analyst_of, workflow):
    analyst = stock.start(analyst_of(workflow))
    rows = [*map(item, range(2, 10)), item(1, price="1.00"), item(1, price="2.00"), item(20, sku="")]
    analyst.upload("stock-feb.csv", as_csv(rows, COLUMNS), mode="Update by key", key="sku")
    said = words(analyst.preview().html)
    analyst.accept()
    assert "2 rows share their key with another, and all are kept: “K-101” (line 10, 11)." in said
    assert "1 row has no key, and is known only by all its cells: line 12." in said
    assert only(analyst.table(), COLUMNS) == only([item(0), *rows], COLUMNS)
    # One row cannot say which of the two it replaces.
    said = analyst.add("stock-mar.csv", as_csv([*map(item, range(2, 10)), item(1, price="3.00")], COLUMNS))
    assert "1 row shares its key" in said
    assert sorted(row["price"] for row in analyst.table() if row["sku"] == "K-101") == [
        "1.00",
        "2.00",
        "3.00",
    ]


@both
def test_a_column_that_repeats_in_a_file_is_not_the_key_and_no_row_is_overwritten(analyst_of, workflow):
    january = [*JANUARY, item(20, sku="K-100")]
    february = [*JANUARY[2:], item(10)]
    march = [item(22, sku="K-101"), item(11)]
    analyst = stock.start(analyst_of(workflow), as_csv(january, COLUMNS))
    analyst.upload("stock-feb.csv", as_csv(february, COLUMNS))
    assert analyst.menus()["mode"] == "Add the rows"
    analyst.accept()
    analyst.save_recipe()
    analyst.add("stock-mar.csv", as_csv(march, COLUMNS))
    assert only(analyst.table(), COLUMNS) == only([*january, item(10), *march], COLUMNS)
    applied = analyst.apply("stock-jan.csv", "stock-feb.csv", "stock-mar.csv")[0]
    assert only(applied, COLUMNS) == only(analyst.table(), COLUMNS)


@pytest.mark.parametrize(
    ("last", "mode"), [(ads.ad(20, id="A3"), "Add the rows"), (ads.ad(3), "Update by key")]
)
def test_an_id_repeats_only_if_its_ads_differ(analyst_of, last, mode):
    analyst = analyst_of("annotation")
    analyst.add("ads-jan.csv", ads.FILES["ads-jan.csv"][1])
    analyst.upload("ads-feb.csv", as_csv([*ads.FEBRUARY, last], ["id", "text", "town"]))
    assert analyst.menus()["mode"] == mode


def test_a_unique_column_is_proposed_before_one_that_repeats(analyst_of):
    analyst, columns = analyst_of("labeling"), ["order no", *COLUMNS]
    for take, name, rows in (
        (analyst.add, "stock-jan.csv", JANUARY),
        (analyst.upload, "stock-feb.csv", FEBRUARY),
    ):
        orders = [row | {"order no": row["sku"].replace("K", "PO").replace("111", "110")} for row in rows]
        take(name, as_csv(orders, columns))
    assert (analyst.menus()["mode"], analyst.menus()["key"]) == ("Update by key", "sku")


@both
def test_a_file_without_the_key_waits(analyst_of, workflow):
    analyst = stock.start(analyst_of(workflow))
    analyst.add("stock-feb.csv", FILES["stock-feb.csv"][1])
    analyst.upload("stock-mar.csv", as_csv(FEBRUARY, COLUMNS[1:]))
    assert "no column “sku”, which is the key" in analyst.accept()
    assert analyst.file("stock-mar.csv").state == "preview"


@both
def test_an_update_keeps_the_cells_of_columns_that_it_lacks(analyst_of, workflow):
    analyst = stock.start(analyst_of(workflow))
    said = analyst.add("stock-feb.csv", as_csv([item(1, price="11.75"), *JANUARY[2:]], ["sku", "price"]))
    assert "0 new 1 changed 0 gone 8 the same" in said
    assert only(analyst.table(), COLUMNS) == only([item(0), item(1, price="11.75"), *JANUARY[2:]], COLUMNS)


@both
def test_rules_spellings_and_edits_carry_over(analyst_of, workflow):
    analyst = stock.start(analyst_of(workflow))
    analyst.set_rules("depot", allowed=["Leeds", "York", "Hull"], spellings=[["LDS", "Leeds"]])
    ids = analyst.row_ids("sku")
    analyst.edit(ids["K-101"], "price", "10.00")
    analyst.edit(ids["K-102"], "price", "13.00")
    analyst.edit(ids["K-100"], "product", "Kettle")
    rows = [*FEBRUARY, item(20, depot="LDS"), item(21, depot="Paris")]
    analyst.add("stock-feb.csv", as_csv(rows, COLUMNS[::-1]), mode="Replace the rows")
    table = {row["sku"]: row for row in analyst.table()}
    assert (table["K-101"]["price"], "11.75" in table["K-101"]["flags"]) == ("10.00", True)
    assert (table["K-102"]["price"], table["K-102"]["depot"], table["K-102"]["flags"]) == (
        "13.00",
        "Leeds",
        "",
    )
    assert (table["K-120"]["depot"], table["K-121"]["depot"], "Paris" in table["K-121"]["flags"]) == (
        "Leeds",
        "",
        True,
    )

    analyst.edit(ids["K-101"], "price", "11.00")
    analyst.add("stock-mar.csv", as_csv([item(0, price="8.25"), *FEBRUARY], COLUMNS))
    table = {row["sku"]: row for row in analyst.table()}
    assert (table["K-100"]["product"], table["K-101"]["price"], table["K-101"]["flags"]) == (
        "Kettle",
        "11.00",
        "",
    )


def test_a_record_that_was_left_out_or_corrected_stays_so(analyst_of, user):
    analyst = stock.start(analyst_of("extraction"))
    first, second = Record.objects.order_by("pk")[1:3]
    target = first.record_set.target
    decisions.correct(target, user, first, {}, left_out=True)
    decisions.correct(target, user, second, {1: None}, left_out=False)
    analyst.add("stock-feb.csv", FILES["stock-feb.csv"][1])
    table = {row["sku"]: row for row in analyst.table()}
    assert ("K-101" in table, table["K-102"]["product"], table["K-102"]["depot"]) == (False, "", "Leeds")


def test_undoing_a_correction_takes_back_what_a_later_file_carried_over(analyst_of, user):
    analyst = stock.start(analyst_of("extraction"))
    first, second = Record.objects.order_by("pk")[1:3]
    target = first.record_set.target
    decisions.correct(target, user, first, {}, left_out=True)
    decisions.correct(target, user, second, {1: None}, left_out=False)
    analyst.add("stock-feb.csv", FILES["stock-feb.csv"][1])
    decisions.correct(target, user, Record.objects.get(first_id=second.pk), {2: None}, left_out=False)
    entries = list(target.project.history.filter(kind=decisions.CORRECT.key).order_by("pk"))
    with pytest.raises(history.CannotUndo, match="in the way"):
        history.undo(entries[1], user)
    for entry in reversed(entries):
        history.undo(entry, user)
    table = {row["sku"]: row for row in analyst.table()}
    assert (table["K-101"]["price"], table["K-102"]["product"]) == ("11.75", item(2)["product"])


@both
def test_drift_is_told(analyst_of, workflow):
    analyst = stock.start(analyst_of(workflow))
    analyst.set_rules("depot", allowed=["Leeds", "York", "Hull"])
    assert (
        "notice warning stack"
        not in analyst.upload("stock-feb.csv", FILES["stock-feb.csv"][1]) + analyst.preview().html
    )
    analyst.accept()
    rows = [
        item(n, price=f"{700 + 300 * n}.00", depot="Paris" if n % 2 else "York")
        | ({"product": ""} if n > 21 else {})
        for n in range(20, 30)
    ]
    said = analyst.upload("stock-mar.csv", as_csv(rows, COLUMNS))
    assert "“product” was filled in 100% of the rows, and is now in 20%." in said
    assert "A usual value of “price” was 25, and is now 8000." in said
    assert "50% of the values of “depot” are not among the allowed ones, up from 0%." in said


def test_tables_that_come_together_are_one_relation_with_the_file_as_a_column(analyst_of):
    analyst = analyst_of("labeling")
    analyst.upload("north.csv", as_csv(JANUARY, COLUMNS))
    assert "later file of “north.csv”" in analyst.upload(
        "south.csv", as_csv(map(item, range(10, 13)), COLUMNS[::-1])
    )
    analyst.accept()
    analyst.name_columns(COLUMNS)
    assert [(row["sku"], row["file"]) for row in analyst.table()][9:11] == [
        ("K-109", "north.csv"),
        ("K-110", "south.csv"),
    ]


def test_each_file_is_read_in_its_own_format_and_a_cell_that_does_not_fit_is_flagged(analyst_of):
    analyst = analyst_of("labeling")
    analyst.add("pay-1.csv", b"ref;day;sum\nA1;25/01/2026;1,50\nA2;26/01/2026;2,75\n")
    analyst.name_columns(["ref", "day", "sum"])
    analyst.add("pay-2.csv", b"ref,day,sum\nA3,03/02/2026,3.25\nA4,04/02/2026,soon\n")
    table = analyst.table()
    assert [(row["day"], row["sum"]) for row in table[1:]] == [
        ("2026-01-26", "2.75"),
        ("2026-02-03", "3.25"),
        ("2026-02-04", ""),
    ]
    assert "soon" in table[-1]["flags"]
    analyst.save_recipe()
    assert analyst.apply("pay-1.csv", "pay-2.csv")[:2] == (table, 1)


def test_a_later_file_is_read_as_the_last_one_was(analyst_of):
    analyst = analyst_of("labeling")
    analyst.upload("stock-jan.csv", b"a,b,c,d\n" + as_csv(JANUARY, COLUMNS, False))
    url = reverse("imports:set_options", args=[analyst.project.pk, analyst.file("stock-jan.csv").pk])
    analyst.client.post(url, {"start_line": 3, "first_row": "data"})
    analyst.accept()
    analyst.name_columns(COLUMNS)
    analyst.save_recipe()
    analyst.add("stock-feb.csv", b"a,b,c,d\n" + as_csv([item(30), *FEBRUARY], COLUMNS, False))
    assert only(analyst.table(), COLUMNS) == only(FEBRUARY, COLUMNS)
    assert only(analyst.apply("stock-feb.csv")[0], COLUMNS) == only(FEBRUARY, COLUMNS)


@both
def test_reading_an_earlier_file_again_leaves_the_later_one_in_force(analyst_of, workflow):
    analyst = stock.start(analyst_of(workflow))
    analyst.add("stock-mar.csv", FILES["stock-mar.csv"][1])
    before, ids = only(analyst.table(), COLUMNS), analyst.row_ids("sku")
    for name in ("stock-jan.csv", "stock-mar.csv"):
        analyst.press("read_again", name)
        url = reverse("imports:set_options", args=[analyst.project.pk, analyst.file(name).pk])
        analyst.client.post(url, {"first_row": "header"})
        analyst.accept()
        assert analyst.file(name).replaces
        assert (only(analyst.table(), COLUMNS), analyst.row_ids("sku")) == (before, ids)


def test_an_extract_under_another_name_does_not_replace_its_source(analyst_of):
    analyst = stock.start(analyst_of("extraction"))
    analyst.add("stock-feb.csv", FILES["stock-feb.csv"][1], mode="Replace the rows")
    analyst.send("/extraction/sources", "checked.csv", as_csv(FEBRUARY[:4], COLUMNS))
    assert len(analyst.table()) == len(FEBRUARY)


def test_another_supplier_with_the_same_columns_is_asked_about(analyst_of):
    analyst = stock.start(analyst_of("extraction"))
    rows = [row | {"price": "99.00"} for row in JANUARY]
    assert "Is it a later file of that?" in analyst.add("rival.csv", as_csv(rows, COLUMNS))
    analyst.choose("of", "None: it is a first file")
    analyst.accept()
    assert (len(analyst.sites()), only(analyst.table(), COLUMNS)) == (2, only(JANUARY, COLUMNS))


def test_a_script_gets_a_table_of_its_own_unless_it_asks(analyst_of):
    analyst = stock.start(analyst_of("labeling"))
    first, content = analyst.project.tables.get(), FILES["stock-feb.csv"][1]
    own = analyst.send("/labeling/tables", "stock-feb.csv", content)
    assert own["id"] != first.pk
    analyst.api("delete", f"/labeling/tables/{own['id']}")
    later = analyst.send(
        "/labeling/tables", "x.csv", content, later_of=first.file_id, mode="update", key="sku"
    )
    assert (later["id"], later["state"]) == (first.pk, "importing")
    comparison = analyst.api("get", f"/files/{later['file_id']}")["comparison"]
    assert comparison["counts"] == {"new": 2, "changed": 2, "gone": 0, "same": 7, "doubled": 0, "keyless": 0}
    assert analyst.send("/labeling/tables", "stock-mar.csv", FILES["stock-mar.csv"][1])["id"] == first.pk


def test_a_large_file_is_compared_in_a_job(analyst_of, monkeypatch):
    analyst = stock.start(analyst_of("labeling"))
    monkeypatch.setattr(jobs, "QUICK_BYTES", 0)
    assert "the same" not in analyst.upload("stock-feb.csv", FILES["stock-feb.csv"][1])
    assert [job.kind for job in analyst.run_jobs()] == ["imports.compare"]
    card = analyst.client.get(
        reverse("imports:card", args=[analyst.project.pk, analyst.file("stock-feb.csv").pk])
    )
    assert "2 new 2 changed 0 gone 7 the same" in words(card.text)


@both
def test_new_rows_leave_the_parts_of_the_old_ones_alone(analyst_of, workflow):
    analyst = stock.start(analyst_of(workflow), as_csv(map(item, range(1200)), COLUMNS))
    analyst.table()
    [before] = StoredTable.objects.get().parts
    analyst.add("stock-feb.csv", as_csv(map(item, range(1200, 1210)), COLUMNS))
    assert len(analyst.table()) == 1210
    assert StoredTable.objects.get().parts[0] == before


def test_new_ads_are_extracted_and_the_old_ones_are_not_run_again(analyst_of):
    analyst = ads.start(analyst_of("annotation"))
    Suggestion.objects.update(confidence=0.5)
    ids = analyst.row_ids("id")
    analyst.edit(ids["A1"], "rent", "540")
    analyst.add("ads-feb.csv", ads.FILES["ads-feb.csv"][1])
    table = {row["id"]: row for row in ads.without_tagged(analyst.table())}
    assert {name for name, row in table.items() if row["confidence"] != "0.5"} == {"A1", "A10", "A11"}
    assert (table["A1"]["rent"], "610" in table["A1"]["flags"]) == ("540", True)


def test_ads_that_are_added_keep_their_earlier_texts(analyst_of):
    analyst = ads.start(analyst_of("annotation"))
    assert "If they are the same rows, update by key." in analyst.add(
        "ads-feb.csv", ads.FILES["ads-feb.csv"][1], mode="Add the rows"
    )
    assert [row["rent"] for row in analyst.table() if row["id"] == "A1"] == ["535", "610"]


def test_drift_in_what_is_extracted_is_told(analyst_of):
    analyst = ads.start(analyst_of("annotation"))
    rows = [ads.ad(number, rent=50_000 + 100 * number) for number in range(50, 60)]
    analyst.add("ads-feb.csv", as_csv(rows, ["id", "text", "town"]))
    [drift] = analyst.api("get", f"/files/{analyst.file('ads-feb.csv').pk}")["comparison"]["drift"]
    assert drift.startswith("A usual value of “rent” was 660")


def test_an_export_of_a_partly_extracted_corpus_says_how_much_is_missing(analyst_of):
    analyst = analyst_of("annotation")
    analyst.add("tagged.jsonl", ads.as_jsonl(map(ads.tagged, range(13, 20))))
    analyst.add("ads-jan.csv", ads.FILES["ads-jan.csv"][1])
    assert analyst.download()["Labelwright-Rows-Missing"] == "10"
    export = analyst.api("post", "/relations/ads/exports", {"format": "csv"})
    analyst.run_jobs()
    assert analyst.api("get", f"/exports/{export['id']}")["notices"] == ["10 ads have no row yet."]


def test_a_preview_reads_only_the_likeliest_sources(analyst_of):
    analyst, counts = stock.start(analyst_of("labeling")), []
    analyst.upload("stock-feb.csv", FILES["stock-feb.csv"][1])
    for first in (0, 9):
        for number in range(first, first + 9):
            analyst.send(
                "/labeling/tables", f"other {number}.csv", f"town,people\nLima,{number}\nOslo,7\n".encode()
            )
        assert analyst.menus()["of"] == "stock-jan"
        with CaptureQueriesContext(connection) as queries:
            analyst.preview()
        counts.append(len(queries))
    assert counts[0] == counts[1]


@pytest.mark.parametrize("workflow", ["labeling", "annotation", "extraction"])
def test_the_first_update_finds_rows_by_the_keys_that_their_import_digested(analyst_of, workflow):
    analyst, columns = analyst_of(workflow), ["id", "text", "town"]
    if workflow == "extraction":
        analyst.set_target(id="text")
    if workflow == "annotation":
        analyst.add("other.txt", b"A flat to let.\n")
    analyst.add("ads-jan.csv", as_csv(map(ads.ad, range(1500)), columns))
    stored = Digests.objects.exclude(columns="")
    [digested] = stored
    said = analyst.upload("ads-feb.csv", as_csv([*map(ads.ad, range(50)), ads.ad(1499, rent=1)], columns))
    assert "0 new 1 changed 0 gone 50 the same" in said
    # Only the ad of the other file was left to read.
    assert [len(each.content) for each in stored.exclude(pk=digested.pk)] == [8] * (workflow == "annotation")


def test_a_large_later_file_has_its_keys_digested_too(analyst_of):
    analyst = stock.start(analyst_of("labeling"))
    analyst.add("stock-feb.csv", as_csv(map(item, range(10, 1510)), COLUMNS[::-1]), mode="Add the rows")
    assert [(each.start, len(each.content)) for each in Digests.objects.exclude(columns="")] == [
        (11, 8 * 1500)
    ]
    rows = [item(10, price="1.00"), *map(item, range(11, 60))]
    assert "0 new 1 changed 0 gone 49 the same" in analyst.upload(
        "stock-mar.csv", as_csv(rows, COLUMNS), mode="Update by key"
    )
