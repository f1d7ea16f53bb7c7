import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labelwright.files.ads.reading import read_ads
from labelwright.files.ads.types import Ad, Span
from labelwright.files.ads.writing import TAGGED_FORMATS, write_ads

WORDS = st.sampled_from(["Ford", "🚗", "Citroe\u0308n", "2009", "#", "O", '"', "两室", "=1+1", "\\n"])
GAPS = st.sampled_from([" ", "  ", "\r\n", "\t", "\u2028", "\xa0"])
LABELS = st.sampled_from([None, "make", "make:meta", "living room", "preço"])
FIELDS = st.dictionaries(
    st.sampled_from(["town", "meta", "data"]), st.sampled_from(["", 1.5, None, {"a": [1]}])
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
    return [found.span() for found in re.finditer(r"\S+", text)]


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
    assert back.text.split() == ad.text.split()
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
    }
