import pytest

from labelwright.learning import metrics

CONFUSION = {("a", "a"): 3, ("a", None): 1, (None, None): 3, (None, "c"): 1, ("b", "a"): 2}


def test_figures_worked_out_on_paper():
    scores = metrics.label_scores(CONFUSION)
    assert metrics.accuracy(CONFUSION) == 0.6
    assert (scores["a"].precision, scores["a"].recall) == (3 / 5, 3 / 4)
    assert (scores["b"].precision, scores["c"].recall) == (None, None)
    assert metrics.macro_f1(CONFUSION) == pytest.approx((6 / 9 + 0) / 2)
    assert metrics.commonest_mistakes(CONFUSION, 1) == [("b", "a", 2)]


def test_no_counts_give_no_figure():
    assert metrics.accuracy({}) is None
    assert metrics.macro_f1({(None, None): 2}) is None
