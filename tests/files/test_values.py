import json
from dataclasses import asdict
from datetime import date
from decimal import Decimal

import pytest

from labelwright.files.values import (
    ColumnType,
    NumberConvention,
    TypeInference,
    ValueParser,
    learn_dates,
    learn_numbers,
    parse_boolean,
    parse_date,
    parse_number,
)

NUMBERS = {
    "R$ 1.250,00": "1250", "$1,250.00": "1250", "180 mil": "180000", "175k": "175000",
    "1,5 milhão": "1500000", "R$ 2 mi": "2000000", "$1.2M": "1200000", "1.250 million": "1250000",
    "12 mi": "12", "3 m": "3", "80 km": "80", "12 miles": "12", "80m2": "80", "80 m²": "80", "2 qtos.": "2",
    "-5": "-5", "−5,5 °C": "-5.5", "-$5": "-5", "R$ -5": "-5", "($1,200)": "-1200", "(2009)": "2009",
    "F-150": "150", "Sofa - $80": "80", "1 234,5": "1234.5", "1'234.50": "1234.5", "1,23,456": "123456",
    "1.250.000": "1250000", "0,125": "0.125", ".5": "0.5", "No.5": "5", "4.5e+03": "4500", "１２": "12",
    "$950/mo": "950", "12,-": "12", "três quartos": "3", "two million": "2000000",
}  # fmt: skip


@pytest.mark.parametrize(("text", "number"), NUMBERS.items())
def test_numbers_as_people_write_them(text, number):
    assert parse_number(text) == Decimal(number)


@pytest.mark.parametrize("text", ["", "ask", "2-3", "1/2", "1.2.3", "12,34,5", "2 mil e 500", "two hundred"])
def test_what_is_not_one_number_is_none(text):
    assert parse_number(text) is None


def test_the_column_settles_only_what_can_be_read_both_ways():
    assert learn_numbers(["1.250", "4,5 kg", "7"]) == NumberConvention(",")
    assert learn_numbers(["1.250", "0.125"]) == NumberConvention(".")
    assert learn_numbers(["1.250", "7"]) == NumberConvention("")
    assert parse_number("1.250", NumberConvention(",")) == 1250
    assert parse_number("1.250", NumberConvention(".")) == Decimal("1.25")
    assert parse_number("1.6", NumberConvention(",")) == Decimal("1.6")


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-31", "2024/1/31", "31.01.2024", "1/31/24", "31-Jan-24", "January 31st, 2024",
        "Wed, 31 Jan 2024 09:30:00 GMT", "quarta-feira, 31 de janeiro de 2024", "2024-01-31T09:30:00Z",
    ],
)  # fmt: skip
def test_dates_as_people_write_them(text):
    assert parse_date(text) == date(2024, 1, 31)


@pytest.mark.parametrize(
    "text", ["01/02/2024", "31/02/2024", "2024", "March 2024", "1.2.3", "a b 2024", "1.10.12.3"]
)
def test_what_is_not_one_date_is_none(text):
    assert parse_date(text) is None


def test_the_order_of_day_and_month_is_learnt_not_guessed():
    assert learn_dates(["01/02/2024", "13/02/2024"]) == "dmy"
    assert learn_dates(["01/02/2024", "02/13/2024", "soon"]) == "mdy"
    assert learn_dates(["01/02/2024"]) == learn_dates(["13/02/2024", "02/13/2024"]) == ""
    assert parse_date("01/02/2024", "dmy") == date(2024, 2, 1)


def test_booleans():
    assert [parse_boolean(text) for text in ["Yes", " SIM ", "não", "0", "maybe"]] == [
        True,
        True,
        False,
        False,
        None,
    ]


def test_a_parser_survives_json_and_never_rounds():
    parser = ValueParser(**json.loads(json.dumps(asdict(ValueParser.learn("integer", ["2,5"])))))
    assert parser.type is ColumnType.INTEGER
    assert [parser.parse(text) for text in ["1.250", "12,0", "2,5", ""]] == [1250, 12, None, None]


def inferred(cells):
    inference = TypeInference()
    for cell in cells:
        inference.add(cell)
    return inference.parser()


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["2009", "", " -5 "], "integer", [2009, None, -5]),
        (["1,250", "1,250,000"], "integer", [1250, 1250000]),
        (["1,6", "1.250", "2"], "number", [Decimal("1.6"), 1250, 2]),
        (["1.250", "4.5"], "number", [Decimal("1.25"), Decimal("4.5")]),
        (["TRUE", "false"], "boolean", [True, False]),
        (["2024-02-01", "5 Jan 2024"], "date", [date(2024, 2, 1), date(2024, 1, 5)]),
        (["01/02/2024", "13/02/2024"], "date", [date(2024, 2, 1), date(2024, 2, 13)]),
    ],
)
def test_a_clear_column_gets_its_type(cells, kind, values):
    parser = inferred(cells)
    assert (parser.type, [parser.parse(cell) for cell in cells]) == (kind, values)


@pytest.mark.parametrize(
    "cells",
    [
        ["02134", "10001"], ["2024-W05-3"], ["abcd-ef-gh"],
        ["9780141439587"], ["0.12345678901234567"], ["12 kg"], ["$5"], ["+441130"], ["1", "NA"],
        ["1e5"], ["-0"], ["1.250"], ["1,5", "1.5"], ["١٢"], ["01/02/2024"], ["13/02/24"],
        ["2024-01-31", "2024-02-30"], ["13/02/2024", "02/13/2024"], ["y", "n"], [" "], ["123.456.789.012"],
        ["192.168.100.200"], ["2024-01-31 09:30"], ["1.10.2024", "2.1.3"],
    ],
    ids=str,
)  # fmt: skip
def test_a_column_that_would_lose_something_stays_text(cells):
    parser = inferred(cells)
    assert [parser.parse(cell) for cell in cells] == cells
