"""What each use of the language model and the embeddings says, apart from the others."""

import numpy as np
import pytest

from labeling.engine.affinity import affinity
from labeling.engine.builtin import model_evidence, weights
from labeling.engine.builtin.guesses import Lexicon
from labeling.engine.builtin.questions import Answers
from labeling.engine.names import Name
from labeling.engine.naming import name_columns
from labeling.engine.options import Options
from labeling.engine.sampling import sample_rows
from labeling.engine.sources import Candidate
from labelwright.learning import embeddings
from labelwright.learning.language_model import model as language_model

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
    return [Name(Candidate(label), label, [[label]], frozenset()) for label in labels]


class Asked:
    """The model says "film" of both columns, and "director" of the second only."""

    alone = False

    def __init__(self):
        self.lexicon = Lexicon(Tokens())
        said = [log_odds(film=0.9), log_odds(film=0.5, director=0.3)]
        guesses = [{"values": self.lexicon.guess("are", odds)} for odds in said]
        self.answers = {column: Answers(each, each) for column, each in enumerate(guesses)}
        self.baselines = [self.lexicon.guess("are", log_odds(film=0.1, director=0.01))] * 2


def test_a_name_that_the_model_says_of_every_column_counts_for_less():
    found = model_evidence.phrase_evidence(Asked(), 1, names("film", "director"), weights.IN_TABLE)
    assert [each.strength for each in found] == [weights.IN_TABLE.question, weights.IN_TABLE.hearst]
    for each in found:
        film, director = affinity(each.weights)
        assert director > film


def test_a_longer_name_takes_its_probability_from_its_first_word():
    lexicon = Lexicon(Tokens())
    guess = lexicon.guess("are", log_odds(release=0.5))
    lexicon.lengthen(guess, " release", 0.5, log_odds(date=0.8))
    assert (guess.names["release date"], guess.names["release"]) == pytest.approx((0.4, 0.1), abs=1e-3)


def test_a_name_that_was_not_tried_beside_a_value_gets_the_worst_score():
    answers = Answers(beside={"Ibsen": {"author": -1.0, "title": -4.0}})
    found = model_evidence.row_evidence(answers, names("author", "title", "year"), weights.IN_TABLE)
    author, title, year = affinity(found.weights)
    assert author > title == year


@pytest.mark.model
def test_similarity_favours_the_name_that_means_what_was_guessed():
    similarity = model_evidence.Similarity(embeddings.load())
    found = similarity.evidence(
        Asked().answers[0], ["Casablanca", "Vertigo", "Jaws"], names("movie", "postcode"), weights.ALONE
    )
    assert [affinity(each.weights).argmax() for each in found] == [0, 0]


@pytest.mark.model
def test_an_unsure_column_is_read_beside_its_names_and_a_list_without_the_right_one_is_not_trusted():
    language_model.load("smollm2-135m")
    rows = [
        ["The Tempest", "William Shakespeare", "x@example.org"],
        ["Ghosts", "Henrik Ibsen", "y@example.org"],
    ]
    labels = [Candidate("author", column=1), Candidate("writer", column=1), Candidate("gearbox", column=2)]
    options = Options(model="smollm2-135m", labels=labels, only_labels=True)
    _title, author, email = name_columns(sample_rows(rows), options).columns
    assert "Language model: the name beside the value" in [each.source for each in author.evidence]
    assert (email.label, email.confident) == ("gearbox", False)
