import json

import pytest

from labeling.engine.chat import ChatCandidates
from labeling.engine.sampling import sample_rows
from labelwright.errors import LabelwrightError
from labelwright.progress import silent


def says(content):
    return {"choices": [{"message": {"content": content}}]}


def propose(rows=(("Miles Davis", "", "1959"),), language="en"):
    return ChatCandidates().propose(sample_rows(rows), language, silent)


def test_each_filled_column_gets_its_names_in_order_of_preference(chat, monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_CHAT_KEY", "test-key")
    found = [(c.column, c.label, c.weight) for c in propose(language="pt")]
    assert found == [(0, "name 1", 1), (0, "other 1", 0.5), (2, "name 3", 1), (2, "other 3", 0.5)]
    (request,) = chat.requests
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "small")
    assert request.headers["Authorization"] == "Bearer test-key"
    assert "Portuguese" in request.body["messages"][0]["content"]


@pytest.mark.parametrize(
    "content",
    [
        'Here you are:\n```json\n{"1": ["artist"]}\n```',
        '<think>Maybe {"1": ["no"]}</think>{"1": "artist"}',
        '{"columns": {"Column 1": ["artist", "artist"], "9": ["no such column"]}}',
        json.dumps({"1": [None, 3, "", "=cmd()", "<b>", "x" * 99, "a\x1b[0m", " artist\n"], "3": {"a": 1}}),
    ],
)
def test_untidy_answers_are_understood(chat, content):
    chat.will_reply(says(content))
    assert [candidate.label for candidate in propose()] == ["artist"]


@pytest.mark.parametrize("content", ["", None, "I cannot help.", "{}", '{"1": ["cut sh'])
def test_a_useless_answer_is_reported_and_not_cached(chat, content):
    chat.will_reply(says(content))
    with pytest.raises(LabelwrightError, match=r"Chat model proposed no names. Its answer was not"):
        propose()
    assert propose() == propose()
    assert len(chat.requests) == 2


def test_passing_faults_are_retried(chat, monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_QUERY_TIMEOUT", "1")
    chat.will_reply(status=429)
    chat.will_reply({"error": {"message": "busy"}})
    chat.will_reply(delay=60)
    assert len(propose()) == 4


# As LM Studio and OpenAI word them.
NO_JSON_OBJECT = {"error": "'response_format.type' must be 'json_schema' or 'text'"}
NO_TEMPERATURE = {
    "error": {"message": "Unsupported value: 'temperature' does not support 0 with this model."}
}


@pytest.mark.parametrize(
    ("refusals", "kept"),
    [
        ([], {"response_format", "temperature"}),
        ([NO_JSON_OBJECT], {"temperature"}),
        ([NO_TEMPERATURE], {"response_format"}),
        ([NO_TEMPERATURE, NO_JSON_OBJECT], set()),
        ([{"detail": "JSON mode is not supported."}], set()),
    ],
)
def test_a_refused_option_is_left_out_for_the_rest_of_the_run(chat, refusals, kept):
    for refusal in refusals:
        chat.will_reply(refusal, status=400)
    rows = [list(map(str, range(13)))]
    assert len(propose(rows)) == 26
    propose(rows)  # From the cache.
    assert [request.body.keys() - {"model", "messages"} for request in chat.requests[len(refusals) :]] == [
        kept
    ] * 2


def test_a_refusal_that_no_option_causes_gives_the_servers_reason(chat):
    chat.will_reply({"error": {"message": "The prompt is too long."}}, status=400, times=9)
    with pytest.raises(LabelwrightError, match=r"400 Bad Request.*“The prompt is too long”"):
        propose()
    assert len(chat.requests) == 2


@pytest.mark.parametrize("status", [200, 401, 500])
def test_a_reason_never_shows_a_secret(chat, monkeypatch, status):
    key, token = "sk-Zq81hTTm40xxPw77", "gateway0token0123"
    monkeypatch.setenv("LABELWRIGHT_CHAT_KEY", key)
    monkeypatch.setenv("LABELWRIGHT_CHAT_URL", f"{chat.url}/{token}".replace("//", "//me:hush%21@"))
    quoted = f"'{key}', {key[:11]} sk-Z****Pw77 sk-...Pw77 /{token}/chat hush! Basic bWU6aHVzaCE="
    chat.will_reply({"error": {"message": f"Wrong key: {quoted}"}}, status=status, times=4)
    with pytest.raises(LabelwrightError) as caught:
        propose()
    assert str(caught.value).endswith("“Wrong key: *** *** *** *** *** *** Basic ***”.")


def test_an_empty_reply_is_named(chat):
    chat.will_reply(b"", times=4)
    with pytest.raises(LabelwrightError, match="reply was empty"):
        propose()


def test_a_wide_table_of_long_cells_goes_in_bounded_requests(chat):
    rows = [[f'"{row}" ' + "long " * 999] * 30 for row in range(50)]
    assert {candidate.column for candidate in propose(rows)} == set(range(30))
    assert [len(json.dumps(request.body)) < 7000 for request in chat.requests] == [True] * 3


def test_an_empty_table_sends_nothing(chat):
    assert propose([["", ""]]) == []
    assert not chat.requests


@pytest.mark.parametrize(("name", "value"), [("MODEL", ""), ("KEY", "secret\nkey"), ("URL", "ftp://secret")])
def test_a_bad_setting_is_named_but_not_shown(chat, monkeypatch, name, value):
    monkeypatch.setenv(f"LABELWRIGHT_CHAT_{name}", value)
    with pytest.raises(LabelwrightError, match=f"LABELWRIGHT_CHAT_{name}") as caught:
        ChatCandidates()
    assert "secret" not in str(caught.value)
