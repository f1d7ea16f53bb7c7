import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from extraction.models import Intake, Parcel, Record
from extraction.selectors import sites
from extraction.services import jobs
from extraction.tasks import importing, reading
from labelwright.jobs import queue, running


def labelled(label):
    return json.dumps({"source": "old", "elements": [{"text": "Kim", "label": label}, {"text": "New"}]})


def page_of(books):
    items = "".join("<li><h3>{}</h3><p>{}</p><b>${}</b></li>".format(*book) for book in books)
    return f"<html><ul>{items}</ul><ol><li><i>Kim</i> 1901<li><i>Ulysses</i> 1922</ol>"


def newest():
    return Intake.objects.latest("id")


def test_bad_records_are_counted_and_named_by_line(analyst):
    analyst.upload("add_records", "a.jsonl", '{"elements": ["Emma"]}\n{"elements": []}\n{oops\n')
    assert "2 rejected" in analyst.text("sources")
    assert "line 2: The record is empty" in analyst.text("source", newest().pk)
    assert newest().kept == 1


def test_a_label_that_is_no_column_is_named(analyst):
    analyst.upload("add_labelled", "l.jsonl", labelled("titel"))
    assert "“titel” is no column of the target, which has title, author, price" in analyst.text("sources")


def test_a_page_with_no_list_says_so_and_does_not_stop_other_files(analyst):
    pages = {"about.html": "<h1>About</h1><p>Hello</p>", "shop.html": page_of(analyst.books)}
    analyst.post(
        "add_records", files=[SimpleUploadedFile(name, html.encode()) for name, html in pages.items()]
    )
    analyst.run_jobs()
    assert "No list of records was found" in analyst.text("sources")
    assert "1 source could not be read" in analyst.text("sites")
    assert Record.objects.count() == 6


def test_a_page_shows_what_was_found_and_takes_a_selector(analyst):
    analyst.upload("add_records", "shop.html", page_of(analyst.books))
    first = newest()
    assert "each found at ul > li" in analyst.text("source", first.pk)
    assert "matches nothing" in analyst.post("read_again", first.pk, selector=".no", status=422).text
    analyst.post("read_again", first.pk, selector="ol li")
    analyst.run_jobs()
    assert "2 Ulysses 1922" in analyst.text("source", newest().pk)
    assert len(analyst.form(analyst.target.sites.get(live=True))[1]) == 2
    analyst.undo()
    analyst.approve(analyst.target.sites.get(live=True))
    assert analyst.table() == analyst.books
    assert "Reopen the site first" in analyst.post("read_again", first.pk, status=422).text


def test_a_table_is_read_again_with_another_separator(analyst):
    analyst.upload("add_records", "shop.csv", "Emma|8,99\nKim|4,50\n", separator="comma")
    assert "Emma|8 99" in analyst.text("source", newest().pk)
    analyst.post("read_again", newest().pk, separator="pipe")
    analyst.run_jobs()
    assert "Emma 8,99" in analyst.text("source", newest().pk)


def test_files_given_one_site_name_are_one_site(analyst):
    analyst.upload("add_records", "1.html", page_of(analyst.books[:3]), source="shop")
    analyst.upload("add_records", "2.html", page_of(analyst.books[3:]), source="shop")
    analyst.approve(analyst.target.sites.get())
    assert analyst.table() == analyst.books


def test_a_later_batch_is_mapped_the_same_way_and_known_records_are_not_doubled(analyst):
    analyst.approve(analyst.add("shop", analyst.books[:4]), ("author", "title", "price"))
    analyst.add("shop")
    assert [row[1] for row in analyst.table()] == [book[0] for book in analyst.books]
    assert "4 there already" in analyst.text("sources")
    analyst.undo()
    assert len(analyst.table()) == 4


def test_a_changed_layout_is_flagged_and_its_review_leaves_the_approved_rows_alone(analyst):
    def add(header, books):
        analyst.upload(
            "add_records", "shop.csv", "\n".join(map(",".join, [header, *books])), first_row="header"
        )
        return analyst.target.sites.get()

    analyst.approve(add(("name", "by", "cost"), analyst.books[:3]))
    site = add(("name", "publisher", "amount"), analyst.books[3:])
    assert "Layout changed" in analyst.text("sites")
    assert "The layout has changed" in analyst.text("site", site.pk)
    analyst.post("approve_confident", threshold=0, site=site.pk)
    assert analyst.table() == analyst.books[:3]
    analyst.approve(site, ("author", None, "price"))
    assert analyst.table() == analyst.books[:3] + [
        ("", title, price) for title, _, price in analyst.books[3:]
    ]


def test_removing_a_source_takes_its_rows_and_undo_brings_them_back(analyst):
    analyst.approve(analyst.add("shop"))
    analyst.post("remove", newest().pk)
    assert analyst.table() == []
    assert "No sites yet" in analyst.text("sites")
    analyst.undo()
    assert analyst.table() == analyst.books


@pytest.fixture
def small_parts(monkeypatch):
    """A page of six books then makes three parts."""
    monkeypatch.setattr(reading, "_HELD_ELEMENTS", 5)
    monkeypatch.setattr(importing, "_RECORDS_A_PART", 2)


@pytest.mark.parametrize("step", ["tasks.reading._Packer.finish", "tasks.storing._join_approval"])
def test_an_import_that_dies_shows_nothing_and_a_retry_doubles_nothing(analyst, user, small_parts, step):
    analyst.post("add_records", files=SimpleUploadedFile("shop.html", page_of(analyst.books).encode()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(f"extraction.{step}", lambda *arguments: 1 / 0)
        job = analyst.run_jobs(may_fail=True)[-1]
    assert Parcel.objects.exists() or Record.objects.exists()
    assert not analyst.target.record_sets().exists()
    queue.retry(job, user)
    analyst.run_jobs()
    assert Record.objects.count() == newest().kept == 6


def split_import(analyst):
    analyst.post("add_records", files=SimpleUploadedFile("shop.html", page_of(analyst.books).encode()))
    whole = queue.latest(analyst.project, jobs.READ)
    running.run_job(whole.pk, "first")
    whole.refresh_from_db()
    return whole, list(whole.parts.order_by("id"))


def test_a_large_import_is_stored_in_parts_in_any_order_and_resumes(analyst, user, small_parts):
    whole, parts = split_import(analyst)
    assert len(parts) == 3
    running.run_job(parts[-1].pk, "second")
    stored = set(Record.objects.values_list("id", flat=True))
    assert len(stored) == 2
    assert not analyst.target.record_sets().exists()

    queue.retry(queue.cancel(whole), user)
    analyst.run_jobs()
    assert stored < set(Record.objects.values_list("id", flat=True))
    assert not Parcel.objects.exists()
    [status] = sites.of_sites(analyst.target)
    assert list(status.shares.values()) == [1, 1, 1]
    analyst.approve(status.site)
    assert analyst.table() == analyst.books


def test_an_import_that_is_removed_between_its_parts_can_be_restored(analyst, small_parts):
    _whole, parts = split_import(analyst)
    running.run_job(parts[0].pk, "second")
    analyst.post("remove", newest().pk)
    analyst.run_jobs()
    assert not analyst.target.record_sets().exists()
    analyst.undo()
    analyst.approve(analyst.target.sites.get(live=True))
    assert analyst.table() == analyst.books
