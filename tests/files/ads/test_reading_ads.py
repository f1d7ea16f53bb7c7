import gzip
import io
import json
import zipfile

import pytest
import xlsxwriter

from labelwright.files.ads.types import Ad, Span
from labelwright.files.errors import Problem, UnreadableFile
from tests.files.ads.helpers import jsonl, read, tagged_words, texts


def task(text, *values, **annotation):
    return {"data": {"text": text}, "annotations": [{"result": [{"value": v} for v in values], **annotation}]}


@pytest.mark.parametrize("span", [[2, 6, "make"], [3, 7, "make"]])
def test_doccano_offsets_after_an_emoji_give_the_same_word(span):
    (ad,), source = read(jsonl({"text": "🚗 Ford Ka 2009", "label": [span]}))
    assert ad.spans == (Span(2, 6, "make"),)
    assert not source.doubts


def test_an_ad_that_fits_both_offsets_follows_the_rest_of_the_file():
    content = jsonl(
        {"text": "🚗 Ford", "label": [[3, 7, "make"]]}, {"text": "🚗🚗 1 2 3", "label": [[5, 6, "n"]]}
    )
    assert tagged_words(read(content)[0][1]) == [("1", "n")]
    assert tagged_words(read(content, offsets="code-points")[0][1]) == [("2", "n")]


def test_a_span_after_windows_line_ends():
    (ad,), _ = read(jsonl({"text": "Flat\r\nrent 650\r\nLeeds", "label": [[16, 21, "town"]]}))
    assert tagged_words(ad) == [("Leeds", "town")]


def test_a_span_text_with_other_spacing_is_accepted():
    (ad,), source = read(
        json.dumps([task("Ford  Ka", {"start": 0, "end": 8, "text": "Ford Ka", "labels": ["car"]})])
    )
    assert ad.tagged
    assert tagged_words(ad) == [("Ford  Ka", "car")]
    assert not source.problems


def test_a_wrong_span_text_is_reported_and_the_offsets_win():
    (ad,), source = read(
        json.dumps([task("Ford Ka", {"start": 0, "end": 4, "text": "Opel", "labels": ["make"]})])
    )
    assert tagged_words(ad) == [("Ford", "make")]
    assert "Opel" in str(*source.problems)


def test_duplicate_spans_merge_and_an_overlap_keeps_the_ad_out_of_training():
    spans = [[0, 10, "model"], [0, 4, "make"], [11, 15, "year"], [11, 15, "year"]]
    (_, ad), source = read(jsonl({"text": "Opel"}, {"text": "Ford Focus 2012", "label": spans}))
    assert [span[:2] for span in ad.spans] == [(0, 4), (0, 10), (11, 15)]
    assert not ad.tagged
    assert any(p.line == 2 and "overlap at “Ford”" in p.message for p in source.problems)


@pytest.mark.parametrize(
    ("span", "cause"),
    [
        ([0, 40, "make"], "outside the text, which has 4 characters"),
        ([-1, 2, "make"], "outside the text"),
        ([3, 3, "make"], "does not end after its start"),
        ([0, 4], "is not a span"),
        ([0, 4, ":meta"], "is not a span"),
        ([0.5, 4, "make"], "is not a span"),
    ],
)
def test_a_bad_span_is_explained(span, cause):
    (ad,), source = read(jsonl({"text": "Ford", "label": [span]}))
    assert (ad.tagged, ad.spans) == (False, ())
    assert cause in ad.fault
    assert cause in str(*source.problems)


def test_unstorable_characters_are_replaced_with_a_warning():
    items, source = read('{"text":"Sofa\\u0000 80"}\n{"text":"Sofa \\ud83d"}\n')
    assert texts(items) == ["Sofa\ufffd 80", "Sofa \ufffd"]
    assert [(p.line, p.rejected) for p in source.problems] == [(1, False), (2, False)]


def test_a_broken_line_costs_only_itself():
    items, source = read('{"text":"one"}\n\n{"text":"two\u2028lines"}\n{"text": oops\n{"text":"three"}\n')
    assert texts(items) == ["one", "two\u2028lines", "three"]
    assert [p.line for p in source.problems] == [4]
    assert isinstance(items[2], Problem)


@pytest.mark.parametrize(
    ("item", "cause"), [({"text": " "}, "empty"), ({"text": 5}, "no text"), (7, "expected")]
)
def test_an_item_without_text_is_rejected(item, cause):
    (_, problem, _), _ = read(jsonl({"text": "a"}, item, {"text": "b"}))
    assert (problem.line, problem.rejected) == (2, True)
    assert cause in problem.message


def test_an_ad_over_the_limit_is_rejected(monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_MAX_CELL_CHARACTERS", "5")
    (ad, problem), _ = read("Sofa\nA long sofa\n")
    assert ad.text == "Sofa"
    assert "LABELWRIGHT_MAX_CELL_CHARACTERS" in problem.message


@pytest.mark.parametrize(
    "spans",
    [
        {"labels": [[0, 4, "make"]]},
        {"label": [[0.0, "4", "make"]]},
        {"entities": [{"id": 1, "start_offset": 0, "end_offset": 4, "label": "make"}]},
        {"label": [{"start": 0, "end": 4, "labels": ["make"]}]},
        {
            "spans": [{"start": 0, "end": 4, "token_end": 0, "label": "make"}],
            "answer": "accept",
            "tokens": [],
        },
    ],
)
def test_each_tools_way_of_giving_spans(spans):
    (ad,), _ = read(jsonl({"id": 7, "text": "Ford Ka", "town": "Leeds", **spans}))
    assert ad == Ad("Ford Ka", (Span(0, 4, "make"),), tagged=True, id=7, fields={"town": "Leeds"})


def test_what_no_person_finished_is_not_tagged():
    value = {"start": 0, "end": 4, "labels": ["make"]}
    items, _ = read(
        jsonl(
            {"text": "Ford", "label": []},
            {"text": "Ford", "label": "cars"},
            {"text": "Ford", "spans": [value], "answer": "reject"},
            task("Ford", value, was_cancelled=True),
            {"data": {"text": "Ford"}, "predictions": [{"result": [{"value": value}]}]},
        )
    )
    assert [(ad.tagged, len(ad.spans)) for ad in items] == [(False, 0)] * 4 + [(False, 1)]
    assert items[1].fields == {"label": "cars"}
    assert items[4].predicted


def test_the_text_key_is_guessed_or_chosen():
    content = json.dumps({"count": 1, "ads": [{"title": "Sofa", "details": "Blue sofa, as new"}]})
    items, source = read(content)
    assert (texts(items), "column" in source.doubts) == (["Blue sofa, as new"], False)
    assert texts(read(content, column="title")[0]) == ["Sofa"]
    with pytest.raises(UnreadableFile, match="title, details"):
        read(content, column="body")


@pytest.mark.parametrize(
    "content",
    [
        "Ford\tB-make\nKa\tB-model\nSport\tI-model\n,\tO\n#\tO\n\n",
        "-DOCSTART- -X- O O\r\n\r\nFord NNP I-make\r\nKa NNP I-model\r\nSport NNP I-model\r\n, , O\r\n# # O",
        "# a comment\nFord S-make\nKa B-model\nSport E-model\n, O\n# O\n",
    ],
)
def test_conll_in_each_scheme(content):
    (ad,), _ = read(content)
    assert ad.text == "Ford Ka Sport , #"
    assert tagged_words(ad) == [("Ford", "make"), ("Ka Sport", "model")]


def test_a_conll_line_without_a_tag_rejects_its_ad():
    (problem, ad), _ = read("Ford B-make\nKa\n\nOpel B-make\n", "cars.conll")
    assert (problem.line, ad.text) == (2, "Opel")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("[SOLD] Sofa, 80\r\nBed, 50\r\n", ["[SOLD] Sofa, 80", "Bed, 50"]),
        ("Sofa\n80\n\n\nBed\n50\n \nLamp\n", ["Sofa\n80", "Bed\n50", "Lamp"]),
        ("Sofa\n" * 9 + "\n" + "Bed\n" * 9, ["Sofa"] * 9 + ["Bed"] * 9),
        (gzip.compress("Citroën à vendre, €950\n".encode("cp1252")), ["Citroën à vendre, €950"]),
    ],
)
def test_plain_text(content, expected):
    assert texts(read(content, "ads.txt")[0]) == expected


def test_a_doubtful_division_can_be_overruled():
    assert "format" in read("a\nb\n\nc\nd\n")[1].doubts
    assert texts(read("a\nb\n\nc\nd\n", format="lines")[0]) == ["a", "b", "c", "d"]


def test_a_column_of_a_table_keeps_the_others_as_fields():
    content = 'ID;text;price\n007;"Blue sofa\nas new";80\n008;Oak bed, double;50\n'
    (ad, _), _ = read(content, "ads.csv", first_row="header")
    assert ad == Ad("Blue sofa\nas new", id="007", fields={"price": "80"})
    assert read(content, column="text")[0][0] == ad


def test_a_header_is_no_ad():
    items, source = read("id,text,price\n1,Blue sofa as new,80\n2,Oak bed with slats,50\n", "ads.csv")
    assert texts(items) == ["Blue sofa as new", "Oak bed with slats"]
    assert not source.doubts


def test_plain_lines_named_csv_are_not_cut_at_their_commas():
    lines = ["Sofa, blue, as new, 80", "Bed, 50", "Lamp, brass, 5"]
    assert texts(read("\n".join(lines), "ads.csv")[0]) == lines


def test_a_workbook():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        book.add_worksheet().write_row(0, 0, [1959, "Old radio in working order"])
    (ad,), _ = read(content.getvalue(), "ads.xlsx")
    assert (ad.text, ad.fields) == ("Old radio in working order", {"column 1": "1959"})


def test_a_zip_of_texts():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("10.txt", "Bed\n50\n")
        archive.writestr("2.txt", "Sofá".encode("utf-16"))
        archive.writestr("photo.png", b"\x89PNG....")
    (sofa, bed, photo), _ = read(content.getvalue())
    assert [(ad.id, ad.text) for ad in (sofa, bed)] == [("2.txt", "Sofá"), ("10.txt", "Bed\n50")]
    assert photo.message.startswith("photo.png: The file looks like an image")


def test_an_attribute_is_one_whatever_its_letter_case():
    items, _ = read(jsonl(*({"text": "650", "label": [[0, 3, name]]} for name in ["Rent", "rent:META"])))
    assert [ad.spans[0].label for ad in items] == ["Rent", "Rent:meta"]


def test_an_id_that_a_data_frame_made_a_float_is_still_the_id():
    (ad,), _ = read('{"id": 7.0, "text": "Sofa"}')
    assert (repr(ad.id), ad.fields) == ("7", {})


def test_a_span_whose_text_is_not_at_its_offsets_is_not_learnt_from():
    (ad,), _ = read(jsonl(task("Ford Ka", {"start": 5, "end": 7, "text": "Ford", "labels": ["make"]})))
    assert (ad.tagged, ad.fault) == (False, "By its offsets, the span “Ford” is “Ka”.")


@pytest.mark.parametrize(
    ("first", "ground_truth", "label", "tagged"),
    [("make", False, "make", True), ("town", False, "make", False), ("town", True, "town", True)],
)
def test_annotations_that_disagree_are_not_learnt_from(first, ground_truth, label, tagged):
    item = task("Ford Ka", {"start": 0, "end": 4, "labels": [first]}, ground_truth=ground_truth)
    item["annotations"] += task("Ford Ka", {"start": 0, "end": 4, "labels": ["make"]})["annotations"]
    (ad,), _ = read(jsonl(item))
    assert (tagged_words(ad), ad.tagged, bool(ad.fault)) == ([("Ford", label)], tagged, not tagged)
