import io
import json

import openpyxl
import pytest

from extraction.models import Record, RecordSet, Site
from extraction.selectors import sites
from extraction.services import jobs
from labelwright.imports.models import Chunk
from labelwright.jobs import queue, running


def labelled(label, **more):
    return json.dumps({"elements": [{"text": "Kim", "label": label}, {"text": "New"}], **more})


def page_of(books):
    items = "".join("<li><h3>{}</h3><p>{}</p><b>${}</b></li>".format(*book) for book in books)
    return f"<html><ul>{items}</ul><ol><li><i>Kim</i> 1901<li><i>Ulysses</i> 1922</ol>"


def table_of(books, header=("name", "writer", "price")):
    return "\n".join(map(",".join, [header, *books]))


def site_names(analyst):
    return [status.site.name for status in sites.of_sites(analyst.target)]


def test_bad_records_are_counted_and_named_by_line(analyst):
    analyst.upload("records", "a.jsonl", '{"elements": ["Emma"]}\n{"elements": []}\n{oops\n')
    text = analyst.text("sources")
    assert "1 added 2 left out" in text
    assert "Line 2: The record is empty" in text


def test_a_label_that_is_no_column_is_named(analyst):
    analyst.send("labelled", "l.jsonl", labelled("titel"))
    assert "“titel” is no column of the target, which has title, author, price" in analyst.preview()


def test_labels_in_records_to_map_are_not_used_and_it_says_so(analyst):
    analyst.upload("records", "l.jsonl", labelled("title"))
    assert "Its labels were not used" in analyst.text("sources")
    assert Record.objects.get().labels == []


def test_labelled_files_of_one_name_are_two_sources_unless_their_records_name_one(analyst):
    for label, more in (
        ("title", {}),
        ("author", {}),
        ("title", {"source": "a"}),
        ("price", {"source": "a"}),
    ):
        analyst.upload("labelled", "export.jsonl", labelled(label, **more))
    assert [each.name for each in analyst.target.record_sets()] == ["export", "export (2)", "a", "a"]


def test_a_page_with_no_list_says_so_in_the_preview(analyst):
    analyst.send("records", "about.html", "<h1>About</h1><p>Hello</p>")
    assert "No list of records was found" in analyst.preview()


def test_a_page_shows_what_was_found_and_takes_a_selector(analyst):
    file = analyst.send("records", "shop.html", page_of(analyst.books))
    assert "a new site, “shop”. Each record was found at ul > li 1 Emma Jane Austen" in analyst.preview()
    assert "matches nothing" in analyst.act("set_options", file, selector=".no").text
    first = analyst.accept(file, selector="")
    analyst.approve(Site.objects.get())
    analyst.read_again(first, selector="ol li")
    assert list(analyst.form(Site.objects.get(live=True, name="shop"))[1]) in (
        ["Kim", "1901"],
        ["1901", "Kim"],
    )
    assert analyst.table() == []
    analyst.undo()
    assert analyst.table() == analyst.books


def test_a_table_takes_a_separator_and_a_start_line_and_can_be_pasted(analyst):
    file = analyst.send("records", pasted="Old|stock\nname|price\nEmma|8,99\nKim|4,50\n")
    analyst.act("set_options", file, separator="pipe", start_line=2, first_row="header")
    assert "3 name Emma price 8,99 4 name Kim" in analyst.preview()
    assert analyst.accept(file).added == 2


@pytest.mark.parametrize(("sheet", "names"), [("", ["shops east", "shops west"]), ("west", ["shops"])])
def test_each_sheet_is_a_site_unless_one_is_chosen(analyst, sheet, names):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, books in (("east", analyst.books[:2]), ("west", analyst.books[2:])):
        added = book.create_sheet(name)
        for row in [("name", "writer", "price"), *books]:
            added.append(row)
    book.save(content)
    file = analyst.send("records", "shops.xlsx", content.getvalue())
    assert "All sheets east west" in analyst.preview()
    assert analyst.accept(file, sheet=sheet).rows == (4 if sheet else 6)
    assert site_names(analyst) == names


def test_files_given_one_site_name_are_one_site(analyst):
    analyst.upload("records", "shop.html", page_of(analyst.books[:2]))
    file = analyst.send("records", "2.html", page_of(analyst.books[2:4]))
    assert "a later file of “shop”" in analyst.act("set_options", file, source="shop").text
    analyst.accept(file)
    analyst.upload("records", "3.html", page_of(analyst.books[4:]), source="shop")
    analyst.approve(analyst.target.sites.get())
    assert analyst.table() == analyst.books


@pytest.mark.parametrize("name", ["export.csv", None], ids=["files", "pasted"])
def test_a_name_alone_never_makes_two_sources_one(analyst, name):
    def send(books):
        content = table_of(books)
        return analyst.send("records", name, content) if name else analyst.send("records", pasted=content)

    analyst.accept(send(analyst.books[:3]))
    analyst.approve(first := Site.objects.get())
    second = send(analyst.books[3:])
    said = "This is a later file of “export”" if name else "Is it a later file of that?"
    assert said in analyst.preview()
    analyst.act("set_later", second, of="new")
    assert f"a new site, though there is one called “{first.name}”" in analyst.preview()
    analyst.accept(second)
    assert site_names(analyst) == [first.name, f"{first.name} (2)"]
    assert analyst.table() == analyst.books[:3]


def test_records_that_name_their_site_do_not_join_one_named_after_a_file(analyst):
    analyst.upload("records", "shop.csv", table_of(analyst.books))
    analyst.add("shop", analyst.books[:3])
    analyst.add("shop", analyst.books[3:])
    assert [(each.site.name, each.size) for each in sites.of_sites(analyst.target)] == [
        ("shop", 6),
        ("shop (2)", 6),
    ]


def test_a_site_that_is_restored_gives_way_to_one_that_took_its_name(analyst):
    first = analyst.upload("records", "shop.csv", table_of(analyst.books[:3]))
    analyst.approve(Site.objects.get())
    analyst.act("remove", first)
    analyst.upload("records", "shop.csv", table_of(analyst.books[3:]))
    analyst.act("restore", first)
    assert site_names(analyst) == ["shop", "shop (2)"]
    assert analyst.table() == analyst.books[:3]
    assert "shop (2) · shop.csv:2 Emma" in analyst.text("table")


def test_a_later_file_is_mapped_the_same_way_and_known_records_are_not_doubled(analyst):
    analyst.approve(analyst.add("shop", analyst.books[:4]), ("author", "title", "price"))
    analyst.add("shop")
    assert [row[1] for row in analyst.table()] == [book[0] for book in analyst.books]
    assert "2 new 0 changed 0 gone 4 the same" in analyst.text("sources")
    assert "shop is approved and its layout is the same" in analyst.text("sources")
    analyst.undo()
    assert len(analyst.table()) == 4


def test_overlapping_files_keep_their_rows_and_decisions_as_they_come_and_go(analyst):
    books, backwards = analyst.books, [book[::-1] for book in analyst.books]
    a = analyst.upload("records", "a.csv", table_of(books[:4]), source="shop")
    analyst.approve(site := Site.objects.get())
    analyst.post("correct", analyst.record(site, 3).pk, **{"element-1": ""})
    later = [backwards[at] for at in (1, 3, 4, 5)]
    b = analyst.upload("records", "b.csv", table_of(later, ("price", "writer", "name")), source="shop")
    whole = [*books[:3], ("The Time Machine", "", "5.25"), *books[4:]]
    assert analyst.table() == whole

    analyst.act("remove", a)
    analyst.run_jobs()
    assert analyst.table() == [whole[1], *whole[3:]]
    assert "4 rows" in analyst.text("table")
    assert "shop · b.csv:2 Bleak House" in analyst.text("table")
    assert "shop · b.csv:3" in analyst.text("record", analyst.record(site, 3).pk)
    assert analyst.client.get(analyst.url("record", analyst.record(site, 0).pk)).status_code == 404

    analyst.act("restore", a)
    assert analyst.table() == whole
    analyst.act("remove", b)
    assert analyst.table() == whole[:4]


def test_equal_lines_are_two_records(analyst):
    analyst.approve(analyst.add("shop", [*analyst.books, analyst.books[0]]))
    assert [row[:3] for row in analyst.table(flags=True)] == [*analyst.books, analyst.books[0]]


def test_the_flags_follow_the_records_that_are_there(analyst):
    odd = [("Kim", "Rudyard Kipling", "ask us"), ("Dracula", "Bram Stoker", "sold out")]
    a = analyst.upload("records", "a.csv", table_of([*odd, *analyst.books]), source="shop")
    analyst.approve(Site.objects.get())
    b = analyst.upload("records", "b.csv", table_of([odd[1], *analyst.books]), source="shop")
    for action, file, flagged in (("remove", a, 1), ("remove", b, 0), ("restore", b, 1), ("restore", a, 2)):
        analyst.act(action, file)
        analyst.run_jobs()
        assert sum(bool(row[-1]) for row in analyst.table(flags=True)) == flagged


def test_a_changed_layout_is_flagged_and_its_review_leaves_the_approved_rows_alone(analyst):
    def add(header, books):
        analyst.upload("records", "shop.csv", table_of(books, header), first_row="header", source="shop")
        return analyst.target.sites.get()

    analyst.approve(add(("name", "by", "cost"), analyst.books[:3]))
    site = add(("name", "publisher", "amount"), analyst.books[3:])
    assert "Layout changed" in analyst.text("sites")
    assert "The layout has changed" in analyst.text("site", site.pk)
    analyst.post("approve_confident", threshold=0, site=site.pk)
    assert analyst.table() == analyst.books[:3]
    analyst.approve(site, ("author", None, "price"))
    new = [("", title, price, "title: is required, but missing") for title, _, price in analyst.books[3:]]
    assert analyst.table(flags=True) == [(*book, "") for book in analyst.books[:3]] + new


def test_removing_a_source_takes_its_rows_and_undo_brings_them_back(analyst):
    analyst.approve(analyst.add("shop"))
    analyst.act("remove", analyst.project.files.get())
    assert analyst.table() == []
    assert "No sites yet" in analyst.text("sites")
    analyst.undo()
    assert analyst.table() == analyst.books


@pytest.fixture
def small_parts(monkeypatch):
    """A page of six books then makes three parts."""
    monkeypatch.setattr("extraction.tasks.storing.SetImporter.rows_a_chunk", 2)
    monkeypatch.setattr("labelwright.imports.tasks._ROWS_A_PART", 2)


def split_import(analyst):
    file = analyst.accept(analyst.send("records", "shop.html", page_of(analyst.books)), run=False)
    whole = queue.latest(analyst.project, jobs.READ)
    running.run_job(whole.pk, "first")
    whole.refresh_from_db()
    return file, whole, list(whole.parts.order_by("id"))


def test_a_large_import_is_stored_in_parts_in_any_order_and_shows_nothing_until_it_is_whole(
    analyst, small_parts
):
    _file, _whole, parts = split_import(analyst)
    assert len(parts) == 3
    running.run_job(parts[-1].pk, "second")
    assert Record.objects.count() == 2
    assert not analyst.target.record_sets().exists()
    assert site_names(analyst) == []

    analyst.run_jobs()
    [status] = sites.of_sites(analyst.target)
    assert list(status.shares.values()) == [1, 1, 1]
    assert analyst.text("site", status.site.pk).count("Emma") >= 1
    analyst.post("approve", status.site.pk, **analyst.form(status.site)[0])
    assert [row[2] for row in analyst.table()] == [book[2] for book in analyst.books]


@pytest.mark.parametrize("way", ["file", "job"])
def test_a_cancelled_import_leaves_nothing_and_the_next_upload_does_not_bring_it(analyst, small_parts, way):
    file, whole, parts = split_import(analyst)
    running.run_job(parts[0].pk, "second")
    if way == "file":
        analyst.act("cancel", file)
    else:
        queue.cancel(whole)
    analyst.add("other", analyst.books[:2])
    assert [site.name for site in Site.objects.all()] == ["other"]
    assert (Record.objects.count(), RecordSet.objects.count(), Chunk.objects.count()) == (2, 1, 0)
    assert "Cancelled: nothing was imported" in analyst.text("sources")
