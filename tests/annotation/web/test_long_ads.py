"""What reads many ads at once stops at a length of text, and not only at a count."""

from annotation.models import TaggedSpan, ads
from annotation.selectors import hits, loading, queue, words
from annotation.selectors.examples import tagged_examples
from annotation.selectors.loading import Most
from annotation.selectors.schema import Schema
from annotation.tasks import extracting


def test_the_ads_saved_last_are_read_until_their_text_is_long_enough(site, cars):
    site.add(cars(8, tagged=5))
    corpus = site.corpus
    found = tagged_examples(corpus, Schema(corpus), Most(100, 50))
    assert [(ad.number, len(example.spans)) for ad, example in found] == [(4, 4), (5, 3)]
    assert len(queue.draw_within(queue.waiting(corpus), Most(100, 50))) == 2


def test_chunks_of_long_ads_are_short_and_leave_none_out(site, cars, monkeypatch):
    site.add(cars(7))
    for module in (ads, loading):
        monkeypatch.setattr(module, "CHARACTERS_A_CHUNK", 50)
    chunks = [[ad.number for ad in chunk] for chunk in site.corpus.ads.in_chunks(5, 1, 7)]
    assert chunks == [[1, 2], [3, 4], [5], [6, 7]]
    assert list(map(len, loading.chunks([ad.pk for ad in site.corpus.ads]))) == [2, 2, 2, 1]


def test_a_search_stops_after_so_much_text_and_goes_on_from_there(site, cars, monkeypatch):
    site.add(cars(5))
    monkeypatch.setattr(ads, "CHARACTERS_A_CHUNK", 50)
    monkeypatch.setattr(hits, "_SEARCHED", Most(1000, 100))
    first = site.get("across", words="sale").context
    rest = site.get("across", words="sale", after=first["go_on_after"]).context
    assert [[hit.ad.number for hit in page["hits"]] for page in (first, rest)] == [[1, 2, 3, 4], [5]]


def test_metadata_words_are_counted_with_no_object_for_each_span(site, cars, monkeypatch):
    site.add(cars(5, tagged=4))
    site.across("rusty", "garage:meta", 1)
    monkeypatch.setattr(TaggedSpan, "from_db", None)
    found = words.up_to_date(site.corpus, Schema(site.corpus))
    assert [(each.words, each.times) for each in found] == [("$", 4), ("garaged", 2), ("rusty", 1)]


def test_an_extraction_says_when_long_ads_kept_it_from_learning_from_all(site, cars, monkeypatch):
    site.add(cars(5, tagged=4))
    monkeypatch.setattr(extracting, "MOST_FOR_EXTRACTION", Most(5000, 70))
    site.post("extract")
    site.run_jobs()
    assert "from the 3 ads that were saved last" in site.get("table").text
