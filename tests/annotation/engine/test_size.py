"""Long ads and many attributes. The budgets are shrunk, so that small sets show what large ones would."""

import random
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from annotation.engine.models import batches, crf_training, features, guesses, hmm_training, nested
from annotation.engine.models.batches import Batch
from annotation.engine.models.hmm_search import Search
from annotation.engine.tagger import Tagger, train
from annotation.engine.text import words
from annotation.engine.text.corpus import Corpus
from annotation.engine.text.labelled import LabelledTexts
from annotation.engine.types import MODELS, Example, touching
from labelwright.files.ads.types import Span
from labelwright.learning.chain import Chains, Transitions, forward_backward


def long_ads(count, mentions, attributes):
    chance, ads = random.Random(0), []
    for _ in range(count):
        text, spans = "", []
        for number in chance.choices(range(attributes), k=mentions):
            word = "v" + chr(97 + number // 26) + chr(97 + number % 26)
            spans.append(Span(len(text), len(text) + 3, f"a{number}"))
            text += word + " and so on , " * 2
        ads.append(Example(text, spans))
    return ads


@pytest.mark.parametrize("name", MODELS)
def test_no_array_of_tokens_by_labels_is_held_for_the_whole_set(name, monkeypatch):
    monkeypatch.setattr(batches, "_CELLS_A_BATCH", 100_000)
    monkeypatch.setattr(crf_training, "_MOST_TOKEN_CELLS", 100_000)
    monkeypatch.setattr(crf_training, "_HURRIED_TOKENS", 5000)
    monkeypatch.setattr(batches, "_LONGEST_SEQUENCE", 30)
    monkeypatch.setattr(batches, "_WINDOW", 30)
    monkeypatch.setattr(batches, "_MARGIN", 2)
    ads, corpus = long_ads(24, 100, 200), Corpus([])
    train(ads[:1], corpus, name, hurried=True)  # What is loaded only once does not count.
    tracemalloc.start()
    try:
        tagger = train(ads, corpus, name, hurried=True)
        tagger.predict([ad.text for ad in ads])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    whole_set = 4 * 24 * 900 * 201
    assert peak < {"combined": 2.5, "hmm": 0.7, "nested": 1.5}[name] * whole_set


@pytest.mark.parametrize("lengths", [[1], [2, 0, 5, 1, 5, 3, 0]])
@pytest.mark.parametrize("state_kinds", [[0, 1, 1, 2, 1, 0], [1, 1, 1, 2, 1, 2]])
def test_the_hmms_search_by_kinds_agrees_with_forward_backward(lengths, state_kinds):
    chance, chains, state_kinds = np.random.default_rng(0), Chains(lengths), np.array(state_kinds)
    transitions = Transitions(*(chance.normal(size=size).astype(np.float32) for size in (6, (6, 6), 6)))
    kinds, groups = chance.integers(3, size=sum(lengths)), chance.integers(2, size=(6, 3))
    can_emit = (kinds[:, None] == state_kinds) | ~np.isin(kinds, state_kinds)[:, None]
    emissions = (chance.random(can_emit.shape) * can_emit + 1e-12).astype(np.float32)
    search = Search(state_kinds, transitions, groups)
    table = np.take_along_axis(emissions, search.states[kinds], axis=1) * search.is_state[kinds]
    expected = forward_backward(np.log(emissions), chains, transitions).marginals @ groups
    found = search.marginals(table, np.arange(len(kinds)), kinds, chains)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("late", [False, True])
def test_training_in_steps_learns_the_grammar(ads, corpus, monkeypatch, late):
    monkeypatch.setattr(crf_training, "_MOST_TOKEN_CELLS", 0)
    monkeypatch.setattr(crf_training, "_TOKENS_A_STEP", 200)
    monkeypatch.setattr(crf_training, "minimise", None)
    older = [
        replace(ad, spans=[s for s in ad.spans if s.attribute != "type"], unchecked=frozenset(["type"]))
        for ad in ads[10:20]
    ]
    tagger = train(ads[:10] + (older if late else ads[10:20]), corpus, calibrated=False)
    unseen = LabelledTexts(ads)
    marginals = Tagger.from_bytes(tagger.to_bytes())._model.crf.marginals(unseen)(Batch.whole(unseen))
    assert (marginals.argmax(axis=1) == unseen.label_ids).mean() > 0.98


@pytest.mark.parametrize("name", MODELS)
def test_windows_and_tables_for_each_batch_change_no_suggestion(ads, corpus, monkeypatch, name):
    tagger = train(ads[:20], corpus, name, hurried=True)
    texts = [", ".join(ad.text for ad in ads[first : first + 6]) for first in (20, 30)] + ["", ads[40].text]
    whole = tagger.predict(texts)
    for constant, value in {"_LONGEST_SEQUENCE": 30, "_WINDOW": 25, "_CELLS_A_TABLE": 0}.items():
        monkeypatch.setattr(batches, constant, value)
    monkeypatch.setattr(batches, "_CELLS_A_BATCH", 500)
    for before, after in zip(whole, tagger.predict(texts), strict=True):
        assert after.spans == before.spans
        assert after.span_confidences == pytest.approx(before.span_confidences, abs=0.002)


def test_a_very_long_ad_is_worked_on_in_passages(monkeypatch):
    for module in (words, batches):
        monkeypatch.setattr(module, "LONGEST_PASSAGE", 4)
    texts = words.Texts(["a b", "a " * 10])
    found = [batch.tokens.tolist() for batch in batches.batches_of(texts, np.arange(2), 2)]
    assert found == [[0, 1], [2, 3, 4, 5], [6, 7, 8, 9], [10, 11]]
    assert np.flatnonzero(texts.tokens.opens_line).tolist() == [0, 2, 6, 10]


@pytest.mark.parametrize("name", MODELS)
def test_a_model_keeps_only_so_many_words_and_those_the_commonest(ads, monkeypatch, name):
    monkeypatch.setattr(features, "_WEIGHTS_A_TRAIT", 350)
    monkeypatch.setattr(hmm_training, "_COUNTS_A_TRAIT", 700)
    monkeypatch.setattr(nested, "_MOST_EMISSIONS", 240)
    tagger = train(ads, Corpus([]), name, hurried=True)
    model = tagger._model
    kept = {
        "combined": lambda: model.crf.keys["folded"],
        "hmm": lambda: model.levels[-1].keys,
        "nested": lambda: model.words,
    }[name]()
    assert "beds" in kept
    assert len(kept) <= 45 < len(set(LabelledTexts(ads).traits["folded"]))
    assert tagger.predict([ads[0].text])[0].spans[:3] == ads[0].spans[:3]


def test_of_many_guesses_each_token_keeps_its_likeliest(marked, monkeypatch):
    monkeypatch.setattr(guesses, "_MOST_KEPT", 0)
    tagged = LabelledTexts([Example("x", [], unchecked=frozenset("abc")), marked("[1|a] [2|b] [3|c] [4|d]")])
    kept = guesses.Guesses(tagged)
    kept.add(np.array([0]), [1, 2], np.array([[1.0, -3]]))
    kept.add(np.array([0]), [3], np.array([[2.0]]))
    assert kept.of(Batch.whole(tagged))[:2].tolist() == [[0, 1, -25, 2, -np.inf], [0, *[-np.inf] * 4]]


def test_touching_spans_are_found_by_their_edges():
    spans = [(0, 2), (2, 4), (6, 8), (9, 12)]
    assert [touching(span, spans) for span in [(2, 6), (4, 6), (3, 10)]] == [[(2, 4)], [], spans[1:]]
