"""What the CRF sees of a token, and what the HMM falls back on. On an easy corpus each hides the others."""

import numpy as np
import pytest

from annotation.engine.models.batches import Batch
from annotation.engine.models.combined import Combined
from annotation.engine.models.crf_training import Loss
from annotation.engine.models.cues import Cues
from annotation.engine.models.features import TokenFeatures, WordFeatures, clause_openings, known_keys
from annotation.engine.models.hmm_training import train_hmm
from annotation.engine.tagger import train
from annotation.engine.text.corpus import Corpus
from annotation.engine.text.labelled import LabelledTexts
from annotation.engine.text.words import Texts, traits
from annotation.engine.types import Example
from labelwright.progress import silent

VIEWS = ["own", "before", "after", "clause", "line"]


def features_of(texts):
    return TokenFeatures(texts, Batch.whole(texts), clause_openings(texts))


@pytest.mark.parametrize(
    ("view", "reached"),
    [
        ("own", {"x": 1}),
        ("before", {"c": 1}),
        ("after", {"b": 1}),
        ("clause", dict.fromkeys("bxc", 3**-0.75)),
        ("line", dict.fromkeys("a,bxc", 5**-0.75)),
    ],
)
def test_a_word_reaches_its_neighbours_its_clause_and_its_line(view, reached):
    texts = Texts(["a, b x c\nd"])
    table = np.zeros((len(texts.words), len(VIEWS), 1))
    table[texts.words.index("x"), VIEWS.index(view)] = 1
    scores = features_of(texts).scores(table, np.zeros((TokenFeatures.width, 1)))[:, 0]
    assert {word: score for word, score in zip(texts.words, scores, strict=True) if score} == pytest.approx(
        reached
    )


def test_no_word_reaches_another_ad():
    texts = Texts(["a", "x", "b"])
    table = np.zeros((3, len(VIEWS), 1))
    table[1] = 1
    assert features_of(texts).scores(table, np.zeros((TokenFeatures.width, 1)))[:, 0].tolist() == [0, 3, 0]


def test_a_clause_opens_after_a_sign_unless_that_is_inside_a_number():
    texts = Texts(["1.5 a; b，c\nd"])
    assert [texts.words[word] for word in texts.word_ids[clause_openings(texts)]] == ["1", "b", "c", "d"]


def test_spacing_and_place_in_the_ad_are_features():
    ads = ["a $ 1", "a$ 1", "a $1", "a\n$ 1", "a $ 1 b c", "a $ 1"]
    texts = Texts(ads)
    weights = np.random.default_rng(0).normal(size=(TokenFeatures.width, 1))
    scores = features_of(texts).scores(np.zeros((len(texts.words), len(VIEWS), 1)), weights)
    *different, same = scores[texts.bounds[:-1] + 1, 0].round(6)
    assert (len(set(different)), same) == (5, different[0])


def test_a_words_spelling_meaning_and_neighbours_each_reach_every_view():
    texts = Texts(["Ford 12"])
    keys, nothing, something = (
        known_keys(LabelledTexts([Example("Ford 12", [])]), 1),
        np.zeros((2, 1)),
        np.array([[1.0], [0.0]]),
    )

    def table(keys, meaning, neighbours):
        words = WordFeatures(texts, keys, meaning, neighbours)
        return words.table(np.ones((len(words.rows), 1)))[0, :, 0]

    unknown = known_keys(LabelledTexts([Example("$", [])]), 1)
    assert not table(unknown, nothing, nothing).any()
    for given in ((keys, nothing, nothing), (unknown, something, nothing), (unknown, nothing, something)):
        assert (table(*given) > 0).all()


def test_traits():
    assert traits("Suítes") == ("word", "Xx", "Xx5", "Xxes", "suit", "tes", "suites")
    assert traits("2009") == ("number", "9999", "9999", "99992", "999920", "999909", "2009")
    assert traits("$").kind == "sign"


def test_the_cues_are_the_same_in_use_as_in_training(marked, corpus):
    tagged = LabelledTexts([marked("a [rent|rent:meta] [9|rent] [pool|pool]")] * 2)
    embeddings = corpus.embeddings(silent)
    vectors = embeddings.of(tagged.words)
    cues, only_ads = Cues.learn(tagged, embeddings)
    values = cues.in_training(tagged, vectors, tagged.chains.owners, only_ads)
    # A name hints at the metadata, or at the data of an attribute that has none.
    assert values[0, :4].round().tolist() == [[0, 0, 0, 0], [0, 3, 0, 0], [0, 0, 0, 0], [0, 0, 0, 3]]
    weights, table = np.array([1.0, 10, 100]), np.zeros((len(tagged.words), len(VIEWS), 4))
    cues.add_to(table, vectors, weights)
    in_use = features_of(tagged).scores(table, np.zeros((TokenFeatures.width, 4)))
    np.testing.assert_allclose(in_use, np.tensordot(weights, values, 1), atol=1e-3)


def test_in_training_a_missed_tag_costs_more_than_a_needless_one(marked):
    tagged, nothing = LabelledTexts([marked("a b [c|x]")]), np.zeros((3, 1))
    words = WordFeatures(tagged, known_keys(tagged, 2), nothing, nothing)
    loss = Loss(tagged, tagged.label_ids, words, np.zeros((3, 3, 2)))
    assert loss(np.zeros(loss.size))[0] == pytest.approx(2 * np.logaddexp(0, 2.5) + np.logaddexp(0, 5))


def test_the_crf_alone_learns_the_grammar_and_guides_the_hmm(ads, corpus):
    tagged, unseen = LabelledTexts(ads[:20]), LabelledTexts(ads)
    model = Combined.train(tagged, corpus, silent)
    marginals = model.crf.marginals(unseen)(Batch.whole(unseen))
    assert (marginals.argmax(axis=1) == unseen.label_ids).mean() > 0.98
    unguided = train_hmm(tagged, corpus.em_texts, silent)
    assert not np.allclose(model.hmm.transitions.step, unguided.transitions.step, atol=0.01)
    assert model.favours.argmin() == np.bincount(tagged.label_ids).argmax()


def test_the_crf_applies_its_cues(marked):
    """Each ad's attribute is named in it, which only the shared cue can carry to a word never seen."""
    tagged = LabelledTexts([marked(f"a [{name}|{name}]") for name in ("garage", "pool", "garden", "lift")])
    crf, texts = Combined.train(tagged, Corpus([]), silent).crf, Texts(["a pools"])
    before = crf.marginals(texts)(Batch.whole(texts))[1, 2]
    crf.parameters[: Cues.COUNT] = 0
    assert crf.marginals(texts)(Batch.whole(texts))[1, 2] < before


@pytest.mark.parametrize(
    ("first", "second", "unseen"),
    [
        ("ABC", "abc", ["XYZ", "xyz"]),
        ("quickly", "running", ["slowly", "walking"]),
        ("garden", "kitchen", ["gardus", "kitcus"]),
        ("gardening", "gardoning", ["Gardening", "Gardoning"]),
        ("1999", "12", ["2345", "34"]),
    ],
    ids=["shape", "ending", "stem", "folded", "digits"],
)
def test_the_hmm_knows_a_new_word_by_each_trait(marked, first, second, unseen):
    tagger = train([marked(f"[{first}|first]"), marked(f"[{second}|second]")], Corpus([]), "hmm")
    found = tagger.predict(unseen)
    assert [suggestion.spans[0].attribute for suggestion in found] == ["first", "second"]
    assert all(suggestion.span_confidences[0] > 0.55 for suggestion in found)


def test_the_hmm_leaves_a_label_only_where_its_span_closes(ads, corpus):
    hmm = train_hmm(LabelledTexts(ads[:10]), corpus.em_texts, silent)
    labels, _kinds, closes = hmm.states.T
    steps = np.exp(hmm.transitions.step)
    assert steps[(closes == 0)[:, None] & (labels[:, None] != labels)].max() < 1e-6
    assert steps[closes == 1].min() > 1e-6


def test_a_guide_steers_what_the_hmm_learns_from_untagged_ads(marked):
    tagged, untagged = LabelledTexts([marked("[red|a]"), marked("[tan|b]")]), Texts(["mauve"] * 20)

    def chances(label):
        hmm = train_hmm(tagged, untagged, silent, np.eye(3)[[label] * 20])
        return hmm.decoder(untagged)(Batch.whole(untagged)).probabilities[0]

    assert min(chances(1)[1], chances(2)[2]) > 0.7


def test_a_word_met_once_does_not_vouch_for_itself(marked):
    tagged = LabelledTexts([marked("a [red|colour]")])
    once, twice = (train_hmm(tagged, Texts(["a mauve"] * n), silent).levels[-1] for n in (1, 2))
    assert once.own[once.keys["mauve"]].max() < 1e-5 < twice.own[twice.keys["mauve"]].max()


def test_neighbour_vectors_tell_left_from_right_and_take_numbers_by_their_length():
    texts = ["x before", "after x", "12 km", "34 km", "56 mi", "78 mi", "once"]
    vectors = Corpus([*texts, "x before ", "after x "]).vectors
    before, after, km, mi, once = vectors.of(Texts(["before after km mi once"]))
    assert (before @ after, km @ mi, once @ once) == pytest.approx((0, 1, 0), abs=0.01)


def test_without_pretrained_vectors_words_are_near_by_spelling_and_the_user_is_told(corpus):
    embeddings = corpus.embeddings(silent)
    word, plural, other = vectors = embeddings.of(["Balcony", "balconys", "kitchen"])
    assert word @ plural > 0.6 > 0.2 > word @ other
    assert np.linalg.norm(embeddings.shortened(vectors), axis=1) == pytest.approx(1, abs=1e-4)
    assert "less accurate" in embeddings.notes[0]
