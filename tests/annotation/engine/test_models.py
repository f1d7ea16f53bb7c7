"""The parts of the flattened HMM and of the CRF."""

import numpy as np
import pytest

from annotation.engine.models.batches import Batch
from annotation.engine.models.crf_training import Problem
from annotation.engine.models.cues import Cues
from annotation.engine.models.decoding import Verdict, suggestions
from annotation.engine.models.hmm_training import train_hmm
from annotation.engine.tagger import Tagger, train
from annotation.engine.text.corpus import Corpus
from annotation.engine.text.labelled import EXTRA, LabelledTexts
from annotation.engine.text.words import Texts
from labelwright.learning import embeddings
from labelwright.progress import silent


def labels_of(tagger, text):
    return {text[span.start : span.end]: span.label for span in tagger.predict([text])[0].spans}


def test_hmm_probabilities_sum_to_one(ads, corpus):
    hmm = train_hmm(LabelledTexts(ads[:10]), corpus.em_texts, silent)
    steps = hmm.transitions
    np.testing.assert_allclose(np.exp(steps.step).sum(axis=1) + np.exp(steps.end), 1, atol=1e-5)
    both = Texts([ad.text for ad in ads[:10]] + corpus.sample)
    shares = both.word_counts / both.word_counts.sum()
    np.testing.assert_allclose(shares @ np.exp(hmm.emissions(both)), 1, atol=0.02)


def test_em_learns_a_word_that_no_tagged_ad_has(marked):
    tagged = [
        marked(f"the colour is [{c}|colour] . very {w}")
        for c, w in [("red", "good"), ("tan", "old"), ("blue", "new")]
    ]
    tagged += [marked("very [pink|colour]"), marked("very big"), marked("very fast")]
    untagged = [f"the colour is mauve . very {'x' * n}" for n in range(1, 60)]
    assert labels_of(train(tagged, Corpus([]), "hmm"), "very mauve") == {}
    assert labels_of(train(tagged, Corpus(untagged), "hmm"), "very mauve") == {"mauve": "colour"}


def test_words_with_like_neighbours_get_like_vectors():
    texts = [f"{a} {w} {b}" for w in ("red", "blue") for a, b in [("a", "car"), ("the", "van")]]
    vectors = Corpus([*texts, "we sell it", "they sell them"]).vectors.of(Texts(["red blue sell unseen"]))
    assert vectors @ vectors[0] == pytest.approx([1, 1, 0, 0], abs=0.01)


def test_crf_gradient_agrees_with_finite_differences(ads, corpus):
    tagged = LabelledTexts(ads[:4])
    loss = Problem(tagged, corpus, silent).loss(Batch.whole(tagged))
    random = np.random.default_rng(0)
    point = 0.1 * random.normal(size=loss.size)
    for part in (slice(3), slice(3, 100), slice(None), slice(-80, None)):
        step = np.zeros(loss.size)
        step[part] = 1e-5 * random.normal(size=step[part].size)
        assert (loss(point + step)[0] - loss(point - step)[0]) / 2 == pytest.approx(
            loss(point)[1] @ step, rel=1e-4
        )


def test_an_ads_own_metadata_is_no_cue_in_training(marked, corpus):
    tagged = LabelledTexts([marked(f"[2|beds] [{word}|beds:meta]") for word in ("rooms", "rooms", "qtos")])
    embeddings = corpus.embeddings(silent)
    cues, only_ads = Cues.learn(tagged, embeddings)
    before_metadata = cues.in_training(tagged, embeddings.of(tagged.words), tagged.chains.owners, only_ads)[2]
    assert before_metadata[::2, tagged.labels.index(("beds", False))] == pytest.approx([2, 2, 0], abs=0.05)


@pytest.mark.parametrize(
    ("text", "spans"), [("1.250,00 a", ["1.250,00"]), ("2009,120 a", ["2009"]), ("1, 250", ["1"])]
)
def test_a_number_is_never_tagged_in_part(text, spans):
    def first_token_only(batch):
        label_ids = (batch.chains.times == 0) * 1
        return Verdict(np.eye(2)[label_ids], label_ids, np.ones(len(label_ids)))

    (guess,) = suggestions(Texts([text]), [EXTRA, ("price", False)], first_token_only)
    assert [text[span.start : span.end] for span in guess.spans] == spans


@pytest.mark.model
def test_pretrained_vectors_tell_unseen_words_apart(marked):
    embeddings.load()
    kinds = {"colour": "red blue green black white", "animal": "dog cat horse cow sheep"}
    tagged = [marked(f"a [{word}|{kind}]") for kind, words in kinds.items() for word in words.split()]
    tagger = Tagger.from_bytes(train(tagged, Corpus([ad.text for ad in tagged])).to_bytes())
    found = [labels_of(tagger, f"a {word}")[word] for word in ("yellow", "pig", "purple", "goat")]
    assert (found, tagger.notes) == (["colour", "animal", "colour", "animal"], ())
