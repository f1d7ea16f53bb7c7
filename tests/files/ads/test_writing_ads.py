import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.chunk import conlltags2tree

from labelwright.files.ads.reading import read_ads
from labelwright.files.ads.types import Ad, Span
from labelwright.files.ads.writing import TAGGED_FORMATS, write_ads
from labelwright.learning import tokens
from tests.files.ads.helpers import jsonl, read, tagged_words

WORDS = st.sampled_from(
    ["Ford", "1,400", "2.5", "F-150", "🚗", "Citroe\u0308n", "2009", "#", "O", '"', "两室", "=1+1", "\\n"]
)
GAPS = st.sampled_from([" ", "  ", "\r\n", "\t", "\u2028", "\xa0"])
LABELS = st.sampled_from([None, "make", "make:meta", "living room", "preço"])
FIELDS = st.dictionaries(
    st.sampled_from(["town", "url", "annotator", "annotation_id"]),
    st.sampled_from(["", 1.5, None, {"a": [1]}]),
)


@st.composite
def ads(draw):
    state = draw(st.sampled_from(["tagged", "predicted", "untouched"]))
    text, spans = "", []
    for word, gap, label in draw(st.lists(st.tuples(WORDS, GAPS, LABELS), min_size=1, max_size=6)):
        if label and state != "untouched":
            spans.append(Span.labelled(len(text), len(text + word), label))
        text += word + gap
    own_id = draw(st.sampled_from([None, 0, 7, "007"]))
    return Ad(text, tuple(spans), state == "tagged", state == "predicted", id=own_id, fields=draw(FIELDS))


def tokenize(text):
    return [(token.start, token.end) for token in tokens.tokenize(text)]


def written(corpus, format):
    return "".join(write_ads(corpus, format, tokenize))


def read_back(corpus, format):
    return list(read_ads(io.BytesIO(written(corpus, format).encode())).items())


@pytest.mark.parametrize("format", ["doccano", "label-studio", "prodigy"])
@given(corpus=st.lists(ads(), min_size=1, max_size=4))
def test_what_is_written_reads_back_the_same(format, corpus):
    assert read_back(corpus, format) == corpus


@given(ad=ads().filter(lambda ad: ad.tagged))
def test_conll_reads_back_the_same_but_for_spacing(ad):
    (back,) = read_back([ad], "conll")
    assert "".join(back.text.split()) == "".join(ad.text.split())
    assert [(back.text[s.start : s.end], s.label) for s in back.spans] == [
        (ad.text[s.start : s.end], s.label) for s in ad.spans
    ]


def test_conll_is_iob2_and_cuts_a_token_at_a_spans_edge():
    spans = (Span(0, 1, "beds"), Span(1, 3, "beds", meta=True), Span(7, 15, "area"))
    corpus = [Ad("2br in Old Town", spans, tagged=True), Ad("untouched")]
    assert written(corpus, "conll") == "2\tB-beds\nbr\tB-beds:meta\nin\tO\nOld\tB-area\nTown\tI-area\n\n"


@pytest.mark.parametrize("format", TAGGED_FORMATS)
@pytest.mark.parametrize("spans", [(), (Span(0, 4, "make"),)])
def test_a_models_tags_never_read_back_as_a_persons(format, spans):
    corpus = [Ad("Ford Ka", spans, predicted=True), Ad("Fiat Uno", spans, tagged=True)] * 2
    assert read_back(corpus, format) == corpus


def test_label_studio_gets_a_models_spans_as_predictions():
    (task,) = json.loads(written([Ad("Ford Ka", (Span(0, 4, "make"),), predicted=True)], "label-studio"))
    assert "annotations" not in task
    assert task["predictions"][0]["result"][0]["value"] == {
        "start": 0,
        "end": 4,
        "text": "Ford",
        "labels": ["make"],
    }


def test_a_field_never_overwrites_the_formats_own_keys():
    ad = Ad("Ford", (Span(0, 4, "make"),), tagged=True, fields={"label": "cars", "label_": "used"})
    assert json.loads(written([ad], "doccano")) == {
        "text": "Ford",
        "label": [[0, 4, "make"]],
        "label__": "cars",
        "label_": "used",
        "labelwright": "person",
    }


def lines(corpus, format):
    return [json.loads(line) for line in written(corpus, format).split("\n") if line]


@given(corpus=st.lists(ads(), min_size=1, max_size=4))
def test_doccanos_data_frame_gets_no_gap_to_fill_with_nan(corpus):
    items = lines(corpus, "doccano")
    assert all(item.keys() == items[0].keys() and None not in item.values() for item in items)


@pytest.mark.parametrize("name", ["data", "filename", "upload_name", "example_uuid", "cls", "Comments"])
def test_a_field_does_not_take_a_name_that_doccano_uses(name):
    (item,) = lines([Ad("Ford", fields={name: "2024-03-01"})], "doccano")
    assert (name in item, item[f"{name}_"]) == (False, "2024-03-01")


def test_a_persons_tags_that_doccano_gives_another_member_without_spans_are_not_a_finished_ad():
    (item,) = lines([Ad("Ford", (Span(0, 4, "make"),), tagged=True)], "doccano")
    (ad,), _ = read(jsonl(item | {"label": [], "Comments": []}))
    assert not ad.tagged


def test_our_own_offsets_are_no_question():
    ad = Ad("🚗🚗 1 2 3", (Span(5, 6, "n"),), tagged=True)
    items, source = read(written([ad], "doccano"))
    assert (items, source.doubts) == ([ad], {})


@given(ad=ads())
def test_prodigys_tokens_spell_the_text_and_its_spans(ad):
    (item,) = lines([ad], "prodigy")
    tokens = item["tokens"]
    assert "".join(token["text"] + " " * token["ws"] for token in tokens) == ad.text
    assert [(t["id"], t["text"]) for t in tokens] == list(
        enumerate(ad.text[t["start"] : t["end"]] for t in tokens)
    )
    edges = [
        (tokens[s["token_start"]]["start"], tokens[s["token_end"]]["end"]) for s in item.get("spans", [])
    ]
    assert edges == [span[:2] for span in ad.spans]


@pytest.mark.parametrize(("start", "end"), [(1, 3), (4, 7), (0, 5), (4, 5), (2, 6)])
def test_prodigys_tokens_are_cut_at_any_spans_edge(start, end):
    (item,) = lines([Ad("Ford  Ka", (Span(start, end, "car"),), tagged=True)], "prodigy")
    (span,) = item["spans"]
    assert (item["tokens"][span["token_start"]]["start"], item["tokens"][span["token_end"]]["end"]) == (
        start,
        end,
    )


def test_prodigys_meta_is_always_an_object():
    items = lines([Ad("Ford", fields={"meta": "new"}), Ad("Fiat", fields={"meta": {"a": 1}})], "prodigy")
    assert (items[0]["meta_"], items[1]["meta"]) == ("new", {"a": 1})


@given(corpus=st.lists(ads(), min_size=1, max_size=4))
def test_each_conll_line_has_two_columns_by_tabs_as_by_spaces(corpus):
    for line in filter(None, written(corpus, "conll").split("\n")):
        assert len(line.split()) == 2
        assert line.split("\t") == line.split()


def test_nltk_finds_the_same_values_in_conll():
    spans = (Span(1, 6, "monthly rent"), Span(13, 21, "area"), Span(22, 27, "area"))
    corpus = [Ad("$1,400/mo in Old Town Leeds", spans, tagged=True)]
    rows = [line.split() for line in written(corpus, "conll").splitlines() if line]
    tree = conlltags2tree([(token, "", tag) for token, tag in rows], strict=True)
    _whole, *chunks = tree.subtrees()
    assert [(chunk.label(), [token for token, _ in chunk]) for chunk in chunks] == [
        ("monthly␣rent", ["1,400"]),
        ("area", ["Old", "Town"]),
        ("area", ["Leeds"]),
    ]


def test_conll_keeps_numbers_and_values_whole():
    spans = (Span(1, 6, "monthly rent"), Span(11, 14, "baths"), Span(18, 23, "car"))
    (ad,) = read_back([Ad("$1,400/mo, 2.5ba, F-150, 0.75 acres", spans, tagged=True)], "conll")
    assert tagged_words(ad) == [("1,400", "monthly rent"), ("2.5", "baths"), ("F-150", "car")]
    assert ad.text == "$ 1,400 / mo , 2.5 ba , F-150 , 0.75 acres"


@pytest.mark.parametrize(
    "content",
    [
        "# labelwright = model\nFord\tB-car make\nKa\tO\n\nFord\tB-car make\nKa\tO\n\n",
        '{"text": "Ford Ka", "label": [[0, 4, "car make"]], "labelwright": "model"}\n'
        '{"text": "Ford Ka", "label": [[0, 4, "car make"]]}\n',
        '{"text": "Ford Ka", "spans": [{"start": 0, "end": 4, "label": "car make"}]}\n'
        '{"text": "Ford Ka", "spans": [{"start": 0, "end": 4, "label": "car make"}], "answer": "accept"}\n',
    ],
)
def test_exports_without_tokens_or_a_status_on_each_line_read_back(content):
    spans = (Span(0, 4, "car make"),)
    assert read(content)[0] == [Ad("Ford Ka", spans, predicted=True), Ad("Ford Ka", spans, tagged=True)]


def test_a_line_that_prodigy_accepted_on_import_is_a_persons_only_once_one_has_seen_it():
    corpus = [Ad("Ford Ka", (Span(0, 4, "make"),), predicted=True), Ad("Fiat Uno")]
    imported = [item | {"answer": "accept"} for item in lines(corpus, "prodigy")]
    assert read(jsonl(*imported))[0] == corpus
    assert all(ad.tagged for ad in read(jsonl(*(item | {"_view_id": "ner_manual"} for item in imported)))[0])
