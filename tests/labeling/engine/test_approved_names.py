import json
import random
from dataclasses import replace

import pytest

from labeling.engine.approved_names import ApprovedName, recognise
from labeling.engine.fingerprints import fingerprint
from labeling.engine.naming import name_columns
from labeling.engine.options import Options
from labeling.engine.sampling import sample_rows
from labelwright.learning.names.name import Candidate

NAMES = ["Order no", "Placed on", "Goods", "Units", "Net"]


def orders(month, order=range(5)):
    chance = random.Random(month)
    rows = [
        [
            f"PO-{month}{n:03}",
            f"2025-{month:02}-{chance.randint(1, 28):02}",
            chance.choice(["Oak plank", "Steel nail", "Wood glue", "Hinge"]),
            str(chance.randint(1, 20)),
            f"{chance.uniform(50, 900):.2f}",
        ]
        for n in range(60)
    ]
    return sample_rows([[row[column] for column in order] for row in rows])


def approved(sample, names, table="march"):
    prints = json.loads(json.dumps([fingerprint(sample, column) for column in range(sample.width)]))
    return [ApprovedName(name, item, table, f"{table}.csv") for name, item in zip(names, prints, strict=True)]


def test_next_months_file_with_its_columns_moved_gets_the_same_names_beside_the_evidence():
    order = [4, 2, 0, 3, 1]
    result = name_columns(orders(4, order), Options(model="none", approved_names=approved(orders(3), NAMES)))
    assert [column.label for column in result.columns] == [NAMES[n] for n in order]
    assert all(column.confident and "march.csv" in column.candidates[0].reason for column in result.columns)
    assert "date" in [each.label for each in result.columns[4].candidates]


def test_another_projects_name_leads_but_is_not_confident():
    earlier = [replace(each, is_from_elsewhere=True) for each in approved(orders(3), NAMES)]
    columns = name_columns(orders(4), Options(model="none", approved_names=earlier)).columns
    assert [(column.label, column.confident) for column in columns] == [(name, False) for name in NAMES]


@pytest.mark.parametrize(("first", "is_known"), [(70001, True), (1, False), (1950, False)])
def test_numbers_that_another_table_has_as_its_ids_take_their_name(first, is_known):
    members = sample_rows([[str(first + n), f"Member {n}"] for n in range(40)])
    visits = sample_rows([[f"2025-01-{n + 1:02}", "x", str(first + 3 * (n % 11))] for n in range(28)])
    found = recognise(visits, approved(members, ["member no", "name"]))
    assert {column: each.approved.label for column, each in found.items()} == (
        {2: "member no"} if is_known else {}
    )


def test_a_table_that_only_looks_alike_is_not_recognised():
    rows = [[f"Peak {chr(65 + n)}", str(n % 17 + 1), f"{100 + 31.7 * n:.2f}"] for n in range(26)]
    assert recognise(sample_rows(rows), approved(orders(3), NAMES)) == {}


def test_a_column_is_known_by_its_values_in_another_table():
    sample = sample_rows([["Hinge", "x@example.com"], ["Wood glue", "y@example.com"], ["Oak plank", ""]])
    result = name_columns(sample, Options(model="none", approved_names=approved(orders(3), NAMES)))
    assert [column.label for column in result.columns] == ["Goods", "email"]
    assert result.columns[0].candidates[0].origin == "approved before"


def test_twin_columns_keep_their_order_but_are_not_confident():
    order, names = [2, 4, 4], ["Goods", "Debit", "Credit"]
    columns = name_columns(
        orders(4, order), Options(approved_names=approved(orders(3, order), names))
    ).columns
    assert [(c.label, c.confident) for c in columns] == [("Goods", True), ("Debit", False), ("Credit", False)]
    assert "Credit" in [each.label for each in columns[1].candidates[:4]]


def test_the_newest_approval_wins():
    renamed = approved(orders(3), [name.upper() for name in NAMES], "april")
    found = recognise(orders(5), renamed + approved(orders(3), NAMES))
    assert found[2].approved.label == "GOODS"


def test_a_list_that_replaces_all_candidates_replaces_remembered_ones_too():
    labels = [Candidate("goods"), Candidate("date")]
    options = Options(
        model="none", labels=labels, only_labels=True, approved_names=approved(orders(3), NAMES)
    )
    assert {column.label for column in name_columns(orders(4), options).columns} == {"goods", "date"}


@pytest.mark.parametrize("stored", [{"format": 99}, {}])
def test_a_fingerprint_of_another_format_is_passed_over(stored):
    assert recognise(orders(3), [ApprovedName("x", stored, "t")]) == {}


def test_a_lone_letter_is_not_a_shared_word():
    isbns = sample_rows([["080442957X"], ["155404295X"], ["0306406152"]])
    assert not recognise(sample_rows([["x"], ["x"], ["x"]]), approved(isbns, ["isbn"]))
