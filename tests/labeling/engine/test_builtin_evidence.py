"""What each source that needs no language model says, apart from the others."""

import pytest

from labeling.engine.affinity import affinity
from labeling.engine.builtin.vocabulary_evidence import Subject
from labeling.engine.names import understand
from labeling.engine.naming import name_columns
from labeling.engine.options import Options
from labeling.engine.sampling import sample_rows
from labeling.engine.sources import Candidate
from labeling.engine.vocabulary import load


def shares(source, rows, labels, column=0):
    options = Options(model="none", labels=[Candidate(label) for label in labels], only_labels=True)
    result = name_columns(sample_rows(rows), options).columns[column]
    (evidence,) = [each for each in result.evidence if each.source == source]
    return dict(zip(evidence.labels, affinity(evidence.weights), strict=True))


def test_a_name_for_another_kind_of_value_loses_to_an_unknown_one():
    found = shares("Kind of value", [["1959"], ["1965"]], ["year", "zork", "email"])
    assert found["year"] > found["zork"] > 5 * found["email"]


def test_a_check_digit_weighs_more_than_a_look():
    checked = shares("Kind of value", [["9780306406157"], ["9781861972712"]], ["isbn", "zork"])
    looked_at = shares("Kind of value", [["1959"], ["1965"]], ["year", "zork"])
    assert checked["isbn"] > 0.9 > looked_at["year"]


def test_the_first_column_of_words_leans_to_a_name_or_a_title():
    found = shares("Place in the table", [["Blorp", "1"], ["Quux", "7"]], ["title", "colour"])
    assert found["title"] > 2 * found["colour"]


def test_the_subject_speaks_for_its_usual_attributes():
    vocabulary = load()
    subject = Subject(vocabulary, {"country": 0.5}, [{"currency": 1.0}, {"population": 1.0}])
    names = [understand(Candidate(label), vocabulary, "en") for label in ("capital", "director")]
    capital, director = affinity(subject.evidence("country", names, 1).weights)
    assert (subject.name, capital > 1.5 * director) == ("country", True)


def test_wordnet_prefers_the_nearest_class_above_the_values():
    found = shares("WordNet", [["Danube"], ["Nile"], ["Yangtze"]], ["river", "body of water", "city"])
    assert found["river"] > 1.5 * found["body of water"] > 5 * found["city"]


def test_a_found_name_of_the_vocabulary_is_preferred_and_the_users_own_is_preferred_as_much():
    def scores(labels):
        options = Options(model="none", labels=labels, builtin_evidence=False)
        (column,) = name_columns(sample_rows([["Danube"], ["Nile"], ["Yangtze"]]), options).columns
        return {each.label: each.score for each in column.candidates}

    found = scores([Candidate("zork")])
    assert found["zork"] == pytest.approx(found["name"])
    assert found["name"] > 5 * found["watercourse"]
