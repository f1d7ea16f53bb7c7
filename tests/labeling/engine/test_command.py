import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from labeling.command import command
from labeling.notebook import label_rows
from labelwright.errors import LabelwrightError
from labelwright.files.errors import UnreadableFile

TABLE = 'ana@example.com,1959,"$1,200"\nbo@example.org,1961,$80\ncy@example.org,1964,$95\n'


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LABELWRIGHT_NAMING_MODEL", "none")
    Path("t.csv").write_text(TABLE)
    Path("labels.txt").write_text("Contact email\nYear_Built\nlistPrice\nCity\n")


def label(*words):
    return CliRunner().invoke(command, words, input="price\n", catch_exceptions=False)


def test_csv_is_the_table_under_its_names():
    Path("t.csv").write_text("ana@example.com\nbo@example.org\n")
    result = label("t.csv", "--model", "none")
    assert result.stdout == "email\nana@example.com\nbo@example.org\n"
    assert (result.exit_code, result.stderr) == (0, "")


def test_given_labels_are_the_only_candidates_and_come_back_as_written():
    result = label("t.csv", "t.csv", "--labels", "labels.txt", "--format", "jsonl")
    first, second = map(json.loads, result.stdout.splitlines())
    assert first == second
    assert [column["label"] for column in first["columns"]] == ["Contact email", "Year_Built", "listPrice"]
    assert len(first["columns"][0]["candidates"]) == 4


def test_added_labels_compete_with_found_ones():
    Path("more.txt").write_text("Year_Built\t5\n")
    table = json.loads(label("t.csv", "--add-labels", "more.txt", "--format", "jsonl").stdout)
    assert [column["label"] for column in table["columns"][:2]] == ["email", "Year_Built"]


def test_names_that_the_table_has_are_kept():
    Path("t.csv").write_text(",Born,Paid\n" + TABLE)
    assert label("t.csv", "--first-row", "header").stdout == "email,Born,Paid\n" + TABLE


def test_with_no_model_to_be_had_it_stops_and_names_the_way_round(monkeypatch):
    monkeypatch.delenv("LABELWRIGHT_NAMING_MODEL")
    with pytest.raises(LabelwrightError, match=r"could not be had.*--model none"):
        label("t.csv", "-o", "out.csv")
    assert not Path("out.csv").exists()
    with pytest.raises(LabelwrightError, match=r'could not be had.*model="none"'):
        label_rows([["Danube"], ["Nile"]])


def test_a_name_with_not_enough_evidence_is_not_written_as_a_header():
    Path("t.csv").write_text("ana@example.com,7.31,\nbo@example.org,0.52,\ncy@example.org,44.9,\n")
    guess = json.loads(label("t.csv", "--format", "jsonl").stdout)["columns"][1]
    result = label("t.csv")
    assert guess["weak"]
    assert result.stdout.splitlines()[0] == "email,column_2,column_3"
    assert (
        f"column_2: There is not enough evidence for a name. The best guess is “{guess['label']}”"
        in result.stderr
    )


def test_why_adds_the_evidence():
    table = json.loads(label("t.csv", "--format", "jsonl", "--why").stdout)
    assert table["columns"][0]["candidates"][0]["points"]["kind"] > 0
    assert "evidence" in table["columns"][0]


def test_an_unreadable_table_is_named_and_leaves_no_output_file():
    Path("empty.csv").touch()
    with pytest.raises(UnreadableFile, match=r"empty\.csv"):
        label("empty.csv", "-o", "out.csv")
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("words", [("t.csv", "t.csv"), ("t.csv", "--why"), ("-", "--labels", "-")])
def test_misuse(words):
    assert label(*words).exit_code == 2
