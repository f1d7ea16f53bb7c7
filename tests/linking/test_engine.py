import random
from collections import Counter
from decimal import Decimal

import numpy as np
import pytest

from labelwright.linking.engine import keys, merging, vectors
from labelwright.linking.engine.groups import Groups, Pair
from labelwright.linking.engine.items import PAIRS, Items
from labelwright.linking.engine.link import Table, best_remaining, link
from labelwright.linking.engine.merging import Given
from labelwright.progress import silent
from labelwright.values.flags import Cause, Cell, Flag
from tests.linking.suppliers import ITEMS
from tests.support.memory import peak_megabytes


def items_of(rows, sources=None, **more):
    return link(Table(list(zip(*rows, strict=True)), sources and list(sources), **more)).items


def offers():
    """Each item in the words of each supplier that has it, with its source and its number."""
    styles = ["{name}", "{brand} {name}", "{name}, by {brand}"]
    return [
        ([style.format(name=name, brand=brand), brand, str(grams), price], source, number)
        for number, (name, brand, grams, _size, *prices) in enumerate(ITEMS)
        for source, style, price in zip("abc", styles, prices, strict=True)
        if price
    ]


def test_a_small_catalogue_is_linked_and_its_sizes_are_kept_apart():
    rows, sources, numbers = zip(*offers(), strict=True)
    assert items_of(rows, sources) == [numbers.index(number) for number in numbers]


def test_an_unlikely_pair_is_doubtful_if_it_stands_clear_for_both_items():
    groups, sources = range(6), [0, 0, 1, 1, 2, 2]
    pair = Pair(0, 2, 0.08)
    assert best_remaining([pair, Pair(0, 3, 0.03), Pair(1, 2, 0.03)], groups, sources) == [pair]
    for rival in (Pair(0, 3, 0.05), Pair(1, 2, 0.05), Pair(1, 2, 0.4)):
        assert best_remaining([pair, rival], groups, sources) == []
    assert best_remaining([Pair(0, 2, 0.01)], groups, sources) == []
    # A partner in a third source is no rival.
    assert pair in best_remaining([pair, Pair(0, 4, 0.4)], groups, sources)


def test_an_item_that_two_sources_word_differently_is_not_left_apart_unflagged():
    rows, sources, _numbers = zip(*offers(), strict=True)
    rows += (
        ["Networked audio system with dock - S32", "Tonewell", "", "499"],
        ["S32 table-top stereo 3289349", "", "6100", "455"],
    )
    linked = link(Table(list(zip(*rows, strict=True)), [*sources, "a", "b"]))
    [chance] = (each.chance for each in linked.doubtful if min(each[:2]) == len(sources))
    assert chance < 0.15


def test_the_order_of_the_rows_does_not_matter():
    rows, sources, numbers = zip(*random.Random(0).sample(offers(), len(offers())), strict=True)
    assert items_of(rows, sources) == [numbers.index(number) for number in numbers]


def test_an_item_may_have_dozens_of_rows_even_where_sources_are_named():
    draw = random.Random(0)

    def word():
        return "".join(draw.choices("abcdefghiklmnoprstu", k=7))

    def cited(work):
        return [cell if draw.random() < 0.6 else cell.replace(draw.choice(cell), "", 1) for cell in work]

    works = [[f"{word()} {word()}", " ".join(word() for _ in range(6)), word()] for _ in range(12)]
    numbers = [number for number in range(12) for _ in range(45 if number < 4 else 3)]
    rows = [cited(works[number]) for number in numbers]
    for sources in (None, draw.choices("ab", k=len(rows))):
        assert items_of(rows, sources) == [numbers.index(number) for number in numbers]


@pytest.mark.parametrize(
    ("one", "other"),
    [("0-14-143951-3", "9780141439518"), ("036000291452", "0036000291452"), ("36000291452", "036000291452")],
)
def test_a_barcode_is_the_same_however_it_is_written(one, other):
    assert keys.barcode(one) == keys.barcode(other) != ""


def test_barcodes_are_keys_unasked_and_two_different_ones_are_never_one_item():
    rows = [
        ["Pride and Prejudice", "0-14-143951-3"],
        ["Orgulho e preconceito", "9780141439518"],
        ["Emma", "9780141439587"],
        ["Emma", "9780199535521"],
    ]
    assert items_of(rows, "abab") == [0, 0, 2, 3]


def test_rows_that_share_only_a_key_are_linked_and_doubtful_and_a_missing_key_is_none():
    rows = [[*row, ""] for row, *_ in offers()[:12]]
    for row, key in {0: "ab-12", 11: "AB 12", 3: "n/a", 6: "N/A", 5: "0", 8: "0"}.items():
        rows[row][-1] = key
    linked = link(Table(list(zip(*rows, strict=True)), key=[4]))
    assert linked.items[11] == 0
    assert (0, 11) in [pair[:2] for pair in linked.doubtful]
    assert linked.items[3] != linked.items[6]
    assert linked.items[5] != linked.items[8]


def test_a_decision_beats_the_score_and_the_key():
    rows, sources, _numbers = zip(*offers(), strict=True)
    found = items_of(rows, sources, key=[2], decided={(0, 1): False, (6, len(rows) - 1): True})
    assert found[0] != found[1]
    assert found[6] == found[-1]


def test_equal_rows_are_one_item_in_one_list_and_doubtful_in_a_site():
    rows, sources, _numbers = zip(*offers(), offers()[0], strict=True)
    assert items_of(rows)[-1] == 0
    linked = link(Table(list(zip(*rows, strict=True)), sources))
    assert (0, len(rows) - 1) in [pair[:2] for pair in linked.doubtful]


@pytest.mark.parametrize(
    "rows",
    [[["a"]], [[""], [""]], [["1"], ["2"]], [["", "-"], ["", "?"], ["x" * 9000, "1e999"]], [["!"], ["。"]]],
)
def test_rows_with_nothing_to_go_by_stay_apart(rows):
    assert items_of(rows) == items_of(rows, "abc"[: len(rows)]) == list(range(len(rows)))


def test_a_chain_of_similar_rows_is_not_one_item():
    groups = Groups([{}] * 6, [0] * 6, [])
    groups.link(Pair(row, row + 1, 0.9 - row % 2 / 10) for row in range(5))
    assert sorted(Counter(groups.all().tolist()).values()) == [2, 2, 2]


def test_where_a_person_parts_two_rows_the_weakest_join_between_them_gives_way():
    joins = np.array([(0, 1, 0.9), (1, 2, 0.6), (2, 3, 0.8), (4, 5, 0.7)], PAIRS)
    doubtful = np.array([(1, 2, 0.6), (4, 5, 0.7), (3, 6, 0.3), (5, 6, 0.4)], PAIRS)
    items = Items(7, joins, doubtful, {(0, 3): False, (3, 6): True})
    assert items.firsts.tolist() == [0, 0, 2, 2, 4, 4, 2]
    assert items.open[["row", "other"]].tolist() == [(4, 5), (5, 6)]


def given(*values):
    cells = (each if isinstance(each, Cell) else Cell(each, str(each or "")) for each in values)
    return [Given(source, cell) for source, cell in zip("abcd", cells, strict=False)]


@pytest.mark.parametrize(
    ("rule", "values", "source"),
    [
        ("commonest", ["Oak", "ash", "ASH"], "b"),
        ("commonest", [Decimal("0.67993"), Decimal("0.68")], "b"),
        ("newest", ["oak", "ash", None], "b"),
        ("longest", ["oak", "walnut", "ash"], "b"),
        ("lowest", [10, 9, None], "b"),
        ("highest", [9, 10], "b"),
        ("from:b", ["oak", "ash", "oak"], "b"),
        ("from:b", ["oak", None], "a"),
        ("commonest", [Cell(None, "?!", Flag(Cause.NOT_A_NUMBER)), 4], "b"),
    ],
)
def test_each_rule_takes_its_value(rule, values, source):
    found = merging.merged(given(*values), rule)
    assert (found.source, found.cell.flag) == (source, None)


@pytest.mark.parametrize(
    ("rule", "values", "cause"),
    [
        ("commonest", [Decimal("0.5"), Decimal(5)], Cause.CONFLICT),
        ("lowest", [Cell(Decimal(5), "$5"), Cell(Decimal(6), "€6")], Cause.NOT_COMPARABLE),
        ("lowest", [5, Cell(None, "4,5,0", Flag(Cause.NOT_A_NUMBER))], Cause.NOT_COMPARABLE),
        ("newest", [None, Cell(None, "?!", Flag(Cause.NOT_A_NUMBER))], Cause.NOT_A_NUMBER),
    ],
)
def test_a_merged_value_that_may_be_wrong_is_flagged(rule, values, cause):
    assert merging.merged(given(*values), rule).cell.flag.cause is cause


def test_wide_rows_are_compared_a_few_at_a_time(monkeypatch):
    chance = random.Random(0)
    rows = [[f"{chance.getrandbits(40):x}" for _column in range(40)] for _row in range(30)] * 2
    assert items_of(rows) == [*range(30)] * 2
    features = vectors.Vectors([vectors.Column.of(cells) for cells in zip(*rows, strict=True)], silent).rows
    first, second = np.divmod(np.arange(3600), 60)
    expected = (features @ features.T).toarray().ravel()
    monkeypatch.setattr(vectors, "_FEATURES_AT_ONCE", 50_000)
    assert vectors.dots(features, first, second) == pytest.approx(expected, abs=1e-5)
    assert peak_megabytes(lambda: vectors.dots(features, first, second)) < 2
