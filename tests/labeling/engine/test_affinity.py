import pytest

from labeling.engine.affinity import affinity, settled
from labeling.engine.assignment import greedy, matched

LABELS = ["artist", "title", "album"]
MUSICIANS = [[39900, 220, 9230], [21700, 83, 493]]
RECORDS = [[7, 117, 17900], [36, 60, 497]]


def test_the_papers_worked_example():
    first, second = affinity(MUSICIANS), affinity(RECORDS)
    assert first == pytest.approx([0.891, 0.004, 0.105], abs=6e-4)
    assert second == pytest.approx([0.031, 0.054, 0.916], abs=6e-4)
    scores = [dict(zip(LABELS, column, strict=True)) for column in (first, second)]
    assert greedy(scores) == matched(scores) == ["artist", "album"]


def test_a_value_without_evidence_is_left_out():
    assert affinity([*MUSICIANS, [0, 0, 0], [None] * 3]) == pytest.approx(affinity(MUSICIANS))
    assert affinity([[0, 0]]) is None
    assert affinity([]) is None


def test_a_failed_query_is_not_a_zero():
    assert affinity([[9, 1], [None, 1]])[0] > affinity([[9, 1], [0, 1]])[0]
    assert affinity([[None, 1]])[0] > 0


def test_a_ranking_is_settled_once_the_values_agree():
    assert not settled([[9, 1], [8, 1]])
    assert settled([[9, 1], [8, 1], [7, 2]])
    assert not settled([[9, 1], [1, 8], [7, 2]])


def test_matching_beats_greed():
    scores = [{"a": 0.6, "b": 0.4}, {"a": 0.55, "b": 0.05}]
    assert greedy(scores) == ["a", "b"]
    assert matched(scores) == ["b", "a"]


def test_a_name_repeats_only_when_that_is_worth_the_penalty():
    sure = {"phone": 0.9999, "fax": 0.0001}
    assert matched([sure, sure]) == ["phone", "phone"]
    assert matched([sure, {"phone": 0.7, "fax": 0.3}]) == ["phone", "fax"]
    assert matched([{"phone": 0.7, "fax": 0.3}], taken={"phone"}) == ["fax"]


def test_columns_without_a_label():
    assert greedy([{"a": 0.9}, {"a": 0.8}, {}]) == ["a", None, None]
    assert matched([{"a": 0.9}, {}]) == ["a", None]
    assert matched([]) == []
