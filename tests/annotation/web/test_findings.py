import pytest

from annotation.models import Agreement, Report
from annotation.selectors.overview import waiting
from labelwright.projects.access import visible_projects
from tests.support.site import api_of


def measure(site):
    site.post("measure")
    site.run_jobs()


def suspects(site):
    return [(row[0].ad.number, row[0].context[1]) for row in site.get("suspects").context["rows"]]


def settle(site, number, **how):
    suspect = next(row[0] for row in site.get("suspects").context["rows"] if row[0].ad.number == number)
    for _click in range(2):
        site.post("settle", ad=suspect.ad.pk, start=suspect.start, **how)


@pytest.fixture
def slips(site, cars):
    """Ad 3 lacks its price, and ad 9 calls its make a price."""
    items = cars(40, tagged=30)
    del items[2]["label"][2]
    items[8]["label"][0][2] = "price"
    site.add(items)
    return site


def test_one_key_takes_a_proposal_and_another_undoes_it(slips):
    assert sorted(suspects(slips)) == [(3, "1002"), (9, "Seat")]
    settle(slips, 9, take="on")
    assert (suspects(slips), slips.rows()[8]["make"], slips.rows()[8]["price"]) == (
        [(3, "1002")],
        "Seat",
        1008,
    )
    slips.post("undo", subject="suspects")
    assert (len(suspects(slips)), slips.tags(9)[0]) == (2, ("Seat", "price"))


def test_i_am_right_holds_for_good(slips):
    settle(slips, 3)
    slips.save(3, (0, 4, "make"), (15, 16, "price:meta"), amendments=slips.ad(3).last_amendment)
    measure(slips)
    assert (suspects(slips), len(slips.tags(3))) == ([(9, "Seat")], 2)


def test_a_suspect_that_was_mended_in_the_tagger_is_gone(slips):
    slips.save(9, (0, 4, "make"))
    assert suspects(slips) == [(3, "1002")]


def test_the_models_metadata_words_are_marked_and_can_be_accepted_or_rejected(site, cars):
    site.add(
        cars(10, tagged=10) + [{"text": f"Ford for sale, $900, {word}"} for word in ("Garagem", "garages")]
    )
    api, path = api_of(site.owner), f"/projects/{site.project.pk}/annotation/words"

    def listed():
        return [
            (e["words"], e["count"], e["source"])
            for e in api("get", path).json()["items"]
            if e["attribute"] == "garage"
        ]

    assert sorted(listed()) == [("garaged", 5, "tagged"), ("garagem", 1, "model"), ("garages", 1, "model")]
    assert b"garagem" not in b"".join(site.get("words").streaming_content)
    site.post("rule_on_word", attribute=site.attribute("garage").pk, words="garagem", accept="on")
    assert (
        api("put", path, json={"attribute": "garage", "words": "garages", "accept": False}).status_code == 204
    )
    assert listed() == [("garaged", 5, "tagged"), ("garagem", 0, "listed")]
    site.post("extract")
    site.run_jobs()
    assert [row["garage"] for row in site.rows()[-2:]] == [True, None]
    site.post("undo", subject="words")
    assert [each.words for each in site.get("metadata").context["found"]] == ["garages"]


def test_a_figure_from_few_ads_says_so(site, cars):
    site.add(cars(30, tagged=8))
    assert site.fetch("news").json()["quality"].endswith("on only 8 unseen ads; about 12 more will tell")
    assert "About 12 more tagged ads will tell." in site.get("quality").text


@pytest.mark.parametrize("change", ["model", "merge", "file"])
def test_quality_is_measured_again_once_it_no_longer_holds(site, cars, change):
    site.add(cars(8, tagged=8))
    file = site.add([item | {"id": "x", "text": item["text"] + "!"} for item in cars(8, tagged=8)])
    before = Report.objects.get().details
    if change == "model":
        site.post("change_settings", goal_percent=20, double_percent=0, model_name="nested")
    elif change == "merge":
        site.post("merge_attribute", site.attribute("garage").pk, into=site.attribute("make").pk)
    else:
        site.on_files("remove", file.pk)
    assert (site.fetch("news").json()["quality"], "out of date" in site.get("quality").text) == ("", True)
    site.run_jobs()
    assert Report.objects.get().details["basis"] != before["basis"]
    assert "out of date" not in site.get("quality").text


def test_the_figures_go_with_the_last_tagged_file(site, cars):
    site.on_files("remove", site.add(cars(8, tagged=8)).pk)
    site.run_jobs()
    assert "Nothing is measured yet" in site.get("quality").text


@pytest.fixture
def sent_back(site, cars, colleague):
    site.add(cars(5))
    site.save(1, (0, 4, "make"), (16, 20, "price"))
    site.save(1, (0, 4, "make"), (15, 20, "price"), client=colleague)
    theirs = site.ad(1).taggings.latest("pk")
    site.post("send_back", site.ad(1).pk, theirs.pk, version=site.version(1), note="Without the sign.")
    return theirs


def test_a_correction_does_not_raise_the_agreement(site, colleague, sent_back):
    figures = []
    for _step in ("sent back", "corrected"):
        site.post("compare")
        site.run_jobs()
        figures.append(Agreement.objects.get().details["f1"])
        site.save(1, (0, 4, "make"), (16, 20, "price"), client=colleague, base=sent_back.revision)
    assert (figures, site.ad(1).state) == ([0.5, 0.5], "tagged")


def test_sent_back_clears_once_an_analyst_settles_the_ad(site, colleague, sent_back):
    assert "Sent back" in site.get("review_ad", site.ad(1).pk).text
    site.save(1, (0, 4, "make"))
    assert "Sent back" not in site.get("review_ad", site.ad(1).pk).text
    assert site.fetch("ad", colleague, ad=site.ad(1).pk).json()["state"] == "tagged"


def test_the_home_page_counts_a_dispute_once(site, cars, colleague):
    site.add(cars(5))
    site.save(1, (0, 4, "make"))
    site.save(1, (0, 8, "make"), client=colleague)
    tasks = [task.text for task in waiting(visible_projects(site.owner).get(), site.owner)]
    assert [text for text in tasks if text.startswith("1 ad")] == ["1 ad to review"]
