import io
import json

import pytest

from labelwright.files.ads.reading import read_ads
from labelwright.files.ads.writing import TAGGED_FORMATS


def tag(site, number, *names, **changes):
    text = site.ad(number).text
    at = text.find("$")
    spans = {
        "make": [(0, text.index(" "), "make")],
        "price": [(at, at + 1, "price:meta"), (at + 1, at + 5, "price")],
    }
    assert site.save(number, *(span for name in names for span in spans[name]), **changes).status_code == 200


@pytest.fixture
def late(site, cars):
    """Ads 1 to 4 were tagged before there was a price, and 5 to 8 after. Ad 2 has none."""
    items = cars(20)
    items[1]["text"] = "Opel for sale, garaged"
    site.add(items)
    for number in range(1, 5):
        tag(site, number, "make")
    site.attribute("price", "number")
    for number in range(5, 9):
        tag(site, number, "make", "price")
    site.run_jobs()
    return site


def quick_pass(site, client=None):
    url = f"{site.url('tag_news')}?pass={site.attribute('price').pk}"
    return (client or site.client).post(url).json()


def test_the_model_fills_in_older_rows_and_the_table_says_so(late):
    rows = late.rows()
    assert [(row["price"], row["unchecked"], row["tagged_by"]) for row in (rows[0], rows[4])] == [
        (1000, "price", "person"),
        (1004, None, "person"),
    ]
    assert "4 ads: quick pass" in late.get("attributes").text


@pytest.mark.parametrize("format", TAGGED_FORMATS)
def test_exports_name_it_and_hold_no_guess(late, format):
    ads = list(read_ads(io.BytesIO(late.export(format))).items())
    assert [(len(ad.spans), ad.unchecked, ad.tagged) for ad in (ads[0], ads[4])] == [
        (1, ("price",), True),
        (3, (), True),
    ]
    assert not ads[4].fields


def test_another_project_takes_it_over(late, make_site):
    other = make_site("Other")
    other.attribute("colour")
    other.add(late.export())
    assert [row["unchecked"] for row in other.rows()][3:5] == ["colour, price", "colour"]


def test_the_quick_pass_offers_the_likeliest_first_and_checks_that_attribute_alone(late):
    late.attribute("garage")
    news = quick_pass(late)
    assert news["upcoming"][-1]["number"] == 2
    assert (news["done"], news["goal"]) == (4, 8)
    first = news["upcoming"][0]
    assert ["confidence" in span for span in first["spans"]] == [False, True, True]
    tag(late, first["number"], "make", "price", checked=first["checked"])
    assert late.rows()[first["number"] - 1]["unchecked"] == "garage"
    assert quick_pass(late)["done"] == 5
    late.undo()
    assert late.rows()[first["number"] - 1]["unchecked"] == "price, garage"


def test_an_annotator_gets_no_colleagues_ads_by_asking_for_a_pass(late, colleague):
    assert {ad["state"] for ad in quick_pass(late, colleague)["upcoming"]} == {"new"}


def test_an_attribute_that_the_page_had_not_heard_of_stays_unchecked(late):
    tag(late, 9, "make", checked=[late.attribute("make").pk])
    assert late.rows()[-1]["unchecked"] == "price"


def test_ads_that_were_tagged_while_it_was_removed_are_unchecked(late):
    late.post("remove_attribute", late.attribute("price").pk)
    tag(late, 5, "make")
    tag(late, 9, "make")
    late.post("restore_attribute", late.attribute("price").pk)
    assert [row["unchecked"] for row in late.rows() if row["id"] in ("car-4", "car-8")] == [None, "price"]


def test_merging_a_second_name_leaves_nothing_more_unchecked(late):
    late.post("merge_attribute", late.attribute("brand").pk, into=late.attribute("make").pk)
    assert [row["unchecked"] for row in late.rows()][3:5] == ["price", None]


def test_a_second_opinion_that_has_the_late_attribute_is_no_dispute(late, colleague):
    tag(late, 1, "make", "price", client=colleague)
    assert (late.ad(1).state, late.rows()[0]["unchecked"]) == ("tagged", None)


def test_using_older_tags_approves_no_guess(late, colleague):
    late.save(1, (5, 8, "make"), client=colleague)
    own = late.ad(1).taggings.earliest("pk")
    late.post("use_tagging", late.ad(1).pk, own.pk, version=late.version(1))
    assert json.loads(late.export().splitlines()[0])["unchecked"] == ["price"]
    assert late.tags(1) == [("Ford", "make")]
