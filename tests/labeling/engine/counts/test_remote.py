import email.utils
import itertools
import time
from contextlib import closing

import pytest

from labeling.engine.counts.infinigram import InfiniGram
from labeling.engine.counts.mediawiki import MediaWiki
from labeling.engine.counts.search import Query
from labeling.engine.evidence.options import SOURCES
from labeling.engine.remote import cache, client
from labeling.engine.sources import SearchFailed
from labelwright.errors import LabelwrightError
from labelwright.progress import silent

DAVIS = Query("Miles Davis")


class Cancelled(Exception):
    pass


def cancel_after(calls):
    count = itertools.count()

    def progress(step, done=0, total=0):
        if next(count) >= calls:
            raise Cancelled

    return progress


@pytest.fixture(params=["mediawiki", "infinigram"])
def key(request):
    return request.param


@pytest.fixture
def service(request, key):
    return request.getfixturevalue(key)


@pytest.fixture
def count(key, service):
    """Each call is a run of its own."""

    def run(query=DAVIS, progress=silent):
        with closing({"mediawiki": MediaWiki, "infinigram": InfiniGram}[key]()) as engine:
            return engine.count(query, progress)

    return run


def gaps(service):
    return [later.time - earlier.time for earlier, later in itertools.pairwise(service.requests)]


def test_answers_and_real_zeros_are_cached_on_disk(service, count):
    assert [count(), count(Query("nowhere")), count(), count(Query("nowhere"))] == [2, 0, 2, 0]
    assert len(service.requests) == 2


def test_cached_answers_expire(service, count, monkeypatch):
    count()
    monkeypatch.setattr(cache, "_KEEP_ANSWERS", 0)
    count()
    assert len(service.requests) == 2


def test_values_are_in_neither_the_address_nor_the_cache_keys(service, count, home):
    count(Query("Secretname"))
    assert "Secretname" not in service.requests[0].path
    assert b"Secretname" not in (home / "remote-1.sqlite3").read_bytes()


PASSING_FAULTS = {
    "429": ({"status": 429}, "429 Too Many Requests"),
    "503": ({"status": 503}, "503"),
    "empty": ({"body": b""}, "reply was empty"),
    "empty object": ({"body": {}}, "documented form"),
    "null": ({"body": b"null"}, "documented form"),
    "page": ({"body": b"<html>Sign in</html>"}, "documented form"),
    "cut short": ({"body": b'{"cnt', "headers": {"Content-Length": 99}}, "connection to 127.0.0.1 failed"),
    "hung up": ({"status": None}, "connection to 127.0.0.1 failed"),
    "null count": (
        {
            "body": {
                "cnt": None,
                "segment_by_shard": [],
                "query": {"searchinfo": {"totalhits": None}, "search": []},
            }
        },
        "documented form",
    ),
}


@pytest.mark.parametrize("fault", PASSING_FAULTS)
def test_a_failure_is_retried_and_never_stored(service, count, fault):
    reply, message = PASSING_FAULTS[fault]
    service.will_reply(**reply, times=5)
    with pytest.raises(SearchFailed, match=message):
        count()
    assert len(service.requests) == 4
    assert count() == 2


def test_an_error_in_a_200_is_a_failure(key, service, count):
    errors = {"mediawiki": {"code": "cirrussearch-too-busy-error"}, "infinigram": "too-busy"}
    service.will_reply({"error": errors[key], "cnt": 0, "segment_by_shard": []}, times=4)
    with pytest.raises(SearchFailed, match="too-busy"):
        count()
    assert count() == 2


def test_a_time_out_is_retried_and_named(service, count, monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_QUERY_TIMEOUT", "1")
    monkeypatch.setattr(client, "_ATTEMPTS", 2)
    service.will_reply(status=503)
    service.will_reply(delay=60)
    with pytest.raises(SearchFailed, match="did not answer in 1 s"):
        count()
    assert count() == 2


@pytest.mark.parametrize("status", [403, 307])
def test_a_refusal_is_not_retried_nor_a_redirect_followed(service, count, status):
    service.will_reply(status=status, headers={"Location": f"{service.url}/elsewhere"})
    with pytest.raises(SearchFailed, match=f"{status} .*check the LABELWRIGHT_"):
        count()
    assert len(service.requests) == 1


@pytest.mark.parametrize(
    ("status", "body", "kind", "ending"),
    [
        (403, {"message": "Ask for a key."}, "application/json", "“Ask for a key”."),
        (403, [{"error": {"code": 403, "message": "No\x1b\nentry"}}], "application/json", "“No entry”."),
        (503, b"Back at noon. " * 999, "text/plain", "…”."),
        (503, b"<html>Down</html>", "text/html", "503 Service Unavailable."),
    ],
)
def test_a_refusal_comes_with_the_servers_reason(service, count, status, body, kind, ending):
    service.will_reply(body, status=status, headers={"Content-Type": kind}, times=4)
    with pytest.raises(SearchFailed) as caught:
        count()
    assert str(caught.value).endswith(ending)
    assert len(str(caught.value)) < 500


def test_a_huge_reply_is_refused(service, count):
    service.will_reply(b" " * 6_000_000)
    with pytest.raises(SearchFailed, match="too large"):
        count()


def test_back_off_doubles(service, count, monkeypatch):
    monkeypatch.setattr(client, "_FIRST_BACK_OFF", 0.04)
    service.will_reply(status=500, times=3)
    assert count() == 2
    assert all(gap >= least for gap, least in zip(gaps(service), [0.04, 0.08, 0.16], strict=True))


def test_retry_after_is_obeyed(mediawiki):
    mediawiki.will_reply(status=429, headers={"Retry-After": "1"})
    assert MediaWiki().count(DAVIS, silent) == 2
    assert gaps(mediawiki)[0] >= 1


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_retry_after_ends_this_run_and_holds_the_next(service, count, as_date):
    header = email.utils.formatdate(time.time() + 3600, usegmt=True) if as_date else "3600"
    service.will_reply(status=429, headers={"Retry-After": header})
    for _ in range(2):
        with pytest.raises(SearchFailed, match="next 60 minutes"):
            count()
    assert len(service.requests) == 1


def test_a_nonsense_retry_after_gets_the_usual_back_off(service, count):
    service.will_reply(status=429, headers={"Retry-After": "soon"})
    assert count() == 2


def test_runs_share_one_rate(key, service, count, monkeypatch):
    monkeypatch.setenv(f"LABELWRIGHT_{key.upper()}_RATE", "400")
    started = time.time()
    for word in "abc":
        count(Query(word))
    assert service.requests[-1].time - started >= 0.3


@pytest.mark.parametrize(("contact", "seconds"), [("", 6), ("ops@example.org", 0.3)])
def test_wikimedia_rate_and_user_agent_follow_the_contact(mediawiki, monkeypatch, contact, seconds):
    monkeypatch.delenv("LABELWRIGHT_MEDIAWIKI_RATE")
    monkeypatch.setenv("LABELWRIGHT_CONTACT", contact)
    intervals = []
    monkeypatch.setattr(cache.RequestCache, "take_turn", lambda _, interval: intervals.append(interval) or 0)
    MediaWiki().count(DAVIS, silent)
    agent = mediawiki.requests[0].headers["User-Agent"]
    assert intervals == [seconds]
    assert agent.startswith("Labelwright/")
    assert ("(ops@example.org)" in agent) == bool(contact)


@pytest.mark.parametrize("reply", [{"delay": 60}, {"status": 429, "headers": {"Retry-After": "200"}}])
def test_a_wait_can_be_cancelled(service, count, reply):
    service.will_reply(**reply)
    with pytest.raises(Cancelled):
        count(progress=cancel_after(2))


def test_the_budget_counts_retries_but_not_the_cache_and_renews(key, service, count, monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_QUERY_BUDGET", "3")
    service.will_reply(status=503)
    count()
    assert str(SOURCES[key].budget()) == "2 of 3 queries used today, 1 left."
    count(Query("Lisbon"))
    with pytest.raises(SearchFailed, match="budget is spent"):
        count(Query("jazz"))
    assert count() == 2
    assert len(service.requests) == 3
    monkeypatch.setattr(cache, "_today", lambda: 10**6)
    assert count(Query("jazz")) == 1


def test_a_service_that_is_down_is_left_alone_but_the_cache_answers(mediawiki):
    engine = MediaWiki()
    engine.count(DAVIS, silent)
    mediawiki.will_reply(status=503, times=99)
    for word in "abcdef":
        with pytest.raises(SearchFailed, match="503"):
            engine.count(Query(word), silent)
    assert len(mediawiki.requests) == 1 + 2 * 4
    assert engine.count(DAVIS, silent) == 2


def test_loopback_traffic_does_not_go_through_a_proxy(mediawiki, infinigram, monkeypatch):
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, infinigram.url)
    monkeypatch.setenv("no_proxy", "")
    assert MediaWiki().count(DAVIS, silent) == 2
    assert not infinigram.requests


def test_a_damaged_cache_is_named(service, count, home):
    home.mkdir()
    (home / "remote-1.sqlite3").write_bytes(b"not a database" * 99)
    with pytest.raises(LabelwrightError, match="safe to delete"):
        count()
