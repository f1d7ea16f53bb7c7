import numpy as np
import pytest

from labelwright.learning import wordnet
from labelwright.learning.language_model import scoring
from labelwright.learning.language_model.model import MODELS, LanguageModel, load
from labelwright.learning.language_model.network import Network
from labelwright.learning.pretrained import fetch
from tests.support.memory import peak_megabytes

MUSICIANS = "Miles Davis, John Coltrane, Bill Evans, Charles Mingus, Thelonious Monk, Sonny Rollins and other"
PHRASES = [("Oslo is in", " Norway"), ("Oslo is in", " northern Europe"), ("Oslo has", " trams")]


@pytest.mark.model
def test_it_agrees_with_the_reference_implementation():
    """The figure is what torch and CTranslate2 both give."""
    assert load("smollm2-135m").scorer().score([("", f"{MUSICIANS} musicians")]) == pytest.approx(
        -56.97, abs=0.01
    )


@pytest.mark.model
def test_sharing_beginnings_changes_the_cost_but_not_the_scores(monkeypatch):
    model = load("smollm2-135m")
    read, forward = [], Network.forward
    monkeypatch.setattr(
        Network, "forward", lambda own, tokens, *rest: read.extend(tokens) or forward(own, tokens, *rest)
    )
    alone = [model.scorer().score([phrase])[0] for phrase in PHRASES]
    read_alone = len(read)
    monkeypatch.setattr(scoring, "_BATCH", 4)
    together = model.scorer()
    assert together.score(PHRASES) == pytest.approx(alone, abs=1e-3)
    assert len(read) - read_alone <= read_alone / 2
    assert model.scorer("Oslo").score(PHRASES) == pytest.approx(alone, abs=1e-3)


@pytest.mark.model
def test_a_model_that_is_not_resident_gives_the_same_scores_in_a_fraction_of_the_memory():
    expected, pretrained = load("smollm2-135m").scorer().score(PHRASES), MODELS["smollm2-135m"]

    def score():
        model = LanguageModel(pretrained, fetch(pretrained), is_resident=False)
        assert model.scorer().score(PHRASES) == pytest.approx(expected, abs=1e-4)

    assert peak_megabytes(score) < 150  # Its weights take 540 MB.


@pytest.mark.model
def test_a_damaged_stored_prefix_is_read_again(tmp_path, monkeypatch):
    model = load("smollm2-135m")
    monkeypatch.setenv("LABELWRIGHT_HOME", str(tmp_path))
    first = model._stored_prefix("Once upon", lambda: None)
    (path,) = tmp_path.glob("cache/*.npz")
    path.write_bytes(path.read_bytes()[:999])
    assert np.allclose(model._stored_prefix("Once upon", lambda: None).cache.keys, first.cache.keys)


@pytest.mark.parametrize(
    ("word", "singular"),
    [("Cities", "city"), ("mice", "mouse"), ("years", "year"), ("species", "species"), ("quickly", None)],
)
def test_wordnet_makes_nouns_singular(word, singular):
    assert wordnet.singular_noun(word) == singular


def test_plurals():
    nouns = ["chairman", "human", "salesperson", "box", "city", "day", "series", "date of birth"]
    plurals = ["chairmen", "humans", "salespeople", "boxes", "cities", "days", "series", "dates of birth"]
    assert [wordnet.plural(noun) for noun in nouns] == plurals
