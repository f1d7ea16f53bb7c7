from labeling.engine.sampling import sample_rows


def numbered(count):
    return ([str(n), "same"] for n in range(count))


def test_the_sample_is_bounded_ordered_and_drawn_from_the_whole_stream():
    sample = sample_rows(numbered(20_000))
    numbers = [int(row[0]) for row in sample.rows]
    assert (len(numbers), sample.row_count) == (200, 20_000)
    assert numbers == sorted(numbers)
    assert 70 < sum(n >= 10_000 for n in numbers) < 130
    assert sample.values[1] == ("same",)


def test_the_same_rows_give_the_same_sample():
    assert sample_rows(numbered(999)) == sample_rows(numbered(999))


def test_a_value_in_one_row_of_many_is_kept():
    sample = sample_rows([*numbered(20_000), ["1", "same", "rare"]])
    assert sample.values[2] == ("rare",)
    assert sample.cells(2) == ["rare"]
    assert {len(row) for row in sample.rows} == {3}


def test_cells_are_tidied():
    sample = sample_rows(
        [[" a\n b ", "N/A", "1959.0", "x" * 9999, "-", " "], ["a b", "4.0", "", "", "-", ""]]
    )
    assert sample.values[:3] == [("a b",), ("4",), ("1959",)]
    assert len(sample.values[3][0]) == 300
    assert sample.values[4:] == [("-",), ()]


def test_no_rows():
    assert sample_rows([]).width == 0
    assert sample_rows([], width=2).values == [(), ()]
