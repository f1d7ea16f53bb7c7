"""No command overwrites what it reads, or lets a user's text act in a spreadsheet or on a terminal."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from labelwright.__main__ import main
from tests.site.terminal import on_a_terminal
from tests.support.processes import COMMAND

CODES = "\x1b]0;x\x07\x9b2J\u202e\x08"
RAW = re.compile("[\x07\x08\x9b\u202e]|\x1b]")
SHOWN = r"\u001b]0;x\u0007\u009b2J\u202e\u0008"
TAGGED = '{"text": "2 beds", "label": [[0, 1, "bedrooms"]]}\n'
#: Each command, reading t.csv.
RUNS = {
    "preview": "preview t.csv",
    "label": "label t.csv --model none",
    "tag": "tag t.csv --train tagged.jsonl --model hmm --column 1",
    "map": "map t.csv --target target.csv --first-row header --no-embeddings",
}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text("name,note\nSofa,soft\nLamp,bright\n")
    Path("target.csv").write_text("name,note\n")
    Path("tagged.jsonl").write_text(TAGGED)


@pytest.fixture
def run(monkeypatch, capfd):
    def run(words):
        monkeypatch.setattr(sys, "argv", ["labelwright", *words.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capfd.readouterr()

    return run


def in_a_shell(words):
    return subprocess.run(
        ["sh", "-c", f'"$@" {words}', "sh", *COMMAND], capture_output=True, text=True, check=False
    )


@pytest.mark.parametrize("words", RUNS.values(), ids=RUNS)
def test_csv_defuses_formulas_unless_it_is_exact(run, words):
    Path("t.csv").write_text('name,note\n=1+1,"x;=2+2"\nLamp,-5\n')
    safe, exact = (
        run(f"{words} --separator comma")[1],
        run(f"{words} --separator comma --format exact-csv")[1],
    )
    assert "'=1+1" in safe
    assert '"x;=2+2"' in safe
    assert safe.rstrip(",\r\n").endswith(",-5")
    assert exact == safe.replace("'=", "=")


@pytest.mark.parametrize(
    "words",
    [
        *(words.replace(" t.csv", " mine") for words in RUNS.values()),
        "label t.csv mine --format jsonl",
        "label t.csv --labels mine",
        "label t.csv --add-labels mine",
        "label t.csv --corpus t.csv mine",
        "tag t.csv --train mine",
        "tag t.csv --train target.csv --schema mine",
        "rules mine",
        "map t.csv mine --target target.csv",
        "map t.csv --target mine",
        "map t.csv --target target.csv --train mine",
        "map t.csv --target target.csv --features mine",
    ],
)
def test_no_input_may_be_the_output(run, words):
    Path("mine").write_text(TAGGED)
    status, _, errors = run(f"{words} -o mine")
    assert (status, Path("mine").read_text()) == (2, TAGGED)
    assert "The input mine is the same file as --output mine" in errors


def test_a_vocabulary_may_not_be_the_output(run, monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_VOCABULARY", "target.csv")
    assert "is the same file" in run(RUNS["label"] + " -o target.csv")[2]


@pytest.mark.parametrize(
    "words",
    [
        "t.csv -o link",
        "link -o t.csv",
        "t.csv -o hard",
        "t.csv -o folder/../t.csv",
        "t.csv -o missing/../t.csv",
        "t.csv -o here/t.csv",
        "- -o t.csv < t.csv",
        "/dev/stdin -o hard < t.csv",
        "t.csv >> t.csv",
        "- < t.csv >> link",
        "t.csv -o /dev/stdout >> t.csv",
    ],
)
def test_an_input_is_known_under_any_name(words):
    before = Path("t.csv").read_text()
    Path("link").symlink_to("t.csv")
    Path("hard").hardlink_to("t.csv")
    Path("here").symlink_to(".")
    Path("folder").mkdir()
    done = in_a_shell(f"preview --rows 1 {words}")
    assert (done.returncode, Path("t.csv").read_text(), Path("hard").read_text()) == (2, before, before)
    assert "is the same file as" in done.stderr


@pytest.mark.parametrize("redirection", [">>", "2>>"])
def test_two_outputs_may_not_be_one_file(redirection):
    Path("log").write_text("earlier\n")
    assert in_a_shell(f"preview t.csv -o log {redirection} log").returncode == 2
    assert Path("log").read_text().startswith("earlier\n")


@pytest.mark.parametrize("words", [">> log 2>&1", "-o /dev/stdout >> log"])
def test_a_log_gains_the_result_and_keeps_what_it_had(words):
    Path("log").write_text("earlier\n")
    assert in_a_shell(f"preview t.csv {words}").returncode == 0
    assert Path("log").read_text().startswith("earlier\nname,note\n")


def test_a_backup_never_replaces_the_database_that_it_reads(tmp_path, monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DATABASE_URL", "")
    in_a_shell("reset-password nobody")  # It makes the database.
    (database,) = {*Path("home").glob("*.sqlite3")} - {*Path("home").glob("broker*")}
    Path("link").symlink_to(database)
    Path("hard").hardlink_to(database)
    for name in ("link", "hard"):
        done = in_a_shell(f"backup {name}")
        assert (done.returncode, "left alone" in done.stderr) == (2, True)
    assert database.read_bytes().startswith(b"SQLite format 3")


@pytest.mark.parametrize("words", [*RUNS.values(), "preview t.csv --format jsonl"])
def test_a_result_is_escaped_on_a_terminal_and_exact_in_a_file(run, words):
    Path("t.csv").write_text(f"name,note\nSofa{CODES},soft\n" + "Lamp,bright\n" * 20)
    shown = on_a_terminal(*words.split())
    assert not RAW.search(shown)
    # A direction mark is no part of a mapped value.
    codes, escaped = (
        (CODES, SHOWN) if "map" not in words else (CODES.replace("\u202e", ""), SHOWN.replace(r"\u202e", ""))
    )
    assert escaped in shown.replace(r"\b", r"\u0008")
    run(f"{words} -o out")
    written = Path("out").read_text()
    assert codes in (json.loads(written.split("\n")[1])[0] if "--format" in words else written)


@pytest.mark.parametrize(
    "words",
    [
        ["preview", f"gone{CODES}"],
        ["preview", f"t{CODES}.csv"],
        ["preview", "t.csv", f"extra{CODES}"],
        ["preview", "t.csv", "-o", f"gone{CODES}/out"],
        ["label", "t.csv", "--model", "none", "--labels", "labels.txt"],
        ["label", "t.csv", "--corpus", f"t{CODES}.csv", "--evidence", "corpus", "--labels", "labels.txt"],
        ["tag", "tagged.jsonl", "--train", "faulty.jsonl", "--model", "hmm"],
    ],
    ids=range(7),
)
def test_messages_escape_file_names_and_labels(words):
    Path(f"t{CODES}.csv").write_text("name,price\nSofa,80\nLamp,15\n")
    Path("labels.txt").write_text("".join(f"product{CODES} {n}\n" for n in "xyz") + " " * 400)
    Path("faulty.jsonl").write_text(TAGGED + json.dumps({"text": "a", "label": [[0, 9, CODES]]}))
    shown = on_a_terminal(*words)
    assert not RAW.search(shown)
    assert SHOWN in shown


def test_a_cell_in_a_warning_is_escaped_and_stays_on_its_line(run):
    Path("t.sql").write_text("CREATE TABLE t (name text, price numeric)")
    Path("t.csv").write_text("name,price\n" + "Cot,5\n" * 20 + f"Desk,ask{CODES}\n")
    Path("t.csv").rename("t\n.csv")
    errors = in_a_shell("map t?.csv --target t.sql --no-embeddings").stderr
    assert not RAW.search(errors)
    assert r"“ask\u001b" in errors
    assert errors.endswith("(t\\u000a.csv:22).\n")
