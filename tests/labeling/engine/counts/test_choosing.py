"""The registry, the options and the flags."""

import dataclasses
import json

import pytest
from click.testing import CliRunner

from labeling.command import command
from labeling.engine.evidence.factory import open_sources
from labeling.engine.evidence.options import SOURCES, EvidenceOptions
from labelwright.errors import LabelwrightError
from labelwright.learning.language_model import model as language_model


@pytest.mark.parametrize("key", ["mediawiki", "infinigram", "chat"])
def test_a_remote_source_is_off_until_its_address_is_set(key):
    assert not SOURCES[key].enabled
    assert SOURCES[key].budget() is None
    chosen = EvidenceOptions(sources=[key])
    with pytest.raises(LabelwrightError, match=f"is off.*{SOURCES[key].setting}"), open_sources(chosen):
        pass


@pytest.mark.parametrize(
    ("host", "leaves"),
    [("wiki.invalid", True), ("localhost.invalid", True), ("localhost:1", False), ("[::1]", False)],
)
def test_the_registry_says_where_values_would_go(monkeypatch, host, leaves):
    monkeypatch.setenv("LABELWRIGHT_MEDIAWIKI_URL", f"https://user:secret@{host}/api.php")  # Only read.
    source = SOURCES["mediawiki"]
    assert source.enabled
    assert source.leaves_machine == ("will leave" in source.privacy) == leaves
    assert source.destination in source.privacy
    assert "secret" not in source.privacy
    assert not SOURCES["corpus"].leaves_machine


def test_options_go_through_json():
    options = EvidenceOptions(sources=["corpus", "model", "corpus"], query="words", values=3)
    assert EvidenceOptions(**json.loads(json.dumps(dataclasses.asdict(options)))) == options
    assert options.sources == ("model", "corpus")


@pytest.mark.parametrize(
    "bad", [{"sources": []}, {"sources": ["bing"]}, {"query": "any"}, {"values": 0}, {"snippets": "9"}]
)
def test_bad_options_are_refused(bad):
    with pytest.raises(LabelwrightError, match=r"must be|at least one"):
        EvidenceOptions(**bad)


@pytest.fixture
def label(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("Miles Davis,Kind of Blue\nJohn Coltrane,A Love Supreme\n")
    (tmp_path / "a.txt").write_text("The trumpeter Miles Davis.")
    (tmp_path / "b.jsonl").write_text('{"text": "The masterpiece Kind of Blue."}\n{"text": "So."}\n{broken\n')
    return lambda flags, **more: CliRunner().invoke(command, ["t.csv", *flags.split()], **more)


@pytest.mark.parametrize("corpus", ["--corpus a.txt b.jsonl", "--corpus=a.txt --corpus b.jsonl"])
def test_the_command_runs_the_paper_on_several_files(label, corpus):
    result = label(f"{corpus} --evidence corpus --query phrase --values 5 --snippets 2 --list-length 1")
    assert result.stdout.splitlines()[0] == "trumpeter,masterpiece"
    assert "b.jsonl, line 3: Not valid JSON" in result.stderr


@pytest.mark.model
def test_a_corpus_adds_to_the_built_in_evidence(label):
    language_model.load("smollm2-135m")
    column = json.loads(label("--corpus a.txt --model smollm2-135m --format jsonl --why").stdout)["columns"][
        0
    ]
    counted, *builtin = column["evidence"]
    assert {each["label"]: each["laa"] for each in column["candidates"]}["trumpeter"] > 0.5
    assert builtin
    assert (counted["source"], counted["strength"]) == ("Your documents", 0.5)


def test_both_ways_to_turn_the_model_off_leave_only_counts(label):
    one, other = (
        label(f"--corpus a.txt {off} --format jsonl --why") for off in ("--model none", "--evidence corpus")
    )
    assert one.stdout == other.stdout
    assert [each["estimated"] for each in json.loads(one.stdout)["columns"][0]["evidence"]] == [False]


def test_the_command_tells_of_privacy_and_budget(label, mediawiki):
    result = label("--evidence mediawiki --query phrase --list-length 2")
    assert result.stdout.splitlines()[0] == "artist,album"
    assert "cell values go to the service on this machine" in result.stderr
    assert f"{len(mediawiki.requests)} of 10,000 queries used today" in result.stderr


def test_a_source_that_is_on_is_not_asked_unless_chosen(label, mediawiki, infinigram, chat):
    assert label("--corpus a.txt").exit_code == 0
    assert mediawiki.requests + infinigram.requests + chat.requests == []


@pytest.mark.parametrize(
    ("flags", "message"),
    [("--evidence corpus", "add --corpus FILE"), ("--evidence model --corpus a.txt", "would go unused")],
)
def test_flags_that_disagree_are_refused(label, flags, message):
    result = label(flags)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_missing_document_is_named_once(label):
    assert str(label("--corpus gone.txt").exception) == "gone.txt: No such file or directory."


def test_documents_can_be_piped_in(label):
    result = label("--corpus - a.txt --evidence corpus --list-length 1", input="The record Kind of Blue.")
    assert result.stdout.splitlines()[0] == "trumpeter,record"
