import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.engine.quality import agreement
from annotation.engine.types import Example
from annotation.models import Corpus
from annotation.selectors.examples import tagged_examples
from annotation.selectors.loading import Most
from annotation.selectors.schema import Schema
from labelwright.files.ads.types import Span
from labelwright.projects import erasing, workflows
from tests.support.site import HTMX, client_of

MAKE, MODEL = (0, 4, "make"), (5, 7, "model")


@pytest.fixture
def second(site, make_user):
    """The client of another annotator, in a project whose one ad is tagged twice."""
    site.add("Ford Ka 2009\n", "ads.txt")
    for name in ("make", "model"):
        site.attribute(name)
    Corpus.objects.update(double_percent=100)
    person = make_user("second")
    site.project.memberships.create(user=person, role="annotator")
    return client_of(person)


@pytest.fixture
def disputed(site, colleague, second):
    site.save(1, MAKE, client=colleague)
    site.save(1, MAKE, MODEL, client=second)
    return site.ad(1)


def upcoming(site, client):
    return site.fetch("news", client).json()["upcoming"]


def training_size(site):
    return len(tagged_examples(site.corpus, Schema(site.corpus), Most(10, 10_000)))


def waiting(site, name):
    membership = site.project.memberships.get(user__username=name)
    site.project.role = membership.role
    return [task.text for task in workflows.of(site.project).waiting(site.project, membership.user)]


def test_a_second_person_gets_the_ad_blind_and_one_tagging_already_trains(site, colleague, second):
    site.save(1, MAKE, client=colleague)
    site.post("extract")
    site.run_jobs()
    assert (upcoming(site, colleague), training_size(site)) == ([], 1)
    assert waiting(site, "second") == ["1 ad to tag"]
    for ad in (*upcoming(site, second), site.fetch("ad", second, ad=site.ad(1).pk).json()):
        assert [ad[key] for key in ("number", "state", "spans", "row", "saved_by")] == [1, "new", [], [], ""]
    site.save(1, MAKE, client=second)
    assert (site.ad(1).state, upcoming(site, second), upcoming(site, site.client)) == ("tagged", [], [])


def test_with_no_share_chosen_no_ad_is_tagged_twice(site, colleague, second):
    Corpus.objects.update(double_percent=0)
    site.save(1, MAKE, client=colleague)
    assert upcoming(site, second) == []


def test_a_skipped_second_opinion_goes_to_someone_else(site, colleague, second):
    site.save(1, MAKE, client=colleague)
    upcoming(site, second)
    site.save(1, client=second, state="skipped")
    assert (site.ad(1).state, upcoming(site, second)) == ("tagged", [])
    assert [ad["spans"] for ad in upcoming(site, site.client)] == [[]]


def test_an_annotator_cannot_overrule(site, colleague, second):
    site.save(1, MAKE, client=colleague)
    site.save(1, MODEL, client=second, overrules=True)
    assert site.ad(1).state == "disputed"


def test_a_dispute_does_not_train_until_it_is_settled(site, disputed):
    assert (disputed.state, training_size(site), site.corpus.count_decided()) == ("disputed", 0, 0)
    assert "1 ad to review" in waiting(site, "owner")
    assert site.get("review_ad", disputed.pk).text.count(" differs") == 2  # Listed, and in its place.
    chosen = disputed.taggings.get(person__username="second")
    assert "changed meanwhile" in site.post("use_tagging", disputed.pk, chosen.pk, version="0").text
    site.post("use_tagging", disputed.pk, chosen.pk, version=site.version(1))
    assert (site.tags(1), training_size(site)) == ([("Ford", "make"), ("Ka", "model")], 1)
    assert site.ad(1).tagging.person.username == "owner"
    site.undo()
    assert site.ad(1).state == "disputed"


def test_each_side_of_a_dispute_lists_the_tags_that_only_it_has(site, disputed):
    sides = site.get("review_ad", site.ad(1).pk).context["sides"]
    assert sorted([words for words, *_ in side["differences"]] for side in sides) == [[], ["Ka"]]


def test_an_ad_is_sent_back_with_a_note(site, disputed, colleague):
    tagging = disputed.taggings.get(person__username="colleague")
    site.post("send_back", disputed.pk, tagging.pk, note="The model?", version=site.version(1))
    (ad,) = upcoming(site, colleague)
    assert (ad["state"], ad["note"], len(ad["spans"]), training_size(site)) == (
        "returned",
        "The model?",
        1,
        0,
    )
    assert waiting(site, "colleague")[0] == "1 ad sent back to you"
    site.save(1, MAKE, MODEL, client=colleague, base=ad["revision"])
    assert (site.ad(1).state, upcoming(site, colleague)) == ("tagged", [])
    site.undo()
    assert [ad["note"] for ad in upcoming(site, colleague)] == ["The model?"]
    site.undo()
    assert (site.ad(1).state, upcoming(site, colleague)) == ("disputed", [])


def test_agreement_and_progress_are_of_opinions_and_not_of_reviews(site, disputed):
    site.save(1, MAKE)
    site.client.post(site.url("compare"), headers=HTMX)
    site.run_jobs()
    page = site.get("review").context
    assert [(of.name, each["f1"]) for of, each in page["scores"]] == [("model", 0), ("make", 1)]
    assert page["agreement"]["f1"] == pytest.approx(2 / 3)
    counts = {name: (each.get("done", 0), each.get("reviewed", 0)) for name, each in page["people"]}
    assert counts == {"colleague": (1, 0), "second": (1, 0), "owner": (0, 1)}


def test_a_project_with_all_this_can_be_erased(site, disputed):
    site.post("merge_attribute", site.attribute("model").pk, into=site.attribute("make").pk)
    erasing.erase(site.project)
    site.run_jobs()
    assert not Corpus.objects.exists()


def test_alpha_matches_a_case_worked_out_on_paper():
    # Of 8 ratings 3 are x, and 1 of 4 words is in dispute: alpha = 1 - (2/8) / (2·3·5 / (8·7)) = 8/15.
    opinions = {
        "a b c d": {name: Example("", [Span(0, end, "x")]) for name, end in (("one", 3), ("other", 1))}
    }
    assert agreement.measure(opinions)["attributes"] == [
        {"name": "x", "spans": 2, "f1": 0, "alpha": pytest.approx(8 / 15)}
    ]


def test_the_api_goes_from_upload_to_the_relation(site, api, cars):
    root, items = f"/projects/{site.project.pk}/annotation", cars(9, tagged=9)
    content = "\n".join(item["text"] for item in items).encode()
    uploaded = api("post", f"{root}/files", data={"file": SimpleUploadedFile("a.txt", content)})
    assert (uploaded.status_code, uploaded.json()["state"]) == (201, "waiting")
    site.run_jobs()
    assert api("get", f"{root}/files").json()["items"][0]["kept"] == 9
    assert api("post", f"{root}/attributes", json={}).json() == {"detail": "data.name: Field required"}
    for name, kind in (("make", "text"), ("price", "number"), ("garage", "boolean")):
        assert api("post", f"{root}/attributes", json={"name": name, "type": kind}).status_code == 201
    for _ in range(5):
        ad = api("post", f"{root}/next").json()
        spans = [Span.labelled(*span)._asdict() for span in items[ad["number"] - 1]["label"]]
        assert api("put", f"{root}/ads/{ad['id']}/tags", json={"spans": spans}).json()["state"] == "tagged"
    assert api("put", f"{root}/ads/{ad['id']}/tags", json={"spans": spans[:1]}).status_code == 409
    assert api("post", f"{root}/extract").status_code == 202
    site.run_jobs()
    assert all(span["suggested"] for span in api("post", f"{root}/next").json()["spans"])
    assert api("get", f"{root}/quality").json()["tagged"] == 5
    assert [row["price"] for row in site.rows()] == list(range(1000, 1009))
