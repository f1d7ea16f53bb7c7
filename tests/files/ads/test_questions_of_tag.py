import csv
import io
import sys
from pathlib import Path

import pytest

from labelwright.__main__ import main
from tests.files.ads.helpers import jsonl

CARS = ["Ford Ka in red", "Fiat Uno in blue", "Opel Corsa in black"]
TAGGED = jsonl(*({"text": car, "label": [[0, 4, "make"]]} for car in CARS))
TWO_TEXTS = jsonl(*({"a": car[::-1], "b": car, "label": [[0, 4, "make"]]} for car in CARS))


@pytest.fixture
def tag(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("clear.jsonl").write_text(TAGGED)
    Path("unclear.jsonl").write_text(TWO_TEXTS)

    def tag(words):
        monkeypatch.setattr(sys, "argv", ["labelwright", "tag", "--model", "hmm", *words.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capfd.readouterr()

    return tag


@pytest.mark.parametrize(
    ("files", "answer"),
    [
        ("unclear.jsonl --train clear.jsonl", "--column b"),
        ("clear.jsonl --train unclear.jsonl", "--train-column b"),
        ("unclear.jsonl --train unclear.jsonl", "--train-column b"),
    ],
)
def test_a_question_stops_the_command_and_its_flag_answers_it(tag, files, answer):
    Path("out.csv").write_text("last month's")
    status, out, messages = tag(f"{files} -o out.csv")
    assert (status, out, Path("out.csv").read_text()) == (2, "", "last month's")
    assert answer in messages
    status, out, _ = tag(f"{files} {answer}")
    assert (status, [row["make"] for row in csv.DictReader(io.StringIO(out))]) == (
        0,
        ["Ford", "Fiat", "Opel"],
    )


def test_a_question_about_a_late_line_comes_before_any_output(tag):
    Path("late.jsonl").write_text(TAGGED * 300 + jsonl({"text": "🚗🚗 1 2 3", "label": [[5, 6, "doors"]]}))
    status, out, messages = tag("late.jsonl --train clear.jsonl --format jsonl")
    assert (status, out) == (2, "")
    assert "--offsets utf-16" in messages
