import pytest

from labeling.engine.rows import identity, same_columns


def test_a_row_is_known_by_its_cells_in_their_places():
    assert identity(["a", "b", ""]) == identity(["a", "b"])
    assert len({identity(cells) for cells in (["a", "b"], ["b", "a"], ["ab"], ["", "a", "b"])}) == 4


@pytest.mark.parametrize(
    ("earlier", "later", "same"),
    [
        ([["name", "age"], ["Ana", "3"]], [["Ana", "3"]], {0: 0, 1: 1}),
        ([["", "Ana", "3"]], [["Ana", "3"]], {0: 1, 1: 2}),
        ([["Ana;Lima", "3"]], [["Ana", "Lima", "3"]], {2: 1}),
        ([["1", "1", "x"]], [["x", "1", "1"]], {0: 2, 1: 1}),
        ([["", "x"]], [["x", ""]], {0: 1}),
        ([["Ana", "3"], ["Bo"]], [["Ana", "3"], ["Bo", ""]], {0: 0, 1: 1}),
    ],
    ids=["header", "margin", "split", "twins", "empty", "ragged"],
)
def test_a_column_is_known_by_its_last_cells(earlier, later, same):
    assert same_columns(earlier, later, len(earlier[0]), len(later[0])) == same
