"""Each service is asked in the form that its documentation gives."""

from dataclasses import asdict

import pytest

from labeling.engine.counts.evidence import CountEvidence
from labeling.engine.counts.infinigram import InfiniGram
from labeling.engine.counts.mediawiki import MediaWiki
from labeling.engine.counts.search import Query
from labeling.engine.results import Snippet
from labeling.engine.sampling import Sample
from labeling.engine.sources import SearchFailed
from labeling.models import Suggestion
from labeling.selectors.explanation import matrices
from labelwright.progress import silent

SAMPLE = {"max_clause_freq": 500_000}


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        (Query("Miles Davis", "artist"), '"artist Miles Davis"'),
        (Query("Miles Davis", "artist", "words"), '"artist" "Miles Davis"'),
        (Query("Miles Davis", "artist", "near"), '"artist Miles Davis"~8'),
        (Query('a" OR insource:/x/ b*c? \\ “d”~2'), '"a OR insource /x/ b c d 2"'),
    ],
)
def test_mediawiki_syntax(mediawiki, query, sent):
    MediaWiki().count(query, silent)
    (request,) = mediawiki.requests
    assert request.path == "/w/api.php"
    assert request.body["srsearch"] == sent
    assert {"action": "query", "list": "search", "srinfo": "totalhits"}.items() <= request.body.items()


def test_mediawiki_gives_the_count_and_plain_snippets_in_one_request(mediawiki):
    hits = [{"title": "R&B", "snippet": 'Al<span class="searchmatch">bum</span> &amp;\n&lt;b&gt;'}] * 2
    mediawiki.will_reply({"query": {"searchinfo": {"totalhits": 9230}, "search": hits}})
    wiki = MediaWiki()
    assert wiki.count(Query("bum"), silent) == 9230
    assert wiki.snippets(Query("bum"), 1, silent) == [Snippet("Album & <b>", '"bum"', "R&B")]
    assert len(mediawiki.requests) == 1


def test_mediawiki_partial_results_are_not_a_count(mediawiki):
    partial = {"searchinfo": {"totalhits": 0}, "search": []}
    mediawiki.will_reply({"warnings": {"search": {"warnings": "The search timed out"}}, "query": partial})
    assert MediaWiki().count(Query("Miles Davis"), silent) == 2


def test_mediawiki_lasting_errors_are_not_retried(mediawiki):
    mediawiki.will_reply({"error": {"code": "readapidenied", "info": "You need read permission."}})
    with pytest.raises(SearchFailed, match="readapidenied: You need read permission"):
        MediaWiki().count(Query("Miles Davis"), silent)
    assert len(mediawiki.requests) == 1


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        (Query("Miles Davis", "artist"), {"query_type": "find", "query": "artist Miles Davis"}),
        (Query("WAR AND PEACE OR ORE"), {"query_type": "find", "query": "WAR and PEACE or ORE"}),
        (
            Query("OR", "state", "near"),
            {"query_type": "count", "query": "state OR states AND or", "max_diff_tokens": 16, **SAMPLE},
        ),
        (
            Query("x", "city", "words"),
            {"query_type": "count", "query": "city OR cities AND x", "max_diff_tokens": 1000, **SAMPLE},
        ),
    ],
)
def test_infinigram_syntax(infinigram, monkeypatch, query, sent):
    monkeypatch.setenv("LABELWRIGHT_INFINIGRAM_INDEX", "v4_c4train_llama")
    InfiniGram().count(query, silent)
    assert [request.body for request in infinigram.requests] == [{"index": "v4_c4train_llama", **sent}]


def test_infinigram_estimates_are_shown_as_such_from_the_cache_too(infinigram):
    labels = ["artist", "city", "year"]
    infinigram.will_reply({"cnt": 9, "segment_by_shard": [[0, 9]]})
    for count, approx in (7, False), (0, True), (40, True):
        infinigram.will_reply({"count": count, "approx": approx})
    for _run in range(2):
        source = CountEvidence(InfiniGram(), values=1, kind="near")
        evidence = source.weigh(Sample([], [["Davis"]], 0), 0, labels, "en", silent)
        assert (evidence.weights, evidence.approximate) == ([[7, 0, 40]], [["city", "year"]])
    assert len(infinigram.requests) == 4

    leaders = [{"unstyled": label, "reason": "Any."} for label in labels[:2]]
    (matrix,) = matrices(Suggestion(candidates=leaders, evidence=[asdict(evidence)]))
    assert [cell.is_approximate for cell in matrix.rows[0][1]] == [False, True, True]


def test_infinigram_snippets_are_spread_over_its_shards(infinigram):
    infinigram.will_reply({"cnt": 40, "segment_by_shard": [[0, 10], [5, 5], [100, 130]]})
    infinigram.will_reply({"spans": [["The artist", None], ["Miles Davis", "0"], ["played", None]]}, times=4)
    snippets = InfiniGram().snippets(Query("Miles Davis"), 4, silent)
    assert [snippet.text for snippet in snippets] == ["The artist Miles Davis played"] * 4
    places = [(request.body["s"], request.body["rank"]) for request in infinigram.requests[1:]]
    assert places == [(0, 5), (2, 105), (2, 115), (2, 125)]
