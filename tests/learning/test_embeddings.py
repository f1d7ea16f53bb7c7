import numpy as np
import pytest

from labelwright.learning import embeddings

pytestmark = pytest.mark.model


@pytest.fixture
def embedder():
    return embeddings.load()


def test_sentence_similarities_are_those_that_the_models_makers_publish(embedder):
    # The example in the quick start of sentence-transformers.
    vectors = embedder.sentences(
        ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    )
    cosines = vectors @ vectors.T
    assert [cosines[0, 1], cosines[0, 2], cosines[1, 2]] == pytest.approx([0.6660, 0.1046, 0.1411], abs=0.002)


def test_a_vector_does_not_depend_on_its_batch(embedder):
    texts = [f"{'very ' * (n % 9)}old book {n}" for n in range(150)] + ["old book 0"]
    together = embedder.sentences(texts)
    for row in (0, 17, 149, 150):
        np.testing.assert_allclose(together[row], embedder.sentences([texts[row]])[0], atol=1e-5)


def test_related_words_are_nearer_than_others(embedder):
    red, blue, kitchen, shouted = embedder.words(["red", "blue", "kitchen", "RÉD"])
    assert red @ blue > red @ kitchen + 0.2
    assert red @ shouted == pytest.approx(1)


def test_odd_texts_get_finite_vectors(embedder):
    odd = ["", " ", "\ud83d", "[SEP]", "x " * 100_000]
    assert np.isfinite(embedder.sentences(odd, most_pieces=10_000)).all()
    assert not embedder.words(odd)[0].any()
    assert embedder.words([]).shape == embedder.sentences([]).shape == (0, embeddings.DIMENSIONS)


def test_the_model_is_loaded_once(embedder):
    assert embeddings.load() is embedder
