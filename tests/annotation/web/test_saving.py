import threading
from datetime import timedelta

import pytest
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation.models import Corpus, Pick, TaggedSpan, Tagging
from annotation.services import picks


@pytest.fixture(autouse=True)
def _ads(site, cars):
    site.add(cars(12))


def upcoming(site, client=None):
    return [ad["number"] for ad in site.fetch("news", client).json()["upcoming"]]


def test_a_save_is_stored_and_answers_with_the_next_ads(site):
    first, *rest = upcoming(site)
    news = site.save(first, (0, 2, "make")).json()
    assert site.tags(first) == [(site.ad(first).text[:2], "make")]
    assert [ad["number"] for ad in news["upcoming"]][:-1] == rest
    assert (news["done"], news["goal"]) == (1, 3)


def test_skip_flag_and_nothing_to_tag_are_different_states(site):
    site.save(1, state="skipped")
    site.save(2, (0, 4, "make"), state="flagged", note="Two cars in one?")
    news = site.save(3, state="empty").json()
    assert [site.ad(n).state for n in (1, 2, 3)] == ["skipped", "flagged", "empty"]
    assert (news["done"], [row["id"] for row in site.rows()]) == (1, ["car-1", "car-2"])
    assert not {1, 2, 3} & set(upcoming(site))
    assert "Two cars in one?" in site.get("cell", row=2, of="make").text


@pytest.mark.parametrize(
    ("spans", "changes", "message"),
    [
        ([(0, 400, "make")], {}, "lies outside the ad"),
        ([(0, 8, "make"), (5, 9, "make")], {}, "overlap"),
        ([], {}, "Nothing is tagged"),
        ([(0, 4, "make")], {"state": "empty"}, "cannot be marked"),
        ([], {"spans": [{"start": "0"}]}, "needs a start"),
        ([], {"spans": 5}, "needs a start"),
        ([], {"spans": [{"start": 0, "end": 1, "attribute": 0, "meta": False}]}, "has an attribute"),
        ([], {"ad": 10**9}, "no longer in this project"),
        ([], {"state": "flagged", "note": "\ud83d"}, "not understood"),
    ],
)
def test_a_bad_save_is_explained(site, spans, changes, message):
    response = site.save(1, *spans, **changes)
    assert (response.status_code, Tagging.objects.count()) == (422, 0)
    assert message in response.text


def test_an_ad_or_attribute_of_another_project_is_refused(site, make_site):
    other = make_site("Other")
    other.add("Sofa\n", "ads.txt")
    span = {"start": 0, "end": 1, "attribute": other.attribute("kind").pk, "meta": False}
    assert site.save(1, spans=[span]).status_code == 422
    assert site.fetch("ad", ad=other.ad(1).pk).status_code == 422


def test_a_save_that_is_sent_twice_counts_once(site):
    for _ in range(2):
        assert site.save(1, (0, 4, "make"), base=0, revision=7).status_code == 200
    assert site.project.history.filter(kind="annotation.save").count() == 1


@pytest.mark.parametrize("overrules", [True, False])
def test_the_later_of_two_saves_is_shown_the_earlier(site, overrules):
    site.save(1, (0, 4, "make"))
    refused = site.save(1, (5, 8, "model"), base=0, overrules=overrules)
    theirs = refused.json()["theirs"]
    assert (refused.status_code, theirs["saved_by"], site.tags(1)) == (409, "owner", [("Ford", "make")])
    site.save(1, (5, 8, "model"), base=theirs["revision"], overrules=overrules)
    assert site.tags(1) == [("for", "model")]
    site.undo()
    assert site.tags(1) == [("Ford", "make")]


def test_two_saves_that_agree_are_no_conflict(site):
    site.save(1, (0, 4, "make"))
    assert site.save(1, (0, 4, "make"), base=0).status_code == 200


def test_saves_are_undone_latest_first(site):
    site.save(1, (0, 4, "make"))
    site.save(1, (5, 8, "make"))
    assert "is in the way" in site.undo(back=1)
    site.undo()
    assert site.tags(1) == [("Ford", "make")]
    site.undo()
    assert (site.ad(1).state, TaggedSpan.objects.count()) == ("new", 0)


def test_the_database_refuses_an_empty_span_and_a_state_without_a_tagging(site):
    site.save(1, (0, 4, "make"))
    for change in (lambda: TaggedSpan.objects.update(end=0), lambda: site.corpus.ads.update(state="tagged")):
        with pytest.raises(IntegrityError), transaction.atomic():
            change()


def test_a_person_resumes_with_the_same_ads_after_a_retraining(site, colleague):
    mine = upcoming(site)
    site.save(upcoming(site, colleague)[0], (0, 2, "make"), client=colleague)
    site.run_jobs()
    assert upcoming(site) == mine


@pytest.mark.parametrize("worker_has_picked", [True, False])
def test_two_people_who_ask_at_once_get_different_ads(transactional_db, site, colleague, worker_has_picked):
    if not worker_has_picked:
        Pick.objects.all().delete()
    barrier, hands = threading.Barrier(2), []

    def ask(client):
        barrier.wait()
        hands.extend(upcoming(site, client))
        connection.close()

    threads = [threading.Thread(target=ask, args=[client]) for client in (site.client, colleague)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(set(hands)) == len(hands) == 2 * picks.IN_HAND


def test_the_last_ads_are_taken_from_someone_who_has_left(site, colleague):
    held = upcoming(site, colleague)
    for number in set(range(1, 13)) - set(held):
        site.save(number, state="skipped")
    assert upcoming(site) == []
    Pick.objects.update(held_since=timezone.now() - timedelta(hours=1))
    assert upcoming(site) == held


def test_the_queue_is_not_the_order_of_the_file_and_marks_its_random_picks(make_site, cars):
    site = make_site()
    site.add(cars(200))
    taken = []
    for _ in range(6):
        taken.append(upcoming(site)[0])
        site.save(taken[-1], state="empty")
        site.run_jobs()
    assert taken != [1, 2, 3, 4, 5, 6]
    assert [site.ad(number).tagging.random for number in taken] == [False, False, True] * 2


def test_after_a_few_ads_the_next_are_pretagged_but_not_counted(site, cars):
    assert not any(ad["spans"] for ad in site.fetch("news").json()["upcoming"])
    for number, item in enumerate(cars(3, tagged=3), 1):
        assert site.save(number, *item["label"]).json()["training"]
    site.run_jobs()
    news = site.fetch("news").json()
    assert (news["done"], news["training"]) == (3, False)
    assert all(ad["spans"] and all(0 <= s["confidence"] <= 1 for s in ad["spans"]) for ad in news["upcoming"])


def test_once_many_are_tagged_not_every_save_retrains(make_site, cars):
    site = make_site()
    site.add(cars(50, tagged=40))
    Corpus.objects.update(retrain_after=timezone.now())
    assert [site.save(n, state="empty").json()["training"] for n in range(41, 45)] == [
        False,
        False,
        False,
        True,
    ]


def test_no_pages_queries_grow_with_the_data(make_site, cars):
    counts = []
    for size, site in [(25, make_site()), (100, make_site())]:
        site.add(cars(size, tagged=size // 5))
        site.post("extract")
        site.run_jobs()
        number = upcoming(site)[0]
        Corpus.objects.update(retrain_at_change=0, retrain_after=timezone.now())
        with CaptureQueriesContext(connection) as queries:
            site.save(number, (0, 2, "make"))
            for page in ("tag", "table", "quality", "attributes", "ads", "setup", "review"):
                assert site.get(page).status_code == 200
            site.export(all="")
        counts.append(len(queries))
    # Only the second has a model to borrow, and perhaps a doubtful ad to look up: one query each.
    assert counts[1] <= counts[0] + 2
