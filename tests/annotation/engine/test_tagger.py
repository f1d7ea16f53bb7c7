import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.engine.tagger import Tagger, train
from annotation.engine.text import corpus as corpus_module
from annotation.engine.text.corpus import Corpus
from annotation.engine.types import MODELS, CannotTrain, Example
from labelwright.files.ads.types import Span


@pytest.fixture(scope="module", params=MODELS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def trained():
    return {}


@pytest.fixture
def tagger(name, ads, corpus, trained):
    """Trained once, but within a test, where downloads are forbidden."""
    if name not in trained:
        trained[name] = train(ads[:20], corpus, name)
    return trained[name]


def test_learns_a_grammar_from_twenty_ads(tagger, ads):
    found = tagger.predict([ad.text for ad in ads[20:]])
    right = sum(guess.spans == ad.spans for guess, ad in zip(found, ads[20:], strict=True))
    assert right >= (20 if tagger.model_name == "nested" else 38)


def test_survives_saving(tagger, ads):
    texts = [ad.text + " unheard of" for ad in ads]
    loaded = Tagger.from_bytes(tagger.to_bytes())
    assert loaded.predict(texts) == tagger.predict(texts)
    assert (loaded.attributes, loaded.notes) == (tagger.attributes, tagger.notes)


def test_training_is_repeatable(tagger, ads):
    assert train(ads[:20], Corpus([ad.text for ad in ads]), tagger.model_name).to_bytes() == tagger.to_bytes()


def test_an_ads_spans_do_not_depend_on_its_company(tagger, ads):
    texts = ["", *(ad.text[cut:-cut] for cut, ad in enumerate(ads[:12], 1)), " "]
    assert [guess.spans for guess in tagger.predict(texts)] == [tagger.predict([t])[0].spans for t in texts]


def test_threads_change_no_result(tagger, ads, monkeypatch):
    monkeypatch.setattr("annotation.engine.models.batches._TOKENS_A_BATCH", 50)
    texts = [ad.text for ad in ads]
    assert tagger.predict(texts, threads=3) == tagger.predict(texts)


@given(texts=st.lists(st.text() | st.text("2 beds,$\n中🚗\u0308"), max_size=3))
def test_any_text_gets_sound_spans(tagger, texts):
    for text, guess in zip(texts, tagger.predict(texts), strict=True):
        edges = [0, *(edge for span in guess.spans for edge in span[:2]), len(text)]
        assert edges == sorted(edges)
        assert len(guess.span_confidences) == len(guess.spans)
        assert all(0 <= p <= 1 for p in [guess.confidence, *guess.span_confidences])


@pytest.mark.parametrize("name", ["combined", "hmm"])
def test_is_less_sure_of_a_strange_ad(tagger, ads):
    usual, strange = tagger.predict([ads[30].text, "Barn 77 acres 9 sheds"])
    assert strange.confidence < usual.confidence


@pytest.mark.parametrize(
    "markup", ["[Ford|make]", "[两室|rooms]一厅", "[Fo|make][rd|model] [Ka|model]", "a [!|x]"]
)
def test_one_ad_and_no_corpus_are_enough(name, marked, markup):
    ad = marked(markup)
    assert train([ad], Corpus([]), name).predict([ad.text])[0].spans[0].attribute == ad.spans[0].attribute


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ([], "No ad has a tag"),
        ([Example("Ford", []), Example("", [])], "No ad has a tag"),
        ([Example("Ford", [Span(0, 9, "make")])], "out of range"),
        ([Example("Ford Ka", [Span(0, 7, "model"), Span(0, 4, "make")])], "overlaps"),
        ([Example("Ford", [Span(0, 4, "")])], "names no attribute"),
    ],
)
def test_refuses_unsound_examples(corpus, examples, message):
    with pytest.raises(CannotTrain, match=message):
        train(examples, corpus)


def test_refuses_an_unknown_model(ads, corpus):
    with pytest.raises(CannotTrain, match="combined, hmm, nested"):
        train(ads, corpus, "crf")


def test_the_corpus_sample_is_capped_and_not_the_first_ads():
    sample = Corpus([f"ad {n} " + "word " * 50 for n in range(2 * corpus_module.SAMPLE_ADS)]).em_texts
    assert len(sample) < corpus_module.SAMPLE_ADS
    assert max(int(word) for word in sample.words if word.isdigit()) > corpus_module.SAMPLE_ADS


def test_rows_load_no_model_and_the_engine_no_django():
    check = (
        "import sys, annotation.engine.rows; assert 'numpy' not in sys.modules;"
        "import annotation.engine.quality, annotation.engine.picking; assert 'django' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
