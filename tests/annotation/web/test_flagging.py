"""A flag is a reason to look. It changes no tag."""

import pytest

MAKE, PRICE = (0, 4, "make"), (16, 20, "price")


@pytest.fixture(autouse=True)
def _extracted(site, cars):
    site.add(cars(8, tagged=4))
    site.post("extract")
    site.run_jobs()


def row(site, number):
    found = site.rows()[number - 1]
    return found["make"], found["price"]


def test_tags_that_were_cleared_before_a_flag_stay_cleared(site):
    spans = site.fetch("ad", ad=site.ad(6).pk).json()["spans"]
    site.save(6, state="flagged", suggestions=spans[:1])
    site.post("extract")
    site.run_jobs()
    assert site.fetch("ad", ad=site.ad(6).pk).json()["spans"] == spans[:1]
    assert row(site, 6) == ("Ford", None)


def test_a_colleagues_flag_leaves_a_persons_row(site, colleague):
    site.save(6, PRICE)
    site.save(6, state="flagged", note="Odd", client=colleague)
    assert (site.ad(6).state, row(site, 6)) == ("disputed", (None, 1005))


def test_a_flags_note_outlasts_the_next_save(site):
    site.save(6, MAKE, state="flagged", note="Two cars?")
    site.save(6, MAKE)
    assert (site.ad(6).state, site.ad(6).tagging.note) == ("tagged", "Two cars?")


def test_using_a_flagged_ads_tags_approves_the_models_that_it_shows(site, colleague):
    site.save(6, state="flagged", note="Odd", client=colleague)
    site.post("use_tagging", site.ad(6).pk, site.ad(6).tagging_id, version=site.version(6))
    assert (site.ad(6).state, row(site, 6)) == ("tagged", ("Ford", 1005))
