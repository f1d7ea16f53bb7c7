"""How scores become a name and a confidence."""

import math

import pytest

from labeling.engine.assignment import REPEAT_PENALTY
from labeling.engine.kinds import recognise
from labeling.engine.names import Name
from labeling.engine.naming import name_columns
from labeling.engine.options import Options
from labeling.engine.ranking import UNCALIBRATED_CEILING, Ranking, share
from labeling.engine.results import Evidence
from labeling.engine.sampling import sample_rows
from labeling.engine.sources import Candidate


def ranking(counts, support=None, **fields):
    names = [Name(Candidate(label), label, [[label]], frozenset()) for label in counts]
    evidence = [Evidence("counts", ["value"], list(counts), [list(counts.values())])]
    return Ranking(0, recognise(["plain words"]), names, evidence, dict.fromkeys(counts, support), **fields)


def test_a_name_that_another_column_has_is_never_confident():
    sure = ranking({"phone": 9999, "fax": 1}, support=0.5)
    assert sure.result("phone", [], given=False).confident
    repeated = sure.result("phone", ["phone"], given=False)
    assert (repeated.confidence > 0.9, repeated.confident) == (True, False)


def test_a_name_that_the_model_would_hardly_say_is_not_confident_however_far_it_leads():
    result = ranking({"phone": 9999, "fax": 1}, support=0.001).result("phone", [], given=True)
    assert (result.confidence, result.confident) == (UNCALIBRATED_CEILING, False)


def test_the_models_support_counts_for_a_found_name_and_not_for_a_listed_one():
    def confidence(support, given):
        return ranking({"phone": 3, "fax": 1}, support).result("phone", [], given=given).confidence

    assert confidence(0.5, given=True) == confidence(0.01, given=True)
    assert confidence(0.5, given=False) > confidence(0.01, given=False)


def test_without_the_model_nothing_is_confident():
    result = ranking({"phone": 9999, "fax": 1}).result("phone", [], given=False)
    assert (result.confidence, result.confident) == (pytest.approx(UNCALIBRATED_CEILING, abs=1e-3), False)


def test_a_rival_that_another_column_holds_takes_less_of_the_share():
    scores = {"city": 0.4, "country": 0.6}
    assert share(scores, "city", []) == pytest.approx(0.4)
    assert share(scores, "city", ["country"]) == pytest.approx(0.4 / (0.4 + 0.6 * math.exp(-REPEAT_PENALTY)))


def test_the_chosen_name_comes_first_even_with_a_shorter_bar():
    result = ranking({"city": 4, "country": 6}).result("city", ["country"], given=False)
    assert [(each.label, each.score) for each in result.candidates] == [("city", 0.4), ("country", 0.6)]


def test_a_head_start_goes_to_the_first_name():
    assert ranking({"depot": 1, "city": 9}, head_start=0.5).scores() == pytest.approx(
        {"depot": 0.55, "city": 0.45}
    )


class Counts:
    """Reads a cell such as "6 4" as the counts of the labels."""

    def weigh(self, sample, column, labels, language, progress):
        (value,) = sample.values[column]
        return Evidence("counts", [value], labels, [[int(count) for count in value.split()]])


@pytest.mark.parametrize(("assignment", "names"), [("greedy", ["a", "b"]), ("matched", ["b", "a"])])
def test_the_chosen_assignment_is_the_one_used(assignment, names):
    options = Options(
        builtin_candidates=False,
        builtin_evidence=False,
        labels=[Candidate(label) for label in "abc"],
        evidence_sources=[Counts()],
        assignment=assignment,
    )
    result = name_columns(sample_rows([["60 39 1", "55 25 20"]]), options)
    assert [column.label for column in result.columns] == names


def test_a_name_that_is_meant_for_one_column_is_offered_to_no_other():
    options = Options(model="none", labels=[Candidate("vintage", column=1)])
    columns = name_columns(sample_rows([["1959", "1961"]]), options).columns
    assert ["vintage" in [each.label for each in column.candidates] for column in columns] == [False, True]
