import json
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from extraction import urls
from extraction.models import Report, Suggestion
from extraction.selectors import sites
from extraction.selectors.sites import of_sites
from labelwright.jobs.models import Job, State
from labelwright.projects import history
from labelwright.relations import catalogue
from tests.support.relations import first_of, ids_of, rows_of
from tests.support.site import HTMX


def suggest(analyst, site, *fields):
    """Stands in for the model: a column and its confidence for each field, with none as the runner-up."""
    ranked = [
        [(int(analyst.column_id(name) or 0) or None, p), (None, 1 - p)][: 1 + bool(name)]
        for name, p in fields
    ]
    Suggestion.objects.filter(site=site).update(ranked=ranked)


SURE = ("title", 0.99), ("author", 0.95), ("price", 0.97), ("", 1)
UNSURE = ("title", 0.99), ("author", 0.8), ("price", 0.55), ("", 1)


def test_doubtful_fields_come_first_with_their_runner_up_and_the_rows(analyst):
    site = analyst.add("shop")
    suggest(analyst, site, *UNSURE)
    assert list(analyst.form(site)[1]) == ["Our Price: $8.99", "by Jane Austen", "Emma", "In stock"]
    text = analyst.text("site", site.pk)
    assert "2 fields need a look" in text
    assert ".55 Needs a look Keep ⏎ or none .45" in text
    assert "Emma Jane Austen 8.99" in text
    assert analyst.table() == []


def test_changing_a_field_starts_no_job_outlasts_retraining_and_can_be_undone(analyst):
    site = analyst.add("shop")
    suggest(analyst, site, *SURE)
    assert "No field goes to “title”" in analyst.choose(site, "Emma", None).text
    assert not Job.objects.filter(state=State.QUEUED).exists()
    analyst.add("other")
    values, menus = analyst.form(site)
    assert values[menus["Emma"]] == ""
    analyst.undo(skip=1)
    assert not site.choices.exists()


def test_the_count_of_doubts_is_of_those_on_the_screen(analyst):
    site = analyst.add("shop")
    suggest(analyst, site, *SURE)
    shown, _ = analyst.form(site)
    suggest(analyst, site, *UNSURE)
    update = analyst.post("outcome", site.pk, **shown).text
    assert "no field is in doubt" in update
    assert "newer suggestions for 2 fields" in update
    assert "1 field needs a look" in analyst.choose(site, "Our Price: $8.99", "price").text


def test_approval_takes_what_was_shown_not_a_newer_suggestion_and_twice_adds_nothing(analyst):
    site = analyst.add("shop")
    suggest(analyst, site, *SURE)
    shown, _ = analyst.form(site)
    suggest(analyst, site, SURE[1], SURE[0], *SURE[2:])
    assert "newer suggestions for 2 fields" in analyst.post("outcome", site.pk, **shown).text
    analyst.post("approve", site.pk, **shown)
    analyst.post("approve", site.pk, **shown)
    assert analyst.table() == analyst.books
    assert analyst.table("raw-text")[0] == ("Emma", "by Jane Austen", "Our Price: $8.99")
    analyst.post("undo")
    assert analyst.table() == []


def test_doubtful_suggestions_that_an_approval_has_outdated_are_not_put_up_for_approval(analyst):
    first, unsure, sure = (analyst.add(name) for name in "abc")
    suggest(analyst, unsure, *UNSURE)
    suggest(analyst, sure, *SURE)
    analyst.post("approve", first.pk, **analyst.form(first)[0])
    waiting = analyst.text("site", unsure.pk)
    assert ("Undo" in waiting, "Approve site" in waiting) == (True, False)
    assert "Approve site" in analyst.text("site", sure.pk)

    late = Job.objects.filter(state=State.QUEUED)
    late.update(created_at=timezone.now() - timedelta(minutes=1))
    assert "Approve site" in analyst.text("site", unsure.pk)
    late.update(created_at=timezone.now())
    analyst.run_jobs()
    assert "Approve site" in analyst.text("site", unsure.pk)


def test_records_that_came_after_the_page_are_not_approved_unseen(analyst):
    site = analyst.add("shop", analyst.books[:3])
    shown, _ = analyst.form(site)
    analyst.add("shop", analyst.books[3:])
    assert "changed meanwhile" in analyst.post("approve", site.pk, status=422, **shown).text


def test_all_above_a_confidence_with_a_count_and_one_undo(analyst):
    sites = [analyst.add(name) for name in "abc"]
    for site, fields in zip(sites, (SURE, UNSURE, SURE), strict=True):
        suggest(analyst, site, *fields)
    assert "Approve 2 sites, 12 records" in analyst.text("sites")
    assert "Approve 3 sites, 18 records" in analyst.text("sites", threshold=0.5)
    analyst.post("approve_confident", threshold=0.9, site=[site.pk for site in sites])
    assert [row[:3] for row in analyst.table(flags=True)] == analyst.books * 2
    analyst.post("undo")
    assert analyst.table() == []


def test_an_approval_teaches_the_model_and_stays_as_it_was(newcomer):
    newcomer.post("take_target", sql="CREATE TABLE t (a text, b text, c text)")
    first, second = newcomer.add("first", newcomer.books[:4]), newcomer.add("second", newcomer.books[2:])
    for columns in ("cab", "bca"):
        newcomer.post("reopen", first.pk)
        newcomer.approve(first, columns)
        mapping = sites.of_site(newcomer.target, second.pk).mapping()
        assert [str(mapping[slot]) for slot in range(3)] == [newcomer.column_id(name) for name in columns]
    before = newcomer.table()
    newcomer.approve(second, "abc")
    assert newcomer.table()[:4] == before


def test_reopening_takes_the_rows_out_and_keeps_the_mapping(analyst):
    site = analyst.add("shop")
    approved = analyst.approve(site, ("author", "title"))
    analyst.post("reopen", site.pk)
    analyst.run_jobs()
    assert (analyst.table(), analyst.form(site)[0]) == ([], approved | {"doubtful": []})
    assert "Reopened shop" in analyst.undo(status=422, skip=1).text
    analyst.undo()
    assert len(analyst.table()) == 6


def test_a_single_record_can_differ(analyst):
    site = analyst.add("shop")
    record = analyst.record(site, 1)
    Suggestion.objects.filter(site=site).update(
        strays=[
            {
                "record": record.pk,
                "element": 3,
                "column": int(analyst.column_id("author")),
                "instead_of": None,
                "chance": 0.8,
            }
        ]
    )
    suggest(analyst, site, *SURE)
    assert "Send it to author" in analyst.text("site", site.pk)
    analyst.post("correct", record.pk, **{"element-1": "", "element-3": analyst.column_id("author")})
    assert "Send it to author" not in analyst.text("site", site.pk)
    assert "Differs from the site" in analyst.text("record", record.pk)
    analyst.approve(site)
    assert analyst.table()[:2] == [analyst.books[0], ("Bleak House", "In stock", "12.50")]
    analyst.undo(skip=1)
    assert analyst.table() == analyst.books


def test_faults_are_flagged_and_shared_keys_reported(analyst):
    analyst.upload("rows", "own.csv", "title\nEMMA\n")
    odd = "title,author,price\n,Nobody,1\nKim,Kipling,ask us\n"
    analyst.upload("records", "shop.csv", odd + "\n".join(map(",".join, analyst.books)), first_row="header")
    site = analyst.target.sites.get()
    analyst.approve(site)
    flagged = analyst.text("table", flagged="@any")
    assert "3 rows 3 cells need a look" in flagged
    repeated = ids_of(first_of(analyst.project), flagged="title")[-1]
    assert "own.csv:2 EMMA shop.csv:4 Emma" in analyst.text("table", same_key=repeated)
    exported = analyst.table(flags=True)
    assert ("Kim", "Kipling", "", "price: “ask us” is not a number that can be read for sure") in exported
    assert ("Emma", "Jane Austen", "8.99", "title: “Emma” is the key of another row too") in exported
    analyst.post("correct", analyst.record(site, 1).pk, **{"element-2": ""})
    analyst.run_jobs()
    assert "2 cells need a look" in analyst.text("table")
    analyst.edit_target(title={"key": False, "required": False})
    analyst.run_jobs()
    assert "No cell needs a look" in analyst.text("table")


def test_approved_records_export_as_labelled_ones_that_teach_a_new_project(analyst, make_analyst):
    analyst.approve(analyst.add("shop"), ("author", "title"))
    exported = analyst.client.get(analyst.url("labelled")).getvalue().decode()
    assert json.loads(exported.splitlines()[0])["elements"][::3] == [
        {"text": "Emma", "label": "author"},
        {"text": "In stock", "label": None},
    ]
    other = make_analyst()
    other.post("take_target", sql="CREATE TABLE books (title text, author text)")
    other.upload("labelled", "labelled.jsonl", exported)
    values, menus = other.form(other.add("shop"))
    assert values[menus["Emma"]] == other.column_id("author")


def test_the_sample_loads_in_one_click_and_has_a_quality_page(newcomer):
    newcomer.post("load_sample")
    newcomer.run_jobs()
    assert "0 of 6 sites approved" in newcomer.text("sites")
    assert all(status.is_suggested for status in sites.of_sites(newcomer.target))
    newcomer.post("measure")
    newcomer.run_jobs()
    text = newcomer.text("quality")
    assert all(word in text for word in ("Whole-record accuracy", "Precision", "list_price", "quayside 4"))
    newcomer.edit_target(add=["notes"])
    assert "before the latest change" in newcomer.text("quality")
    Report.objects.update(figures=Report.objects.get().figures | {"confident": {"count": 999, "right": 998}})
    assert "Right when confident 99%" in newcomer.text("quality")


def test_the_chosen_model_is_used_and_its_failure_leaves_the_site_to_be_mapped_by_hand(analyst):
    site = analyst.add("shop")
    Suggestion.objects.all().delete()
    analyst.post("advanced", model="skip-chain", version=history.version(analyst.project, "target"))
    analyst.run_jobs(may_fail=True)
    assert "The skip-chain model needs labelled records" in analyst.text("site", site.pk)
    analyst.approve(site)
    assert analyst.table() == analyst.books


def test_text_stays_text(newcomer):
    markup = "<img src=x>"
    newcomer.post("take_target", sql=f'CREATE TABLE t ("{markup}" text)')
    site = newcomer.add(markup, layout=(markup + "{0}",))
    record = newcomer.record(site, 0)
    pages = [
        ("sites",),
        ("site", site.pk),
        ("sources",),
        ("record", record.pk),
    ]
    for name, *ids in pages:
        assert markup in newcomer.text(name, *ids)
    newcomer.approve(site, [markup])
    assert markup + "Emma" in newcomer.text("table")


def test_query_counts_do_not_grow_with_sites_or_records(analyst):
    def counts():
        for name, *ids in [("sites",), ("site", site.pk), ("sources",), ("table",), ("quality",)]:
            analyst.text(name, *ids)
            with CaptureQueriesContext(connection) as queries:
                analyst.text(name, *ids)
            yield len(queries)

    analyst.approve(analyst.add("a"))
    site = analyst.add("b")
    analyst.add("c")
    before = list(counts())
    analyst.approve(analyst.add("d", [(f"Volume {n}", "Anon", "1") for n in range(120)]))
    analyst.approve(analyst.add("e"))
    assert list(counts()) == before


@pytest.mark.parametrize("own_project", [False, True])
def test_no_route_reaches_into_anothers_project(analyst, make_analyst, outsider_client, own_project):
    site = analyst.add("shop")
    ids = {"site_id": site.pk, "record_id": analyst.record(site, 0).pk}
    visitor, client = analyst, outsider_client
    if own_project:
        visitor, client = make_analyst(), analyst.client
        visitor.post("take_target", sql="CREATE TABLE t (a text)")
    for route in urls.urlpatterns:
        arguments = [ids[name] for name in route.pattern.converters]
        if arguments or not own_project:
            url = visitor.url(route.name, *arguments)
            statuses = {send(url, headers=HTMX).status_code for send in (client.get, client.post)}
            assert statuses - {405} == {404}, route.name


def test_open_sites_are_in_the_relation_only_as_the_models_rows(analyst):
    analyst.approve(analyst.add("a", analyst.books[:4]))
    suggest(analyst, analyst.add("b", analyst.books[4:]), *UNSURE)
    relation = catalogue.find(analyst.project, "table")
    assert [len(ids_of(relation, min_confidence=least)) for least in (None, 0.9, 0.5)] == [4, 4, 6]
    approved, suggested = (tuple(row.values())[3:7] for row in rows_of(relation, origin=True)[3:5])
    assert approved == ("a · a.jsonl:4", "person", None, "owner")
    assert suggested == ("b · b.jsonl:1", "model", Decimal("0.55"), None)
    assert "1 site to approve" in analyst.client.get("/").text


def test_a_large_site_has_several_parts_and_a_key_is_one_across_them(analyst, monkeypatch):
    monkeypatch.setattr("labelwright.relations.relation.ROWS_A_PART", 4)
    monkeypatch.setattr("extraction.relation._ROWS_A_SHARED_PART", 2)
    analyst.approve(analyst.add("a"))
    analyst.approve(analyst.add("b"))
    assert [part.size for part in first_of(analyst.project).parts()] == [4, 2, 4, 2]
    assert [bool(row[-1]) for row in analyst.table(flags=True)] == [False] * 6 + [True] * 6


def test_keys_are_alike_whatever_their_case_as_in_the_command(analyst):
    analyst.upload("rows", "own.csv", "title\nStraße\nSTRASSE\n")
    assert [bool(row[-1]) for row in analyst.table(flags=True)] == [False, True]


def test_a_record_can_be_left_out(analyst):
    first, second = analyst.add("a", analyst.books[:3]), analyst.add("b", analyst.books[2:])
    analyst.post("correct", analyst.record(first, 0).pk, left_out="on")
    assert "1 Left out" in analyst.text("site", first.pk)
    analyst.approve(first)
    analyst.approve(second)
    assert "1 cell needs a look" in analyst.text("table")
    analyst.post("correct", analyst.record(second, 0).pk, left_out="on")
    analyst.post("correct", analyst.record(second, 2).pk, left_out="on")
    assert "4 rows No cell needs a look" in analyst.text("table")
    assert analyst.table() == [analyst.books[at] for at in (1, 2, 3, 5)]
    analyst.post("undo")
    assert analyst.table() == analyst.books[1:]


def test_an_edit_outlasts_a_new_approval_and_a_rule_is_the_targets(analyst, api):
    site = analyst.add("shop")
    analyst.approve(site)
    base, price = f"/projects/{analyst.project.pk}/relations/table", analyst.column_id("price")
    api("put", f"{base}/rows/{analyst.record(site, 0).pk}/cells/{price}", {"value": "1"})
    analyst.post("reopen", site.pk)
    analyst.approve(site)
    api("put", f"{base}/columns/{price}/rules", {"type": "number", "maximum": "10"})
    assert [row[2] for row in analyst.table(flags=True)[:3]] == ["1", "", "6.00"]
    assert analyst.target.columns()[2].constraints == {"maximum": "10"}
    assert analyst.table("raw-text")[0][2] == "Our Price: $8.99"
    assert len(ids_of(first_of(analyst.project), search='"in stock"')) == 6


def test_an_approval_has_only_the_next_sites_suggested_again_and_others_when_opened_or_asked(
    analyst, monkeypatch
):
    monkeypatch.setattr("extraction.selectors.sites.AHEAD", 2)
    shops = [
        analyst.add(name, [(f"{name} {title}", *rest) for title, *rest in analyst.books]) for name in "abcdef"
    ]

    def behind():
        analyst.run_jobs()
        return "".join(each.site.name for each in of_sites(analyst.target) if each.is_behind(analyst.target))

    analyst.approve(shops[1])
    assert behind() == "aef"
    analyst.text("site", shops[4].pk)
    assert behind() == "a"
    assert "Suggest all again" in analyst.text("sites")
    analyst.post("suggest_again")
    assert behind() == ""
