import csv
import io
import json
import sys

import pytest

from labelwright.__main__ import main

AD = "Flat, 3 beds, no garage, only $1,250.50, call today"


def write_lines(path, items):
    path.write_text("".join((item if isinstance(item, str) else json.dumps(item)) + "\n" for item in items))
    return str(path)


@pytest.fixture
def tag(tmp_path, ads, monkeypatch, capfd):
    """Runs the command, and gives its exit status, output and messages."""
    usual = [{"text": ad.text, "label": [[s.start, s.end, s.label] for s in ad.spans]} for ad in ads[:20]]

    def tag(items, *flags, train=usual, name="ads.jsonl"):
        files = write_lines(tmp_path / name, items), "--train", write_lines(tmp_path / "train.jsonl", train)
        monkeypatch.setattr(sys, "argv", ["labelwright", "tag", *files, *flags])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capfd.readouterr()

    tag.usual = usual
    return tag


def test_a_file_that_is_too_large_to_keep_is_read_again(tag, monkeypatch):
    items = [{"text": AD, "id": 1}, {"text": ""}, {"text": "House, 2 beds"}]
    kept = tag(items, "--model", "hmm", "--format", "jsonl")
    monkeypatch.setattr("annotation.command._BYTES_KEPT", 600)
    assert tag(items, "--model", "hmm", "--format", "jsonl") == kept
    assert len(kept[1].splitlines()) == 3


def test_writes_the_typed_table(tag):
    status, out, _ = tag([{"id": 7, "text": AD, "rent": "mine", "seen": [1]}])
    (row,) = csv.DictReader(io.StringIO(out))
    assert status == 0
    assert 0.5 < float(row.pop("confidence")) <= 1
    assert row == {
        **{"id": "7", "type": "Flat", "bedrooms": "3", "bedrooms_raw": "3", "garage": "false"},
        **{"garage_raw": "garage", "rent": "1250.50", "rent_raw": "$1,250.50", "flags": "", "phone": ""},
        **{"extra": "no only call today", "text": AD, "rent_2": "mine", "seen": "[1]"},
    }


@pytest.mark.parametrize("model", ["combined", "hmm", "nested"])
def test_jsonl_has_a_line_for_each_item(tag, model):
    status, out, err = tag(
        [{"text": AD}, "{broken", {"text": " "}, {"text": AD}], "--format", "jsonl", "--model", model
    )
    lines = [json.loads(line) for line in out.splitlines()]
    assert status == 1
    assert ["error" in line for line in lines] == [False, True, True, False]
    assert lines[0]["label"][:3] == [[0, 4, "type"], [6, 7, "bedrooms"], [8, 12, "bedrooms:meta"]]
    assert "line 2" in err
    assert "line 3: The ad is empty" in err


def test_plain_text_to_a_file(tag, tmp_path):
    status, out, _ = tag([AD, AD], "-o", str(tmp_path / "out.csv"), "--model", "hmm", name="ads.txt")
    with (tmp_path / "out.csv").open(newline="") as table:
        assert (status, out, [row["bedrooms"] for row in csv.DictReader(table)]) == (0, "", ["3", "3"])


def test_a_persons_tags_are_kept(tag):
    _, out, err = tag([{"text": AD, "label": [[0, 4, "style"]]}], "--model", "hmm")
    (row,) = csv.DictReader(io.StringIO(out))
    assert (row["style"], row["type"], row["confidence"]) == ("Flat", "", "1.0")
    assert "keep the tags they have: 1" in err


OVERLAPPING = [[0, 4, "style"], [6, 12, "size"], [8, 12, "furniture"]]


@pytest.mark.parametrize("label", [OVERLAPPING, [[0, 4, "style"], [6, 999, "size"]], [[0, 4, "style"], [6]]])
def test_a_persons_faulty_tags_are_kept_and_never_learnt_from(tag, label):
    status, out, err = tag([{"text": AD, "label": label}], "--model", "hmm", "--format", "jsonl")
    line = json.loads(out)
    assert (status, line["label"]) == (1, [span for span in label if len(span) == 3 and span[1] < 999])
    assert "ads.jsonl: line 1" in err
    assert "No ad has tags to learn from" in tag([{"text": AD}], train=[line])[2]


def test_overlapping_tags_each_fill_their_cell(tag):
    (row,) = csv.DictReader(io.StringIO(tag([{"text": AD, "label": OVERLAPPING}], "--model", "hmm")[1]))
    assert [row[name] for name in ("style", "size", "furniture", "type")] == ["Flat", "3 beds", "beds", ""]


def test_the_confidence_is_this_runs_and_a_field_of_that_name_is_kept(tag):
    earlier = {"text": AD, "label": [], "labelwright": "model", "confidence": -1, "span_confidences": []}
    out = tag([earlier, {"text": AD, "confidence": "high"}], "--model", "hmm", "--format", "jsonl")[1]
    again, own = map(json.loads, out.splitlines())
    assert own.pop("confidence_") == "high"
    assert again == own
    assert len(again["span_confidences"]) == len(again["label"]) > 0


def test_a_bad_training_ad_is_named_and_left_out(tag):
    status, out, err = tag(
        [{"text": AD}], "--model", "hmm", train=[*tag.usual, {"text": "Ka", "label": [[0, 9, "x"]]}]
    )
    assert status == 1
    assert "train.jsonl: line 21" in err
    assert len(out.splitlines()) == 2


@pytest.mark.parametrize(
    ("items", "train", "message"),
    [([{"text": AD}], [{"text": AD, "label": []}], "No ad has tags"), ([], None, "ads.jsonl: ")],
)
def test_nothing_to_work_with(tag, items, train, message):
    status, out, err = tag(items, train=train or tag.usual)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert message in err


def test_a_schemas_key_is_checked(tag, tmp_path):
    schema = {"fields": [{"name": "rent", "type": "integer"}], "primaryKey": ["rent"]}
    (tmp_path / "schema.json").write_text(json.dumps(schema))
    ads = [{"text": AD.replace("1,250.50", rent)} for rent in ("1,250", "1,300", "1,250")]
    _status, out, _errors = tag(ads, "--schema", str(tmp_path / "schema.json"), "--model", "hmm")
    rows = [(row["rent"], bool(row["flags"])) for row in csv.DictReader(io.StringIO(out))]
    assert rows == [("1250", False), ("1300", False), ("1250", True)]


def test_a_schema_gives_the_cells_their_rules(tag, tmp_path):
    fields = [
        {"name": "rent", "type": "integer", "unit": "USD", "constraints": {"maximum": 5000}},
        {"name": "type", "constraints": {"enum": ["flat", "house"]}},
        {"name": "floor", "type": "integer"},
    ]
    (tmp_path / "schema.json").write_text(json.dumps({"fields": fields}))
    ads = [{"text": AD.replace("1,250.50", rent)} for rent in ("1,250", "91,250")]
    status, out, errors = tag(ads, "--schema", str(tmp_path / "schema.json"), "--model", "hmm")
    rows = [
        (row["type"], row["rent"], row["floor"], row["flags"]) for row in csv.DictReader(io.StringIO(out))
    ]
    assert (status, rows) == (
        0,
        [("flat", "1250", "", ""), ("flat", "", "", "rent: “$91,250” is out of range (..5000)")],
    )
    assert "rent: 1 cell is flagged, as it is out of range: “$91,250” (line 2)." in errors
    assert "so they are empty: floor." in errors
