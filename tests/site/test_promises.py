"""The commands and notebook modules, as the user docs and `--help` show them.

An addition to the product passes, and should then be listed here. A removal or a changed default fails.
"""

import csv
import inspect
import io
import json
import sys
from pathlib import Path
from pkgutil import resolve_name

import click
import pytest

from annotation.notebook import train_tagger
from extraction.notebook import train_mapper
from labeling.engine.evidence.options import SOURCES
from labeling.notebook import label_rows
from labelwright.__main__ import commands, main
from labelwright.files.tables import SEPARATORS

#: Each is a flag, then any choices, then any default after `=`.
SHARED = [
    "--format csv|exact-csv|jsonl", "--output", "-o", "--encoding", "--separator", "--sheet",
    "--first-row data|header|skip", "--start-line",
]  # fmt: skip
FLAGS = {
    "label": [
        *SHARED, "--labels", "--add-labels", "--about", "--style words|snake|pascal|camel=words",
        "--language auto|en|pt=auto", "--why", "--evidence", "--corpus",
        "--assignment matched|greedy=matched", "--model smollm2-360m|smollm2-135m|none",
        "--query near|phrase|words=near", "--values =10", "--snippets =10", "--list-length =10",
    ],
    "tag": [
        *SHARED, "--train", "--model combined|hmm|nested=combined", "--offsets code-points|utf-16",
        "--column", "--input-format lines|paragraphs|table|json|conll|zip",
    ],
    "map": [
        *SHARED, "--target", "--train", "--model site|maxent|skip-chain|mixed=site", "--features",
        "--selector", "--no-embeddings",
    ],
    "match": [*SHARED, "--source", "--key", "--ignore"],
    "apply": [*SHARED, "--source", "--mode add|update|replace", "--key", "--suggested"],
    "preview": [*SHARED, "--rows"],
    "serve": ["--port =8000", "--host =127.0.0.1", "--no-worker"],
    "worker": [],
    "backup": [],
    "restore": ["--replace"],
    "reset-password": [],
}  # fmt: skip
#: The least that each command must be given, and for two of them a second file.
CALLS = [
    "label a", "label a b", "tag a --train b", "map a --target b", "map a b --target c", "preview a", "serve",
    "match a", "worker", "backup a", "restore a", "reset-password a",
]  # fmt: skip
#: The names of the leading parameters, and the keywords with their defaults.
SIGNATURES = {
    "labeling.notebook:label_rows": (
        ["rows"], {"labels": None, "add_labels": (), "about": "", "style": "words",
                   "language": "auto", "model": None, "why": False},
    ),
    "annotation.notebook:train_tagger": (["tagged"], {"untagged": (), "model": "combined"}),
    "annotation.notebook:load_tagger": (["path"], {}),
    "annotation.notebook:Tagger.tag": (["self", "texts"], {}),
    "annotation.notebook:Tagger.save": (["self", "path"], {}),
    "extraction.notebook:train_mapper": (
        ["rows"], {"columns": None, "labelled": (), "model": "site", "embeddings": True},
    ),
    "extraction.notebook:load_mapper": (["path"], {"embeddings": True}),
    "extraction.notebook:Mapper.label": (["self", "records"], {"source": "records"}),
    "extraction.notebook:Mapper.rows": (["self", "records"], {"source": "records"}),
    "extraction.notebook:Mapper.save": (["self", "path"], {}),
}  # fmt: skip

TAGGED = {"text": "2 beds in Leeds", "label": [[0, 1, "beds"], [2, 6, "beds:meta"], [10, 15, "town"]]}
RECORD = {"source": "shop", "elements": [{"text": "Emma", "key": "title", "path": "li/a"}]}
#: Each command with an input that is good, and to which a bad line can be added.
RUNS = {
    "preview": ("preview in.jsonl", ["ana@example.org"]),
    "label": ("label in.jsonl --model none", ["ana@example.org", None, "bo@example.org"]),
    "tag": ("tag in.jsonl --train tagged.jsonl --model hmm", {"id": 7, "text": "3 beds", "seller": "Ana"}),
    "map": ("map in.jsonl --target target.csv --no-embeddings", RECORD),
}


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Gives the exit status and the output."""
    monkeypatch.chdir(tmp_path)
    Path("tagged.jsonl").write_text(json.dumps(TAGGED))
    Path("target.csv").write_text("title,price\n")

    def run(name, flags="", more=""):
        words, item = RUNS[name]
        Path("in.jsonl").write_text(f"{json.dumps(item)}\n" * 3 + more)
        monkeypatch.setattr(sys, "argv", ["labelwright", *words.split(), *flags.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capfd.readouterr().out

    return run


def command_named(name):
    return commands.get_command(click.Context(commands), name)


def first_line(run, name):
    return json.loads(run(name, "--format jsonl")[1].splitlines()[0])


@pytest.mark.parametrize("name", FLAGS)
def test_the_flags_their_choices_and_their_defaults(name):
    options = {flag: option for option in command_named(name).params for flag in option.opts}
    for promise in FLAGS[name]:
        flag, _, rest = promise.partition(" ")
        choices, _, default = rest.partition("=")
        assert not choices or set(choices.split("|")) <= set(options[flag].type.choices), promise
        assert not default or str(options[flag].default) == default, promise


def test_the_names_of_separators_and_of_evidence():
    assert {"comma", "semicolon", "tab", "pipe", "spaces", "space", "none"} <= set(SEPARATORS)
    assert {"model", "corpus", "mediawiki", "infinigram", "chat"} <= set(SOURCES)


@pytest.mark.parametrize("call", CALLS)
def test_nothing_more_must_be_given(call):
    name, *words = call.split()
    assert command_named(name).make_context(name, words).args == []


@pytest.mark.parametrize("name", RUNS)
def test_the_exit_statuses(run, name):
    """Those after Ctrl-C and a closed pipe are in test_command_line.py."""
    assert run(name)[0] == 0
    assert run(name, more="{broken\n")[0] == 1
    assert run(name, "--encoding no-such")[0] == 2
    assert run(name, "--no-such-flag")[0] == 2


@pytest.mark.parametrize("name", ["preview", "tag", "map"])
def test_a_bad_item_is_a_line_with_an_error(run, name):
    lines = run(name, "--format jsonl", more="{broken\n")[1].splitlines()
    assert ["error" in json.loads(line) for line in lines] == [False, False, False, True]


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("label", {"column_2"}),
        ("tag", {"id", "beds", "beds_raw", "town", "extra", "confidence", "text", "seller"}),
        ("map", {"title", "price"}),
    ],
)
def test_the_columns_of_the_csv_which_is_the_default(run, name, columns):
    assert columns <= set(next(csv.reader(io.StringIO(run(name)[1]))))


def test_a_line_of_preview(run):
    assert first_line(run, "preview") == ["ana@example.org"]


def test_the_keys_of_a_named_table(run):
    for table in first_line(run, "label"), label_rows([["ana@example.org"]], model="none"):
        column = table["columns"][0]
        assert {"label", "confidence", "candidates"} <= column.keys()
        assert {"label", "score", "laa"} <= column["candidates"][0].keys()


def test_the_keys_of_a_tagged_ad(run):
    line, (result,) = first_line(run, "tag"), train_tagger([TAGGED], model="hmm").tag(["3 beds"])
    for ad in line, result:
        assert {"text", "confidence", "span_confidences"} <= ad.keys()
        assert (ad["label"], ad["labelwright"]) == ([[0, 1, "beds"], [2, 6, "beds:meta"]], "model")
    assert {"id", "seller"} <= line.keys()
    assert {"row", "raw", "extra"} <= result.keys()


def test_the_keys_of_a_mapped_record(run):
    mapper = train_mapper(columns=["title", "price"], embeddings=False)
    for record in first_line(run, "map"), *mapper.label([RECORD]):
        assert record["source"] == "shop"
        assert {"text", "label", "confidence", "key", "path"} <= record["elements"][0].keys()
    assert {"title", "price"} <= mapper.rows([RECORD])[0].keys()


@pytest.mark.parametrize("name", SIGNATURES)
def test_the_notebook_functions(name):
    (leading, keywords), signature = SIGNATURES[name], inspect.signature(resolve_name(name))
    # It raises if a call that gives only the leading ones is not enough.
    assert signature.bind(*leading).arguments == dict(zip(leading, leading, strict=True))
    assert {keyword: signature.parameters[keyword].default for keyword in keywords} == keywords
