import stat
from decimal import Decimal

import pytest

from annotation.notebook import load_tagger, train_tagger
from labelwright.errors import LabelwrightError

AD = "Flat, 3 beds, no garage, only $1,250.50, call today"


@pytest.fixture
def tagged(ads):
    return [{"text": ad.text, "label": [[s.start, s.end, s.label] for s in ad.spans]} for ad in ads[:20]]


def test_train_tag_save_and_load(tagged, tmp_path):
    tagger = train_tagger(tagged, untagged=[AD], model="hmm")
    (found,) = tagger.tag([AD])
    assert found["row"] == {
        "type": "Flat",
        "bedrooms": 3,
        "garage": False,
        "rent": Decimal("1250.50"),
        "phone": None,
    }
    assert (found["label"][0], found["raw"]["rent"]) == ([0, 4, "type"], "$1,250.50")
    tagger.save(tmp_path / "model")
    assert load_tagger(tmp_path / "model").tag([AD]) == [found]


def test_a_saved_tagger_is_for_its_owner_only_and_replaces_only_a_model(tagged, tmp_path):
    tagger, saved, ads = train_tagger(tagged, model="hmm"), tmp_path / "saved", tmp_path / "ads.txt"
    tagger.save(saved)
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    ads.write_text(AD)
    with pytest.raises(LabelwrightError, match="not a saved model"):
        tagger.save(ads)
    assert ads.read_text() == AD


def test_a_models_tags_are_not_taken_for_a_persons(tagged):
    guesses = train_tagger(tagged, model="hmm").tag([AD])
    with pytest.raises(LabelwrightError, match="Tagged ad 21 is marked"):
        train_tagger(tagged + guesses, model="hmm")


def test_says_when_it_had_no_download(tagged):
    with pytest.warns(match="without pretrained word vectors"):
        train_tagger(tagged)


@pytest.mark.parametrize(
    "ad", ["Ford", {"text": "Ford"}, {"text": 1, "label": []}, {"text": "a", "label": [[0, "1", "x"]]}]
)
def test_names_a_malformed_ad(tagged, ad):
    with pytest.raises(LabelwrightError, match="Tagged ad 21 "):
        train_tagger([*tagged, ad])


@pytest.mark.parametrize(
    ("texts", "message"), [(AD, "not one text"), ([AD, float("nan")], "Text 2 is a float")]
)
def test_names_what_is_not_a_text(tagged, texts, message):
    with pytest.raises(LabelwrightError, match=message):
        train_tagger(tagged, model="hmm").tag(texts)
