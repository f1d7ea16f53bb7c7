"""The quality report's figures and the choice of ads, on cases small enough to work out on paper."""

from dataclasses import replace

import numpy as np
import pytest

from annotation.engine.picking import pick
from annotation.engine.quality import agreement, report
from annotation.engine.quality.cross_validation import Comparison, folds
from annotation.engine.tagger import Backing
from annotation.engine.types import Suggestion
from labelwright.learning.tokens import tokenize


@pytest.fixture
def compare(marked):
    def compare(person, model, confidence=0.9):
        spans = marked(model).spans
        starts, ends = np.array([token[1:] for token in tokenize(marked(person).text)]).T
        backing = Backing(starts, ends, np.full(len(starts), 1 - confidence), np.zeros(len(starts)))
        return Comparison(marked(person), Suggestion(spans, [confidence] * len(spans), 1), backing)

    return compare


@pytest.fixture
def report_on(monkeypatch, corpus):
    def report_on(compared):
        monkeypatch.setattr(report, "cross_validate", lambda *given: compared)
        return report.report([each.example for each in compared], corpus)

    return report_on


def test_a_token_is_right_if_its_attribute_and_role_are_and_signs_do_not_count(compare, report_on):
    found = report_on([compare("[a b|x] [c|x:meta] [d|x] e ! f g", "[a|x] b [c|x] d e [!|x] f g")] * 5)
    (row,) = found["attributes"]
    assert (row["precision"], row["recall"], row["spans"], row["ads"]) == (1 / 2, 1 / 4, 15, 5)
    assert found["estimate"]["f1"]["value"] == round(2 * 1 / (4 + 2), 4)
    assert found["estimate"]["accuracy"]["value"] == round(4 / 7, 4)


def test_the_interval_is_that_of_a_share_of_ads_and_never_empty(compare):
    right, wrong = (compare("[a b c d|x]", f"[a b c d|{name}]") for name in "xy")
    f1 = report.estimate([right, wrong] * 50)["f1"]
    assert (f1["low"], f1["high"]) == pytest.approx((0.4, 0.6), abs=0.01)
    assert report.estimate([right] * 9)["f1"] == {"value": 1, "low": 0.9, "high": 1}


def test_only_what_the_model_is_sure_of_is_a_suspect_the_surest_first(compare, report_on):
    found = report_on(
        [
            compare(f"[{sure * 100:.0f}|x]", f"[{sure * 100:.0f}|y]", sure)
            for sure in (0.85, 0.5, 0.95, 0.7, 0.1)
        ]
    )
    assert [suspect.example for suspect in found["suspects"]] == [2, 0]


def test_random_ads_are_spread_over_the_folds(marked):
    ads = [replace(marked(f"ad {n}"), random=n % 5 == 0) for n in range(25)]
    assert [sum(ads[place].random for place in fold) for fold in folds(ads)] == [1] * 5


def test_agreement_is_over_all_pairs_of_people_and_each_attribute_apart(marked):
    people = {"a": "[p|x] [q|y] r", "b": "[p|x] [q|y] r", "c": "[p|x] q [r|y]"}
    found = agreement.measure({"p q r": {name: marked(markup) for name, markup in people.items()}})
    x, y = found["attributes"]
    assert (x["f1"], x["alpha"], y["f1"], found["f1"]) == pytest.approx((1, 1, 1 / 3, 2 / 3))
    assert y["alpha"] < found["alpha"] < 1


@pytest.mark.parametrize("seed", range(4))
def test_of_two_ads_that_teach_the_same_the_shorter_is_picked(seed):
    assert pick(["red car " * 5, "red car"], [], 1, seed=seed)[0].place == 1


@pytest.mark.parametrize("seed", range(4))
def test_numbers_of_one_length_count_as_one_word_in_picking(seed):
    assert pick(["red", "red", "11", "22", "33"], [], 1, seed=seed)[0].place >= 2
