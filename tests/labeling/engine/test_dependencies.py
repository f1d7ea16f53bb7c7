"""Evidence between columns."""

import random
from itertools import accumulate

import pytest

from labeling.engine import dependencies
from labeling.engine.naming import name_columns
from labeling.engine.options import Options
from labeling.engine.sampling import sample_rows
from labelwright.learning.names import kinds
from labelwright.learning.names.name import Candidate

chance = random.Random(1)
COUNTS = [chance.randint(2, 9) for _ in range(12)]
PRICES = [chance.randint(150, 9000) / 100 for _ in range(12)]
DAYS = [chance.randint(13, 20) for _ in range(12)]
IN = [round(price * 7, 2) if n % 3 == 0 else "" for n, price in enumerate(PRICES)]
OUT = ["" if n % 3 == 0 else price for n, price in enumerate(PRICES)]
BALANCES = [f"{each:.2f}" for each in accumulate((a or 0) - (b or 0) for a, b in zip(IN, OUT, strict=True))]
TOTALS = [f"{count * price:.2f}" for count, price in zip(COUNTS, PRICES, strict=True)]
ORDERED, SHIPPED = ([f"{day + later}/03/2024" for day in DAYS] for later in (0, 4))


def sample(*columns):
    return sample_rows([list(map(str, row)) for row in zip(*columns, strict=True)])


def found(*columns):
    table = sample(*columns)
    recognised = kinds.recognise_all({column: table.cells(column) for column in range(table.width)})
    return list(map(tuple, dependencies.find(table, recognised)))


def names(columns, labels, **options):
    options = Options(model="none", labels=list(map(Candidate, labels)), only_labels=True, **options)
    return [column.label for column in name_columns(sample(*columns), options).columns]


def test_dates_in_order():
    assert found(SHIPPED, ORDERED) == [("later", [[1], [0]])]
    assert found([f"{day}/01/75" for day in DAYS], ORDERED) == [("decades", [[0], [1]])]
    assert found(ORDERED, ORDERED[::-1]) == []


def test_a_product_has_its_whole_numbers_first():
    assert found(PRICES, COUNTS, TOTALS) == [("product", [[1], [0], [2]])]


def test_a_sum_in_brazilian_numbers():
    columns = [[p * 100 for p in PRICES], PRICES, [p * 101 for p in PRICES]]
    written = [[f"R$ {each:.2f}".replace(".", ",") for each in column] for column in columns]
    assert found(*written) == [("sum", [[0], [1], [2]])]


@pytest.mark.parametrize("step", [1, -1])
def test_a_statement_either_way_up(step):
    assert found(OUT[::step], IN[::step], BALANCES[::step]) == [
        ("either", [[0], [1]]),
        ("balance", [[1], [0], [2]]),
    ]


def test_a_running_balance_is_seen_though_a_long_tables_sample_has_gaps():
    amounts = [chance.randint(-900, 900) for _ in range(3000)]
    assert found(amounts, list(accumulate(amounts))) == [("balance", [[0], [], [1]])]


def test_unrelated_numbers_depend_on_nothing():
    assert found(COUNTS, PRICES, PRICES[::-1], DAYS) == []


def test_the_later_date_gets_the_later_name_wherever_it_stands():
    assert names([SHIPPED, ORDERED], ["order date", "ship date"]) == ["ship date", "order date"]


def test_the_balance_tells_debit_from_credit():
    assert names([IN, OUT, BALANCES], ["debit", "credit", "balance"]) == ["credit", "debit", "balance"]


@pytest.mark.parametrize(
    ("first", "second"), [("order date", "ship date"), ("Admission_Date", "discharge date")]
)
def test_a_decided_date_names_the_later_one(first, second):
    result = name_columns(sample(ORDERED, SHIPPED), Options(model="none", decided={0: first}))
    assert second in [each.label for each in result.columns[1].candidates[:2]]


def test_a_unique_id_is_the_subjects_own_and_a_repeated_one_is_not():
    def score(ids):
        options = Options(model="none", about=["orders"])
        column = name_columns(sample(ids, ORDERED), options).columns[0]
        return {each.label: each.score for each in column.candidates}["order id"]

    unique, repeated = ([f"K{100 + n % count}" for n in range(12)] for count in (12, 9))
    assert score(unique) > 1.2 * score(repeated)
