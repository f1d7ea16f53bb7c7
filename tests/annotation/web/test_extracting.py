import json
from decimal import Decimal

import pytest

from annotation import urls
from annotation.models import Report, Suggestion
from annotation.selectors import reports
from tests.support.relations import first_of, ids_of


@pytest.fixture
def extracted(site, cars):
    site.add(cars(20, tagged=10))
    site.post("extract")
    site.run_jobs()
    return site


def numbers(site, **query):
    return [row["id"] for row in site.get("table", **query).context["rows"]]


def test_the_rest_is_extracted_into_typed_rows_marked_as_the_models(extracted):
    rows = extracted.rows()
    assert [row["tagged_by"] for row in rows] == ["person"] * 10 + ["model"] * 10
    assert [rows[11][name] for name in ("id", "make", "price", "garage")] == [
        "car-11",
        "Opel",
        Decimal(1011),
        True,
    ]
    assert 0 < rows[11]["confidence"] <= 1
    assert ids_of(first_of(extracted.project), min_confidence=None) == list(range(1, 11))


def test_search_and_filters_cover_both_kinds_of_row(extracted):
    cases = [
        ({"search": "RUSTY citroen"}, [5, 15]),
        ({"search": '"1003 garaged"'}, [4]),
        ({"search": "%"}, []),
        ({"is:make": "Citroën", "state": "model"}, [15, 20]),
        ({"from:price": "1018"}, [19, 20]),
        ({"from:price": "1009", "to:price": "1010"}, [10, 11]),
        ({"is:price": "1002"}, [3]),
        ({"to:price": "1003", "is:garage": "true"}, [2, 4]),
        ({"from:price": "1009", "to:price": "1012", "is:garage": ""}, [11, 13]),
        ({"is:garage": "false"}, []),
    ]
    assert [(query, numbers(extracted, **query)) for query, _ in cases] == cases


def test_an_extraction_in_many_parts_covers_each_ad_and_can_be_narrowed(site, cars, monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_PART_CHARACTERS", "250")
    site.add(cars(11, tagged=4))
    site.post("extract")
    assert len(site.run_jobs()) > 4
    assert site.corpus.extracted_at_change == site.corpus.changes
    Suggestion.objects.filter(ad__number=9).update(confidence=0.01)
    relation = first_of(site.project)
    assert [len(ids_of(relation, min_confidence=least)) for least in (None, 0.02, 0)] == [4, 10, 11]


def test_hostile_text_stays_text_on_every_page(site):
    bad = "</script><img src=x>"
    items = [
        {"id": bad, "text": f"{bad} {n}", "label": [[0, 9, bad], [9, 13, f"{bad}:meta"]], bad: bad}
        for n in range(6)
    ]
    pages = [site.upload(items, "<img src=x>.jsonl").text]
    site.accept()
    site.run_jobs()
    site.save(1, state="flagged", note=bad)
    pages += [
        site.get(name, search=bad, ad=site.ad(1).pk).text
        for name in ("tag", "table", "quality", "attributes", "ads", "review")
    ]
    pages += [
        site.get("review_ad", site.ad(2).pk).text,
        site.get("edit_attribute", site.attribute(bad).pk).text,
    ]
    assert all("img src=x" in page and "<img src=x" not in page for page in pages)


def test_sorting(extracted):
    Suggestion.objects.filter(ad__number=17).update(confidence=0.01)
    order = numbers(extracted, sort="@row-confidence")
    assert (order[0], order[10:]) == (17, list(range(1, 11)))
    assert numbers(extracted, sort="price", descending="on") == list(range(20, 0, -1))


def test_a_filter_that_is_no_number_is_explained(extracted):
    assert "“x” is not a number" in extracted.get("table", **{"from:price": "x"}).text


def test_a_correction_survives_the_next_run_and_teaches_it(extracted):
    for number in (11, 13, 15):
        text = extracted.ad(number).text
        extracted.save(number, (len(text) - 5, len(text), "condition"))
    for number in (1, 3, 5, 7, 9):
        extracted.save(number, state="flagged")
    extracted.post("extract")
    extracted.run_jobs()
    rows = extracted.rows()
    assert [rows[10][name] for name in ("make", "condition", "tagged_by")] == [None, "rusty", "person"]
    assert [rows[16][name] for name in ("condition", "tagged_by")] == ["rusty", "model"]


def test_with_no_tagged_ads_each_step_says_so(site, cars):
    site.add(cars(3))
    assert "Tag a few ads first" in site.post("extract").text
    assert "Tag at least 5 ads" in site.post("measure").text
    assert "Nothing is measured yet" in site.get("quality").text
    assert "nothing to export" in site.get("export", "conll").text
    assert not site.run_jobs()


@pytest.mark.parametrize("model", ["combined", "hmm", "nested"])
def test_each_model_can_be_chosen_and_copes_with_one_attribute(site, cars, model):
    site.add([item | {"label": item["label"][:1]} for item in cars(12, tagged=4)])
    site.post("change_settings", model_name=model, goal_percent=50, double_percent=0, decimal=",")
    site.post("extract")
    site.run_jobs()
    assert (site.corpus.model_name, site.corpus.goal, site.rows()[10]["make"]) == (model, 6, "Ford")


def test_a_model_is_applied_to_another_corpus(extracted, make_site, cars):
    other = make_site("More cars")
    other.add(cars(30)[25:])
    other.post("borrow", project=extracted.project.pk)
    other.run_jobs()
    assert [other.rows()[0][name] for name in ("make", "price", "tagged_by")] == [
        "Ford",
        Decimal(1025),
        "model",
    ]
    assert other.fetch("news").json()["upcoming"][0]["spans"]
    assert "Tag a few ads first" in other.post("use_own_model").text + other.post("extract").text


def test_the_model_of_a_project_that_one_cannot_read_is_refused(extracted, make_site, cars):
    other = make_site("More cars")
    other.add(cars(2))
    extracted.project.memberships.all().delete()
    assert "Select a valid choice" in other.post("borrow", project=extracted.project.pk).text


def test_a_corrected_tag_raises_the_measured_quality(site, cars):
    items = cars(30, tagged=20)
    items[6]["label"][0][2] = "price"
    site.add(items)
    page = site.get("quality")
    assert [point["tagged"] for point in page.context["chart"]["points"]] == [5, 10, 20]
    assert "known to be drawn at random" in page.text
    site.save(7, *cars(7, tagged=7)[6]["label"])
    before = Report.objects.get().f1
    site.post("measure")
    site.run_jobs()
    assert Report.objects.get().f1 > before


def test_the_metadata_words_are_downloaded(extracted):
    lines = b"".join(extracted.get("words").streaming_content).decode("utf-8-sig").splitlines()
    assert lines == ["attribute,words,count", "price,$,10", "garage,garaged,5"]


def test_every_route_is_closed_to_outsiders_and_annotators_only_tag(site, cars, outsider_client, colleague):
    site.add(cars(2, tagged=1))
    open_to_annotators = set()
    for route in urls.urlpatterns:
        url = site.url(route.name, *[1] * len(route.pattern.converters))
        method = "post" if outsider_client.get(url).status_code == 405 else "get"
        assert getattr(outsider_client, method)(url).status_code == 404
        if getattr(colleague, method)(url).status_code != 403:
            open_to_annotators.add(route.name)
    assert open_to_annotators == {"tag", "tag_news", "tag_ad", "tag_row", "tag_save"}


@pytest.mark.parametrize(
    ("scored", "rising", "answer"),
    [(11, False, "Too early"), (20, False, "Yes"), (11, True, "The model is still improving")],
)
def test_a_flat_curve_says_stop_only_on_enough_ads(scored, rising, answer):
    curve = [{"tagged": 30, "value": 0.9}, {"tagged": 60, "value": 0.9}]
    estimate = {"ads": scored, "unbiased": True, "f1": {"low": 0.85, "high": 0.95}}
    report = Report(rising=rising, tagged=60, details={"curve": curve, "estimate": estimate})
    assert reports.verdict(report).answer.startswith(answer)


def test_a_models_tags_in_conll_come_back_as_a_models(extracted, make_site):
    other = make_site("Read back")
    other.add(extracted.export("conll", all=""), "ads.conll")
    assert other.corpus.size == extracted.corpus.size
    assert other.corpus.count_decided() == extracted.corpus.count_decided() < other.corpus.size


def test_an_edit_outlasts_an_extraction_and_a_rule_and_approves_no_row(extracted, api):
    base, price = f"/projects/{extracted.project.pk}/relations/ads", extracted.attribute("price").pk
    api("put", f"{base}/rows/12/cells/{price}", {"value": "77"})
    api("put", f"{base}/columns/{price}/rules", {"type": "integer", "maximum": "1015", "required": True})
    extracted.post("extract")
    extracted.run_jobs()
    rows = extracted.rows()
    assert [(row["price"], row["tagged_by"]) for row in (rows[11], rows[15])] == [
        (77, "model"),
        (1015, "model"),
    ]
    assert "out of range" in rows[16]["flags"]
    assert extracted.corpus.count_decided() == 10
    extracted.undo()
    assert extracted.rows()[16]["price"] == 1016


def test_the_page_starts_with_the_id_and_the_attributes_and_tagged_ads_obey_its_search(extracted):
    heads = extracted.get("table").context["grid"].heads
    assert [head.name for head in heads] == ["id", "price", "make", "garage"]
    exported = extracted.export(shown="", search="citroen garaged").splitlines()
    assert [json.loads(line)["id"] for line in exported] == ["car-9", "car-19"]
