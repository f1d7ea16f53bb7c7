import json
import re
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.models import Ad, Report
from annotation.tasks import importing, storing
from labelwright.jobs.models import Job
from labelwright.jobs.running import Stopped


def test_the_preview_shows_ads_tags_and_problems_and_adds_nothing(site):
    page = site.upload('{"text": "<b>Ford</b> Ka", "label": [[3, 7, "make"]]}\n{oops\n').text
    assert "&lt;b&gt;<mark" in page
    assert "Line 2: Not valid JSON" in page
    assert site.corpus.size == 0


def test_a_guess_can_be_changed_in_the_preview(site):
    assert "the blank lines could divide the ads" in site.upload("a\nb\n\nc\nd\n", "ads.txt").text
    site.on_files("set_options", site.project.files.get().pk, format="lines")
    site.accept()
    site.run_jobs()
    assert [ad.text for ad in site.corpus.ads.order_by("number")] == ["a", "b", "c", "d"]


def test_ids_and_other_fields_reach_both_exports(site):
    site.add("id;text;town\n007;Ford Ka, red;Leeds\n008;Opel Ami, blue;York\n", "ads.csv")
    site.save(1, (0, 4, "make"))
    assert json.loads(site.export()) == {
        "id": "007",
        "text": "Ford Ka, red",
        "town": "Leeds",
        "label": [[0, 4, "make"]],
        "labelwright": "person",
    }
    assert site.rows() == [
        {"id": "007", "make": "Ford", "extra": "Ka, red", "confidence": None, "text": "Ford Ka, red"}
        | {"town": "Leeds", "tagged_by": "person", "flags": None}
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "The file is empty"), (b"%PDF-1.7 ...", "looks like a PDF"), (b'{"text": " "}', "holds no ads")],
)
def test_a_file_without_ads_is_explained(site, content, message):
    assert message in site.upload(content).text
    site.accept()
    assert not site.run_jobs()


def test_duplicates_are_reported_and_kept_but_not_queued(site):
    site.add([{"id": 1, "text": "Sofa"}, {"id": 2, "text": "Bed"}, {"id": 3, "text": "Sofa"}])
    assert "Line 3: The same text as ad 1." in site.get("ads").text
    assert [json.loads(line)["id"] for line in site.export(all="").splitlines()] == [1, 2, 3]
    assert sorted(ad["number"] for ad in site.fetch("news").json()["upcoming"]) == [1, 2]


def test_a_later_file_tags_ads_that_are_already_here_and_spares_a_persons_work(site):
    site.add("Ford Ka\nOpel Ami\n", "ads.txt")
    site.save(2, (5, 8, "model"))
    site.add([{"text": text, "label": [[0, 4, "make"]]} for text in ("Ford Ka", "Opel Ami", "Fiat Uno")])
    assert [site.tags(n) for n in (1, 2, 3)] == [[("Ford", "make")], [("Ami", "model")], [("Fiat", "make")]]
    assert "1 ad had been worked on here already" in site.get("ads").text
    site.undo()
    assert "ads.jsonl" in site.client.get(reverse("projects:bin", args=[site.project.pk])).text
    assert (site.corpus.size, site.tags(1), site.tags(2)) == (2, [], [("Ami", "model")])
    site.on_files("restore", site.project.files.latest("pk").pk)
    assert (site.corpus.size, site.tags(1)) == (3, [("Ford", "make")])


def test_an_ad_that_comes_again_loses_no_id_or_field(site):
    site.add("Sofa\n", "ads.txt")
    site.add([{"id": 1, "text": "Sofa", "town": "York"}, {"id": 2, "text": "Sofa", "town": "Leeds"}])
    assert [site.id_and_fields(1), site.id_and_fields(2)] == [
        (1, {"town": "York"}),
        (2, {"town": "Leeds"}),
    ]


def test_any_file_goes_to_the_bin_and_comes_back_with_the_work_done_on_it(site):
    site.add("Ford Ka\nFiat Uno\n", "first.txt")
    site.add("Opel Ami\n", "second.txt")
    site.save(1, (0, 4, "make"))
    site.on_files("remove", site.project.files.earliest("pk").pk)
    news = site.fetch("news").json()
    assert ([ad["text"] for ad in news["upcoming"]], news["done"], site.rows()) == (["Opel Ami"], 0, [])
    assert "first.txt" in site.client.get(reverse("projects:bin", args=[site.project.pk])).text
    site.undo()
    assert (site.corpus.size, site.tags(1)) == (3, [("Ford", "make")])


def test_an_import_is_whole_or_absent_and_a_second_try_doubles_nothing(site, cars, monkeypatch):
    write = storing.AdWriter.write

    def stop_halfway(writer, chunk):
        if Ad.objects.exists():
            raise Stopped
        write(writer, chunk)

    monkeypatch.setattr(importing.AdImporter, "rows_a_chunk", 3)
    with monkeypatch.context() as patch:
        patch.setattr(storing.AdWriter, "write", stop_halfway)
        site.add(cars(7, tagged=2))
    assert (Ad.objects.count(), site.corpus.ads.count(), site.corpus.count_decided()) == (3, 0, 0)
    Job.objects.update(state="queued")
    site.run_jobs()
    assert (Ad.objects.count(), site.corpus.distinct, site.corpus.count_decided()) == (7, 7, 2)


def test_a_fault_late_in_a_file_adds_nothing_and_holds_up_no_other_file(site, cars):
    site.upload(json.dumps(cars(300, tagged=1), indent=1)[:-30], "cut.json")
    site.upload("Sofa\n", "good.txt")
    site.accept()
    site.run_jobs(may_fail=True)
    assert (site.corpus.size, site.corpus.attributes.count()) == (1, 0)
    assert "The JSON is not valid on line" in site.get("ads").text


def test_an_overlap_is_reported_by_line_and_kept_out_of_training(site):
    spans = [[0, 10, "model"], [0, 4, "make"], [11, 15, "year"], [11, 15, "year"]]
    site.add([{"text": "Opel"}, {"text": "Ford Focus 2012", "label": spans}])
    assert "Line 2: The spans (0, 4, make) and (0, 10, model) overlap" in site.get("ads").text
    assert (site.ad(2).state, site.corpus.count_decided()) == ("flagged", 0)
    assert site.tags(2) == [("Ford", "make"), ("2012", "year")]


def test_unstorable_characters_and_a_broken_line(site):
    site.add('{"text":"Sofa\\u0000 80","\\u0000":1}\n\n{"text":"Sofa \\ud83d"}\n{"text":"a\u2028b"}\n{"te\n')
    assert [site.ad(n).text for n in (1, 2, 3)] == ["Sofa\ufffd 80", "Sofa \ufffd", "a\u2028b"]
    page = site.get("ads").text
    assert (page.count("U+FFFD"), page.count("Not valid JSON"), "Line 5: Not valid" in page) == (2, 1, True)


def test_a_value_keeps_its_two_spaces(site):
    value = {"start": 0, "end": 8, "text": "Ford Ka", "labels": ["car"]}
    site.add([{"data": {"text": "Ford  Ka"}, "annotations": [{"result": [{"value": value}]}]}])
    assert site.rows()[0]["car"] == "Ford  Ka"


def test_numbers_are_read_and_keep_their_raw_text(site):
    texts = ["R$ 1.250,00", "$1,250.00", "180 mil", "175k"]
    site.add([{"text": text, "label": [[0, len(text), "price"]]} for text in texts])
    assert [row["price"] for row in site.rows()] == [Decimal(n) for n in (1250, 1250, 180000, 175000)]
    assert [bool(row["flags"]) for row in site.rows()] == [False, True, False, False]  # Dollars among reais.
    assert [row["price_raw"] for row in site.rows()] == texts


@pytest.mark.parametrize("format", ["doccano", "label-studio", "prodigy", "conll"])
def test_an_export_goes_back_in_unchanged(make_site, cars, format):
    first, second = make_site(), make_site("Copy")
    first.add(
        [*cars(4, tagged=3), {"text": "🚗 Ford\r\nKa", "label": [[2, 6, "make"]], "meta": {"z": 1, "a": 2}}]
    )
    first.save(4, state="empty")
    second.add(first.export(format), "export")
    assert second.export(format) == first.export(format)
    assert [second.tags(n) for n in range(1, 6)] == [first.tags(n) for n in range(1, 6)]
    assert second.ad(4).state == "empty"


def test_a_models_tags_come_back_as_suggestions(make_site, cars):
    first, second = make_site(), make_site("Copy")
    first.add(cars(6, tagged=4))
    first.post("extract")
    first.run_jobs()
    second.add(first.export("label-studio", all=""))
    assert [row["tagged_by"] for row in second.rows()] == ["person"] * 4 + ["model"] * 2
    assert second.export(all="") == first.export(all="")


def test_one_click_loads_a_partly_tagged_sample_that_the_model_learns(site):
    assert "on their way" in site.post("add_sample").text
    site.run_jobs()
    news = site.fetch("news").json()
    assert (site.corpus.size, news["done"], news["goal"], len(news["attributes"])) == (300, 30, 60, 13)
    assert all(ad["spans"] for ad in news["upcoming"])
    assert not site.project.files.get().problems
    assert Report.objects.get().f1 > 0.7


def test_the_preview_spells_out_a_field_that_is_an_object(site):
    item = {"text": "Ka", "meta": {"price": 950, "sold": False}}
    assert "<div>meta.price: 950</div><div>meta.sold: false</div>" in "".join(
        line.strip() for line in site.upload([item]).text.splitlines()
    )


def test_an_ad_stays_with_its_tags_while_any_file_holds_it(site, cars):
    first = site.add(cars(10))
    site.add(cars(15)[5:], "b.jsonl")
    site.save(6, (0, 4, "make"))
    site.on_files("remove", first.pk)
    assert (site.corpus.size, site.tags(6)) == (10, [("Ford", "make")])
    site.on_files("restore", first.pk)
    assert site.corpus.size == 15


def test_repeated_texts_are_found_without_reading_every_ad(site):
    with CaptureQueriesContext(connection) as queries:
        for name, count in (("a.txt", 300), ("b.txt", 600)):
            site.add("".join(f"Ford number {number % 500}\n" for number in range(count)), name)
    assert site.corpus.ads.filter(duplicate=True).count() == 100
    lookups = [each["sql"] for each in queries if re.search(r'"digest" IN \(-?\d', each["sql"])]
    assert lookups
    if connection.vendor == "sqlite":  # It has no statistics, and prefers any index that covers the query.
        for sql in lookups:
            assert "digest=?" in str(connection.cursor().execute(f"EXPLAIN QUERY PLAN {sql}").fetchall())
