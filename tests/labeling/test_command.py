import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from labeling.command import command
from labelwright.files.errors import UnreadableFile

TABLE = 'ana@example.com,1959,"$1,200"\nbo@example.org,1961,$80\ncy@example.org,1964,$95\n'


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(TABLE)
    Path("labels.txt").write_text("Contact email\nYear_Built\nlistPrice\nCity\n")


def label(*words):
    return CliRunner().invoke(command, words, input="price\n", catch_exceptions=False)


def test_csv_is_the_table_under_its_names():
    result = label("t.csv", "--model", "none")
    assert result.stdout == "email,year,price\n" + TABLE
    assert (result.exit_code, result.stderr) == (0, "")


def test_given_labels_are_the_only_candidates_and_come_back_as_written():
    result = label("t.csv", "t.csv", "--labels", "labels.txt", "--format", "jsonl")
    first, second = map(json.loads, result.stdout.splitlines())
    assert first == second
    assert [column["label"] for column in first["columns"]] == ["Contact email", "Year_Built", "listPrice"]
    assert len(first["columns"][0]["candidates"]) == 4
    assert result.stderr.count("WordNet") == 1


def test_added_labels_compete_with_found_ones():
    Path("more.txt").write_text("Year_Built\t5\n")
    assert label("t.csv", "--add-labels", "more.txt").stdout.startswith("email,Year_Built,price\n")


def test_names_that_the_table_has_are_kept():
    Path("t.csv").write_text("Who,,Paid\n" + TABLE)
    assert label("t.csv", "--first-row", "header").stdout == "Who,year,Paid\n" + TABLE


def test_why_adds_the_evidence():
    table = json.loads(label("t.csv", "--format", "jsonl", "--why").stdout)
    assert table["columns"][0]["evidence"][0]["values"] == ["email"]


def test_an_unreadable_table_is_named_and_leaves_no_output_file():
    Path("empty.csv").touch()
    with pytest.raises(UnreadableFile, match=r"empty\.csv"):
        label("empty.csv", "-o", "out.csv")
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("words", [("t.csv", "t.csv"), ("t.csv", "--why"), ("-", "--labels", "-")])
def test_misuse(words):
    assert label(*words).exit_code == 2
