import pytest

from annotation.selectors import hits


def upcoming(site, client=None):
    return site.fetch("news", client).json()["upcoming"]


def shown(site, number):
    ad = site.fetch("ad", ad=site.ad(number).pk).json()
    return [ad["text"][span["start"] : span["end"]] + "?" * ("confidence" in span) for span in ad["spans"]]


def test_ticked_hits_are_tagged_in_one_step_and_no_ad_is_finished(site, cars):
    site.add(cars(20))
    assert "Tagged 3 places" in site.across("CITROEN", "make", 5, 10, 20).text
    assert [(row["id"], row["make"]) for row in site.rows()] == [(f"car-{n}", "Citroën") for n in (4, 9, 19)]
    assert (site.corpus.count_decided(), site.ad(5).state, shown(site, 5)) == (0, "new", ["Citroën"])
    assert "Undone: Tagged “Citroën” as “make” in 3 places" in site.post("undo", subject="across").text
    assert site.rows() == []


def test_sending_it_twice_tags_once_and_takes_no_words_from_a_tag(site, cars):
    site.add(cars(6))
    site.save(1, (0, 8, "model"))
    places = [f"{site.ad(number).pk}:0:4" for number in (1, 6, 6)]
    for _click in range(2):
        site.post("tag_across", hits=places, attribute=site.attribute("make").pk)
    assert (site.tags(1), site.tags(6)) == ([("Ford for", "model")], [("Ford", "make")])
    assert site.project.history.filter(kind="annotation.across").count() == 1


@pytest.mark.parametrize("place", ["x", "{}:3:900", "{}:4:4", ""])
def test_a_bad_place_changes_nothing(site, cars, place):
    site.add(cars(2))
    site.post(
        "tag_across",
        hits=[f"{site.ad(1).pk}:0:4", place.format(site.ad(2).pk)],
        attribute=site.attribute("make").pk,
    )
    assert site.rows() == []


def test_another_projects_ad_is_not_tagged(site, make_site, cars):
    other = make_site("Other")
    other.add(cars(1))
    site.add(cars(1))
    site.post("tag_across", hits=[f"{other.ad(1).pk}:0:4"], attribute=site.attribute("make").pk)
    assert not other.ad(1).all_amendments


def test_a_save_overrules_only_what_the_person_saw(site, cars):
    site.add(cars(6))
    site.across("Ford", "make")
    site.save(1, (16, 20, "price"), amendments=site.ad(1).last_amendment)
    site.save(6, (16, 20, "price"), amendments=0)
    assert (site.tags(1), site.tags(6)) == ([("1000", "price")], [("Ford", "make"), ("1005", "price")])


def test_it_outlasts_an_extraction_and_a_changed_rule(site, cars):
    site.add(cars(12, tagged=6))
    site.across("rusty", "state")
    site.post("extract")
    site.run_jobs()
    site.rows()
    site.edit("state", repeats="first")
    assert [(row["make"], row["state"]) for row in site.rows()][10] == ("Ford", "rusty")


def test_a_second_opinion_does_not_see_it(site, cars, colleague):
    site.add(cars(1))
    site.save(1, (16, 20, "price"))
    site.across("Ford", "make")
    assert site.fetch("ad", colleague, ad=site.ad(1).pk).json()["spans"] == []


def test_a_search_goes_on_where_it_stopped(site, cars, monkeypatch):
    monkeypatch.setattr(hits, "HITS_A_PAGE", 3)
    site.add(cars(5))
    first = site.get("across", words="for sale").context
    rest = site.get("across", words="for sale", after=first["go_on_after"]).context
    assert [[hit.ad.number for hit in page["hits"]] for page in (first, rest)] == [[1, 2, 3], [4, 5]]
    assert not rest["go_on_after"]


def test_an_attributes_page_lists_its_tags_and_the_same_words_untagged(site, cars):
    items = cars(12, tagged=11)
    del items[5]["label"][0]
    site.add(items)
    context = site.get("attribute_tags", site.attribute("make").pk).context
    assert len(context["page"]) == 10
    assert [(e.words, e.tagged, [hit.ad.number for hit in e.others]) for e in context["uneven"]] == [
        ("Ford", 2, [6])
    ]


def test_lists_pretag_the_very_first_ad(site, cars):
    site.add(cars(1))
    assert upcoming(site)[0]["spans"] == []
    site.edit("make", values="opel\r\n\r\n ford \tFiat")
    site.attribute("price", "number")
    site.edit("price", words="$")
    site.run_jobs()
    assert site.attribute("make").values == ["opel", "ford", "Fiat"]
    assert [(span["start"], span["end"]) for span in upcoming(site)[0]["spans"]] == [
        (0, 4),
        (15, 16),
        (16, 20),
    ]


def test_a_tied_field_pretags_fills_and_flags(site, cars):
    items = [item | {"meta": {"price": 1000 + n, "seller": "S"}} for n, item in enumerate(cars(4, tagged=3))]
    items[1]["label"], items[2]["meta"]["price"] = items[1]["label"][:1], 77
    site.add(items)
    assert site.rows()[1]["price"] is None
    site.edit("price", field="meta.price")
    site.run_jobs()
    rows = site.rows()
    assert [(row["price"], row["meta.seller"]) for row in rows] == [(1000, "S"), (1001, "S"), (1002, "S")]
    assert [row["flags"] for row in rows] == [
        None,
        None,
        "price: “$1002” is not what the ad's own field says (77)",
    ]


def test_the_queue_can_be_asked_for_an_attribute(site, cars):
    site.add(cars(60, tagged=6) + [{"text": f"Fiat for sale, ${2000 + n}, towbar"} for n in range(3)])
    site.edit("towbar", words="towbar")
    site.corpus.picks.all().delete()
    for number in (7, 61, 8, 9):  # One that is wanted is in the person's hand already.
        site.corpus.picks.create(ad=site.ad(number), person=site.owner)
    on_screen = upcoming(site)[0]
    assert (
        site.fetch("seek", attribute=site.attribute("towbar").pk).json()["sought"]
        == site.attribute("towbar").pk
    )
    site.run_jobs()
    first, *others = upcoming(site)
    assert first["id"] == on_screen["id"]
    assert sum("towbar" in ad["text"] for ad in (first, *others)) == 3
