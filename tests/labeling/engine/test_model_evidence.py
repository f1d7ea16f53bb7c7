"""What each use of the language model and the embeddings says, apart from the others."""

import numpy as np
import pytest

from labeling.engine.builtin import model_evidence
from labeling.engine.builtin.guesses import Lexicon
from labeling.engine.builtin.questions import Answers
from labeling.engine.naming import name_columns
from labeling.engine.options import Options
from labeling.engine.sampling import sample_rows
from labelwright.learning import embeddings
from labelwright.learning.language_model import model as language_model
from labelwright.learning.names import vocabulary
from labelwright.learning.names.name import Candidate, Name
from labelwright.learning.names.similarity import Similarity

WORDS = [" film", " director", " release", " date", *(f"<{n}>" for n in range(40))]


class Tokens:
    """A tokeniser with one token for each word."""

    def encode(self, text):
        return [WORDS.index(text) if text in WORDS else len(WORDS) - 1]

    def decode(self, token):
        return WORDS[token]


def log_odds(**odds):
    return np.log([odds.get(word.strip(), 1e-6) for word in WORDS])


def names(*labels):
    return [Name(Candidate(label), label, [[label]], label, frozenset()) for label in labels]


class Asked:
    """The model says "film" of both columns, and "director" of the second only."""

    def __init__(self):
        self.lexicon = Lexicon(Tokens())
        said = [log_odds(film=0.9), log_odds(film=0.5, director=0.3)]
        guesses = [{"values": self.lexicon.guess("are", odds)} for odds in said]
        self.answers = {column: Answers(each, each) for column, each in enumerate(guesses)}
        self.baselines = [self.lexicon.guess("are", log_odds(film=0.1, director=0.01))] * 2


def test_a_name_that_the_model_says_of_every_column_counts_for_less():
    both = names("film", "director")
    odds = model_evidence.Odds(Asked(), both)
    assert odds.evidence(1, both, {"model": 1, "class": 1})[0].weights == [
        pytest.approx([5 / 8, 3 / 8], abs=1e-3)
    ]
    for source in ("model_rarity", "class_rarity", "contrast_lead"):
        film, director = odds.features(1, both)[source]
        assert director > film


def test_a_longer_name_takes_its_probability_from_its_first_word():
    lexicon = Lexicon(Tokens())
    guess = lexicon.guess("are", log_odds(release=0.5))
    lexicon.lengthen(guess, " release", 0.5, log_odds(date=0.8))
    assert (guess.names["release date"], guess.names["release"]) == pytest.approx((0.4, 0.1), abs=1e-3)


@pytest.mark.model
def test_similarity_favours_the_name_that_means_what_was_guessed():
    similarity = Similarity(embeddings.load(), vocabulary.load())
    found = similarity.features({"film": 0.9}, ["Casablanca", "Vertigo", "Jaws"], names("movie", "postcode"))
    assert [found[source].argmax() for source in ("like_guesses", "like_values")] == [0, 0]
    near = similarity.with_meanings(names("date shipped", "zork"))
    assert [name.meaning for name in near] == ["ship date", ""]


PLAYS = [["The Tempest", "William Shakespeare", "x@example.org"], ["Ghosts", "Henrik Ibsen", "y@example.org"]]


def named_from(*labels):
    language_model.load("smollm2-135m")
    options = Options(model="smollm2-135m", labels=list(map(Candidate, labels)), only_labels=True)
    return name_columns(sample_rows(PLAYS), options).columns


@pytest.mark.model
def test_an_unsure_column_is_read_beside_its_names():
    assert "beside" in [each.key for each in named_from("author", "writer", "title", "email")[1].evidence]


@pytest.mark.model
def test_one_given_word_that_fits_nothing_has_no_bar_and_no_score():
    for column in named_from("teem"):
        (teem,) = column.candidates
        assert (teem.laa < 0.01, teem.score < 0.2, column.weak) == (True, True, True)
    assert named_from("email")[2].candidates[0].score > 0.5
