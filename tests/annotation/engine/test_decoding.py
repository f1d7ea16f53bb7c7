"""From a model's probabilities to spans: the vote, the rules, and the confidences."""

from types import SimpleNamespace

import numpy as np
import pytest

from annotation.engine import tagger
from annotation.engine.models import batches
from annotation.engine.models.batches import Batch
from annotation.engine.models.calibration import _isotonic
from annotation.engine.models.candidates import with_rules
from annotation.engine.models.combined import Combined
from annotation.engine.models.decoding import Verdict, suggestions
from annotation.engine.rows.attributes import AttributeRules, Conventions
from annotation.engine.rows.maker import RowMaker
from annotation.engine.text.corpus import Corpus
from annotation.engine.text.labelled import EXTRA
from annotation.engine.text.words import Texts

LABELS = [EXTRA, ("x", False), ("x", True), ("y", True)]
COLOUR = AttributeRules("x", allowed=("light blue", "red"), spellings=(("rouge", "red"),))
RENT = AttributeRules("x", "number", unit="USD", minimum="400")


def readers(rules):
    return RowMaker({"x": rules}, Conventions(".")).readers


def by_word(texts, chances, usual, closes=0):
    """A decoder that looks each word up."""
    table = np.array([chances.get(word, usual) for word in texts.words], float)

    def decode(batch):
        rows = table[texts.word_ids[batch.tokens]]
        return Verdict(rows, rows.argmax(axis=1), np.full(len(rows), closes))

    return decode


def odds_of(word, rules, *ads):
    """Of a word that the model finds as likely to be x as not. "rent" announces x, and "fee" y."""
    texts = Texts(ads)
    model = by_word(texts, {"rent": [0, 0, 1, 0], "fee": [0, 0, 0, 1]}, [0.5, 0.5, 0, 0])
    verdict = with_rules(model, ads, texts, LABELS, readers(rules))(Batch.whole(texts))
    place = texts.word_ids.tolist().index(texts.words.index(word))
    none, data, *_ = verdict.probabilities[place]
    assert (none + data, verdict.label_ids[place]) == (pytest.approx(1), data > none)
    return data / none


@pytest.mark.parametrize(
    ("ads", "word", "odds"),
    [
        (["a Light BLUE car"], "BLUE", 5),
        (["rouge"], "rouge", 5),
        (["rent red"], "red", 5),
        (["a light car"], "light", 1),
        (["a light", "blue car"], "light", 1),
    ],
)
def test_an_allowed_value_becomes_likelier(ads, word, odds):
    assert odds_of(word, COLOUR, *ads) == pytest.approx(odds)


@pytest.mark.parametrize(
    ("ad", "odds"),
    [
        ("950", 1),
        ("$950", 5),
        ("€950", 1),
        ("rent: $950", 5 * 31),
        ("rent is 950", 31),
        ("950 rent", 31),
        ("fee: 950", 1 / 11),
        ("beds: 2\nrent: 950", 31),
        ("rent\n950", 1),
        ("rent, 950", 1),
        ("950 fee: $35", 1),
        ("35 rent 950 now", 1),
    ],
)
def test_a_number_in_range_follows_its_unit_and_its_caption(ad, odds):
    assert odds_of("950", RENT, ad) == pytest.approx(odds)


def test_a_caption_does_not_depend_on_the_ad_before():
    assert odds_of("950", RENT, "beds 2", "rent 950") == pytest.approx(31)


def test_a_number_out_of_range_gains_nothing():
    assert odds_of("35", RENT, "rent: $35") == 1


def test_rules_leave_a_choice_that_they_say_nothing_of():
    texts, rare = Texts(["green"]), Verdict(np.array([[0.5, 0.1, 0.4, 0]]), np.array([2]), np.ones(1))
    decode = with_rules(lambda batch: rare, ["green"], texts, LABELS, readers(COLOUR))
    assert decode(Batch.whole(texts)).label_ids.tolist() == [2]


def test_a_tagger_applies_the_rules_that_it_is_given():
    model = SimpleNamespace(decoder=lambda texts: by_word(texts, {}, [0.6, 0.4, 0, 0]))
    unsure = tagger.Tagger("hmm", LABELS, model)
    assert unsure.predict(["a red car"])[0].spans == []
    assert unsure.predict(["a red car"], readers=readers(COLOUR))[0].spans == [(2, 5, "x", False)]


def test_a_calibration_curve_never_falls():
    shares = _isotonic([0.2, 0.6, 0.5, 0.1, 0.9], [1, 1, 1, 2, 1])
    assert shares == pytest.approx([0.2, 0.325, 0.325, 0.325, 0.9])


def test_confidences_worked_out_on_paper():
    texts = Texts(["a b c", "c"])
    model = by_word(texts, {"a": [0.1, 0.9], "b": [0.4, 0.6]}, [0.8, 0.2])
    tagged, empty = suggestions(texts, LABELS[:2], model)
    assert (tagged.spans, tagged.span_confidences) == ([(0, 3, "x", False)], [0.6])
    # 1.5 of the 2 tagged tokens are right, of 1.7 that should be; and one right token is added.
    assert tagged.confidence == round((2 * 1.5 + 1) / (2 + 1.7 + 1), 3)
    assert empty.confidence == round(1 / 1.2, 3)


@pytest.mark.parametrize(("closes", "counts"), [(0.4, [1, 1]), (0.6, [2, 1])])
def test_a_span_ends_where_the_model_closes_it_and_with_its_ad(closes, counts):
    texts = Texts(["a b", "c"])
    found = suggestions(texts, LABELS[:2], by_word(texts, {}, [0, 1], closes))
    assert [len(suggestion.spans) for suggestion in found] == counts


def test_a_number_that_was_made_whole_is_as_unsure_as_the_part_that_was_overruled():
    texts = Texts(["1.50"])
    (found,) = suggestions(texts, LABELS[:2], by_word(texts, {"50": [0.8, 0.2]}, [0.1, 0.9]))
    assert found.span_confidences == [0.2]


def test_the_size_of_batches_and_chunks_changes_no_span(ads, corpus, monkeypatch):
    model, texts = tagger.train(ads[:20], corpus, "hmm"), [ad.text for ad in ads]
    at_once = [suggestion.spans for suggestion in model.predict(texts)]
    monkeypatch.setattr(batches, "_TOKENS_A_BATCH", 40)
    monkeypatch.setattr(tagger, "_CHARACTERS_A_CHUNK", 700)
    assert [suggestion.spans for suggestion in model.predict(texts)] == at_once


@pytest.mark.parametrize(
    ("crf", "hmm", "favours", "winner"),
    [
        (0.99, 0.4, [1, 1], 1),
        (0.4, 0.99, [1, 1], 1),
        (0.2, 0.8, [1, 1], 0),
        (0.45, 0.45, [1, 1], 0),
        (0.45, 0.45, [0.6, 0.9], 1),
    ],
)
def test_the_surer_model_wins_the_vote_and_a_rare_label_a_close_one(crf, hmm, favours, winner):
    texts = Texts(["a"])
    combined = Combined(
        SimpleNamespace(marginals=lambda texts: lambda batch: np.array([[1 - crf, crf]])),
        SimpleNamespace(marginals=lambda texts: lambda batch: np.array([[1 - hmm, hmm, 0.7]])),
        np.array(favours),
    )
    verdict = combined.decoder(texts)(Batch.whole(texts))
    assert (verdict.label_ids.tolist(), verdict.closes.tolist()) == ([winner], [0.7])
    assert verdict.probabilities.sum() == pytest.approx(1)


@pytest.mark.parametrize("name", ["combined", "hmm"])
def test_two_values_side_by_side_stay_two(marked, name):
    ad = marked("has [gym|extra] [spa|extra]")
    assert tagger.train([ad] * 3, Corpus([]), name).predict([ad.text])[0].spans == ad.spans
