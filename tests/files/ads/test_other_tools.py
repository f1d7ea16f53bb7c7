"""Tagged ads as other tools export them."""

import csv
import io
import json

import pytest

from labelwright.files.ads.types import Ad, Span
from labelwright.files.errors import Problem
from tests.files.ads.helpers import choices, jsonl, read, tagged_words, texts, zipped

TEXT = "Flat in Old Town 650"
TRIPLES = [[8, 16, "area"], [17, 20, "rent"]]
WORDS = [("Old Town", "area"), ("650", "rent")]
OBJECTS = [{"start": start, "end": end, "label": label} for start, end, label in TRIPLES]
REGIONS = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [label]} for a, b, label in TRIPLES]
TOKENS, TAGS = TEXT.split(), ["O", "O", "B-area", "I-area", "B-rent"]
BILOU = [{"orth": o, "ner": n} for o, n in zip(TOKENS, ["O", "O", "B-area", "L-area", "U-rent"], strict=True)]
BRAT = "T1\tarea 8 16\tOld Town\nT2\trent 17 20\t650\nR1\tIn Arg1:T2 Arg2:T1\n#1\tAnnotatorNotes T1\tnice\n"


def as_csv(*rows):
    out = io.StringIO()
    writer = csv.DictWriter(out, sorted({key for row in rows for key in row}), quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def row(number, **more):
    return {"id": number, "text": TEXT, "annotator": 1, "annotation_id": number, "lead_time": 2.5, **more}


FILES = {
    "pairs.json": json.dumps([[TEXT, {"entities": TRIPLES}]], indent=1),
    "annotator.json": json.dumps(
        {"classes": ["area", "rent"], "annotations": [[TEXT, {"entities": TRIPLES}]]}
    ),
    "doc.json": json.dumps({"text": TEXT, "ents": OBJECTS, "tokens": [{"id": 0, "start": 0, "end": 4}]}),
    "spacy2.json": json.dumps([{"id": 0, "paragraphs": [{"raw": TEXT, "sentences": [{"tokens": BILOU}]}]}]),
    "tokens.jsonl": jsonl({"tokens": TOKENS, "ner_tags": TAGS}),
    "words.json": json.dumps([{"text": TEXT, "words": TOKENS, "labels": TAGS}]),
    "bare names.jsonl": jsonl({"tokens": TOKENS, "tags": ["O", "O", "area", "area", "rent"]}),
    "min.json": json.dumps([row(1, label=REGIONS)]),
    "min, another control.json": json.dumps([row(1, parts=REGIONS)]),
    "label studio.csv": as_csv(row(1, parts=json.dumps(REGIONS))),
    "data frame.csv": as_csv({"text": TEXT, "label": str(TRIPLES)}),
    "numbered.conll": "".join(f"{n} {w} X {t}\n" for n, (w, t) in enumerate(zip(TOKENS, TAGS, strict=True))),
    "headed.tsv": "token\ttag\n" + "".join(f"{w}\t{t}\n" for w, t in zip(TOKENS, TAGS, strict=True)),
    "doccano.zip": zipped({"all.jsonl": jsonl({"text": TEXT, "label": TRIPLES}), "README.txt": "Our ads"}),
    "brat.zip": zipped({"ads/1.txt": TEXT + "\n", "ads/1.ann": BRAT, "ads/annotation.conf": "[entities]"}),
}


@pytest.mark.parametrize("name", FILES)
def test_each_gives_the_same_tagged_ad(name):
    (ad,), source = read(FILES[name], name)
    assert (ad.text, tagged_words(ad), ad.tagged, ad.fields) == (TEXT, WORDS, True, {})
    assert not source.doubts


def test_spacys_pair_without_entities_has_nothing_to_tag():
    items, _ = read(jsonl([TEXT, {"entities": TRIPLES}], ["Wanted", {"entities": []}]))
    assert [(len(ad.spans), ad.tagged) for ad in items] == [(2, True), (0, True)]


@pytest.mark.parametrize("name", ["a.json", "a.csv"])
def test_label_studios_rows_for_one_task_are_one_ad(name):
    cell = json.dumps if name == "a.csv" else list
    whole, part = cell(REGIONS), cell(REGIONS[:1])
    rows = [row(1, ner=whole), row(1, ner=whole), row(2, ner=whole), row(2, ner=part), row(3)]
    rows.append(row(4, annotation_id=None))
    items, _ = read(as_csv(*rows) if name == "a.csv" else json.dumps(rows), name)
    found = [(len(ad.spans), ad.tagged, "disagree" in ad.fault) for ad in items]
    assert found == [(2, True, False), (1, False, True), (0, True, False), (0, False, False)]


def test_doccanos_files_for_each_member_give_each_ad_once():
    def member(*labels):
        return jsonl(*({"id": n, "text": TEXT, "label": own, "Comments": []} for n, own in enumerate(labels)))

    files = {"ana.jsonl": member(TRIPLES, [], TRIPLES, []), "bo.jsonl": member([], TRIPLES, TRIPLES[:1], [])}
    items, source = read(zipped(files))
    assert [(ad.id, len(ad.spans), ad.tagged) for ad in items] == [
        (0, 2, True),
        (1, 2, True),
        (2, 1, False),
        (3, 0, False),
    ]
    assert ["disagree" in problem.message for problem in source.problems] == [True]


def test_files_of_other_ads_in_an_archive_are_all_read_and_a_bad_line_names_its_file():
    files = {
        "a.jsonl": jsonl({"text": "Sofa"}) + "{oops\n",
        "b.jsonl": jsonl({"text": "Sofa"}, {"text": "Bed"}),
    }
    items, source = read(zipped(files))
    assert texts(items) == ["Sofa", "Sofa", "Bed"]
    assert [(p.line, p.message[:8], p.rejected) for p in source.problems] == [(2, "a.jsonl:", True)]


def test_a_table_beside_the_texts_of_an_archive_is_a_question():
    content = zipped({"1.txt": "Blue sofa", "2.txt": "Oak bed", "all.csv": "id,text\n1,Lamp\n2,Desk\n"})
    assert choices(read(content)[1]) == {"sheet": ["*.txt", "*.csv"]}
    items, source = read(content, sheet="*.csv")
    assert (texts(items), source.doubts) == (["Lamp", "Desk"], {})


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("Flat\r\nrent 650", "T1\trent 11 14\t650", ["650"]),
        ("Flat\r\nrent 650", "T1\trent 10 13\t650", ["650"]),
        ("🏠 rent 650", "T1\trent 8 11\t650", ["650"]),
        ("Old\nTown", "T1\tarea 0 3;4 8\tOld Town", ["Old", "Town"]),
    ],
)
def test_brats_offsets_are_read_as_the_spans_text_shows(text, line, words):
    (ad,), _ = read(zipped({"a.txt": text, "a.ann": line}))
    assert ([word for word, _label in tagged_words(ad)], ad.tagged) == (words, True)


def test_brats_empty_wrong_and_lone_files():
    files = {"1.txt": TEXT, "1.ann": "", "2.txt": TEXT, "2.ann": "T1\trent 0 4\t650", "3.ann": BRAT}
    (untouched, wrong, lone), _ = read(zipped(files))
    assert untouched == Ad(TEXT, id="1.txt")
    assert (wrong.tagged, wrong.fault) == (False, "By its offsets, the span “650” is “Flat”.")
    assert isinstance(lone, Problem)


def test_tags_that_are_numbers_are_not_made_attributes():
    (ad,), source = read(jsonl({"tokens": TOKENS, "ner_tags": [0, 0, 1, 2, 3]}))
    assert (ad.text, ad.spans, ad.tagged) == (TEXT, (), False)
    assert "tags are numbers" in str(*source.problems)


def test_a_missing_tag_is_a_fault():
    (ad,), _ = read(jsonl({"tokens": TOKENS, "ner_tags": TAGS[1:]}))
    assert (ad.tagged, ad.fault) == (False, "The tokens number 5, and the tags 4.")


def test_tokens_of_a_script_without_spaces_are_joined_without():
    (ad,), _ = read(
        jsonl({"tokens": list("丰台68元"), "ner_tags": ["B-area", "I-area", "B-rent", "I-rent", "O"]})
    )
    assert (ad.text, tagged_words(ad)) == ("丰台68元", [("丰台", "area"), ("68", "rent")])


def test_a_number_that_opens_each_conll_ad_is_a_token():
    assert texts(read("1 CD B-qty\ncup NN B-unit\n\n1 CD B-qty\negg NN B-name\n")[0]) == ["1 cup", "1 egg"]


def test_prodigys_yes_and_no_answers_are_gathered_for_each_ad():
    def answer(text, span, answer):
        return {"text": text, "spans": [span], "answer": answer, "_view_id": "ner"}

    wrong, other = {"start": 0, "end": 4, "label": "area"}, TEXT + "!"
    items, source = read(
        jsonl(
            answer(TEXT, OBJECTS[0], "accept"),
            answer(other, OBJECTS[0], "accept"),
            answer(TEXT, wrong, "reject"),
            answer(other, OBJECTS[1], "ignore"),
            answer(TEXT, OBJECTS[1], "accept"),
        )
    )
    area, rent = (Span(*triple) for triple in TRIPLES)
    assert items == [Ad(TEXT, (area, rent), tagged=True), Ad(other, (area,), predicted=True)]
    assert [problem.line for problem in source.problems] == [2]


def test_prodigys_yes_to_a_whole_text_does_not_say_that_it_has_nothing_to_tag():
    (ad,), _ = read(jsonl({"text": TEXT, "label": "flat", "answer": "accept", "_view_id": "classification"}))
    assert not ad.tagged
