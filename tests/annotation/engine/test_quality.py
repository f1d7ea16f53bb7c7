import json
from dataclasses import replace

import pytest

from annotation.engine.quality.cross_validation import folds
from annotation.engine.quality.report import report
from annotation.engine.rows.mentions import metadata_words
from annotation.engine.types import CannotTrain
from labelwright.files.ads.types import Span


def test_reports_on_a_learnable_corpus(ads, corpus):
    found = json.loads(json.dumps(report(ads[:40], corpus, "hmm"), allow_nan=False))
    f1 = found["estimate"]["f1"]
    assert 0.9 < f1["low"] < f1["value"] <= f1["high"] <= 1
    assert [point["tagged"] for point in found["curve"]] == [5, 10, 20, 40]
    assert found["curve"][0]["value"] < found["curve"][-1]["value"] == f1["value"]
    rent = next(row for row in found["attributes"] if row["name"] == "rent")
    assert (rent["ads"], rent["spans"], rent["precision"], rent["recall"]) == (40, 80, 1, 1)


def test_never_scores_an_ad_with_a_model_that_saw_it(marked, corpus):
    """Each ad has an attribute of its own, which only a model that saw the ad could give."""
    ads = [marked(f"[{word}|{word}]") for word in ["red", "green", "blue", "cyan", "pink", "grey"]]
    assert report(ads + ads[:3], corpus, "hmm")["estimate"]["f1"]["value"] == 0


def test_only_random_ads_stand_for_the_corpus(ads, corpus, marked):
    odd = [
        marked(f"[{word}|{word}] thing")
        for word in ["red", "green", "blue", "cyan", "pink"]
        for _ in range(4)
    ]
    estimate = report([replace(ad, random=True) for ad in ads[:15]] + odd, corpus, "hmm")["estimate"]
    naive = report(ads[:15] + odd, corpus, "hmm")["estimate"]
    assert (estimate["unbiased"], estimate["ads"], naive["unbiased"], naive["ads"]) == (True, 15, False, 35)
    assert estimate["f1"]["value"] > naive["f1"]["value"] + 0.05


def test_points_at_a_slip(ads, corpus, marked):
    slip = marked(
        "[Flat|type], [2|rent] [beds|bedrooms:meta], quiet street, [rent|rent:meta] [150|rent], call today"
    )
    found = report([*ads[:30], slip], corpus, "hmm")
    (suspect,) = found["suspects"]
    assert suspect.confidence > 0.8
    assert suspect[:3] == (30, [Span(6, 7, "rent")], Span(6, 7, "bedrooms"))


def test_copes_when_one_ad_holds_every_tag(marked, corpus):
    ads = [marked("[red|colour]"), *(marked(f"nothing {n}") for n in range(4))]
    assert report(ads, corpus, "hmm")["attributes"][0]["recall"] == 0


def test_too_few_ads(ads, corpus):
    with pytest.raises(CannotTrain, match="at least 5"):
        report(ads[:4], corpus)


def test_folds_hold_each_ad_once(ads):
    assert sorted(place for fold in folds(ads) for place in fold) == list(range(len(ads)))


def test_metadata_words(marked):
    ads = [marked("[2|beds] [Qtos|beds:meta] [qtos|beds:meta]"), marked("[dorm|beds:meta] [red|colour]")]
    assert metadata_words(ads) == {"beds": [("qtos", 2), ("dorm", 1)]}
