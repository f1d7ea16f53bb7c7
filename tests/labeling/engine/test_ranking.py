"""How points become a score, a name and a confidence."""

import json

import pytest

from labeling.engine.choosing import CEILING_WITHOUT_MODEL, choose
from labeling.engine.naming import name_columns
from labeling.engine.options import Options
from labeling.engine.ranking import Entry, Ranking
from labeling.engine.results import Evidence
from labeling.engine.sampling import sample_rows
from labelwright.learning.names.name import Candidate

CURVE = [0, 1]


def ranking(counts, index=0, **fields):
    made = Ranking(index, "text", [Entry(label, "test") for label in counts], {}, **fields)
    made.add_evidence(Evidence("counts", ["value"], list(counts), [list(counts.values())], key="model"))
    return made


def test_a_name_that_another_column_has_is_never_confident():
    sure = ranking({"phone": 9999, "fax": 1}, curve=CURVE, has_model=True)
    assert choose([sure], {})[0].confident
    (repeated,) = choose([sure], {5: "Phone"})
    assert (repeated.label, repeated.confidence > 0.9, repeated.confident) == ("phone", True, False)


def test_without_the_model_nothing_is_confident():
    (result,) = choose([ranking({"phone": 9999, "fax": 1}, curve=CURVE)], {})
    assert (result.confidence, result.confident) == (pytest.approx(CEILING_WITHOUT_MODEL, abs=1e-3), False)


def test_the_chosen_name_comes_first_even_with_a_lower_score():
    (result,) = choose([ranking({"city": 4, "country": 6})], {1: "country"})
    assert [(each.label, round(each.score, 3)) for each in result.candidates] == [
        ("city", 0.4),
        ("country", 0.6),
    ]


def test_sources_are_normalised_by_themselves_and_a_zero_is_no_veto():
    made = ranking({"a": 6e9, "b": 4e9})
    made.add_evidence(Evidence("notes", ["v"], ["b", "a"], [[3, 0]], floor=0.02, key="notes"))
    assert made.scores() == pytest.approx([0.012 / 0.412, 0.4 / 0.412], abs=1e-4)


def test_a_ranking_outlasts_json():
    made = ranking({"city": 4, "country": 6}, curve=CURVE)
    assert Ranking.from_json(json.loads(json.dumps(made.as_json(), allow_nan=False))) == made


class Counts:
    """Reads a cell such as "6 4" as the counts of the labels."""

    def weigh(self, sample, column, labels, language, progress):
        (value,) = sample.values[column]
        return Evidence("counts", [value], labels, [[int(count) for count in value.split()]])


def counted(cells, labels, **options):
    options = Options(model="none", labels=labels, only_labels=True, evidence_sources=[Counts()], **options)
    return name_columns(sample_rows([cells]), options).columns


@pytest.mark.parametrize(("assignment", "names"), [("greedy", ["a", "b"]), ("matched", ["b", "a"])])
def test_the_chosen_assignment_is_the_one_used(assignment, names):
    columns = counted(["60 39 1", "55 25 20"], [Candidate(label) for label in "abc"], assignment=assignment)
    assert [column.label for column in columns] == names


def test_a_preference_moves_the_score_and_leaves_the_laa():
    (column,) = counted(["1 6 3"], [Candidate("c", 11), Candidate("a"), Candidate("b")])
    assert [(each.label, each.laa, round(each.score, 3)) for each in column.candidates] == [
        ("c", 0.1, 0.55),
        ("a", 0.6, 0.3),
        ("b", 0.3, 0.15),
    ]


def test_one_given_name_shares_the_counts_with_rivals():
    (column,) = counted(["1 90 9"], [Candidate("teem")])
    assert [(each.label, each.laa) for each in column.candidates] == [("teem", 0.01)]
    assert (column.candidates[0].score < 0.05, column.weak) == (True, True)


def test_a_name_that_is_meant_for_one_column_is_offered_to_no_other():
    options = Options(model="none", labels=[Candidate("vintage", column=1, least_score=0.5)])
    columns = name_columns(sample_rows([["1959", "1961"]]), options).columns
    assert ["vintage" in [each.label for each in column.candidates] for column in columns] == [False, True]


@pytest.mark.parametrize(
    ("style", "written"), [("snake", "ip_address"), ("pascal", "IpAddress"), ("camel", "ipAddress")]
)
def test_found_names_take_the_style_and_the_users_own_stay_as_written(style, written):
    options = Options(model="none", style=style, labels=[Candidate("My Host", 1000)])
    (column,) = name_columns(sample_rows([["192.0.2.1"], ["192.0.2.7"]]), options).columns
    assert {"My Host", written} <= {each.label for each in column.candidates}
