from decimal import Decimal

import pytest

from labelwright.values import loose
from labelwright.values.formats import Evidence, Format
from labelwright.values.reader import Reader
from labelwright.values.rules import Rules
from labelwright.values.types import NumberText

NUMBERS = {
    "R$ 1.250,00": "1250", "$1,250.00": "1250", "180 mil": "180000", "175k": "175000", "R$ 180 mil": "180000",
    "1,5 milhão": "1500000", "R$ 2 mi": "2000000", "$1.2M": "1200000", "1.250 million": "1250000",
    "2 milhões de reais": "2000000", "3,5 Mio. €": "3500000", "₹12 lakh": "1200000", "₹2.5 Cr": "25000000",
    "6.2万円": "62000", "3억원": "300000000", "75 bin TL": "75000", "2,5 млн руб.": "2500000",
    "12 mi": "12", "3 m": "3", "80 km": "80", "80m2": "80", "80 m²": "80", "900 sq. ft.": "900", "5 KG": "5",
    "-5": "-5", "−5,5 °C": "-5.5", "-$5": "-5", "R$ -5": "-5", "($1,200)": "-1200", "$(4.20)": "-4.2",
    "(75)": "-75", "- £3": "-3", "18.00-": "-18", "18,00 €-": "-18", "\u200e-7.5": "-7.5", "+12": "12",
    "1 234,5": "1234.5", "1'234.50": "1234.5", "1,23,456": "123456", "1.250.000": "1250000", "0,125": "0.125",
    ".5": "0.5", "4.5e+03": "4500", "１２": "12", "۴۲": "42", "४५०": "450", "٣٬٢٠٠": "3200", "٧٫٢٥٠": "7.25",
    "$950/mo": "950", "£200 pw": "200", "12,-": "12", "três": "3", "two million": "2000000", "45¢": "0.45",
    "3¾": "3.75", "½": "0.5", "2 3/8 in": "2.375", "140xxx": "140000", "98,XXX": "98000", "92kmiles": "92000",
    "&euro;30": "30", "&#36;9.50": "9.5", "1&nbsp;500": "1500", "4 pcs": "4", "approx. 40": "40", "15%": "15",
    "CHF 20": "20", "1 200 Kč": "1200", "20 zł": "20",
}  # fmt: skip
NOT_NUMBERS = [
    "ask", "2-3", "4/5", "1.2.3", "12,34,5", "2 mil e 500", "two hundred", "F-150", "Sofa - $80", "No.5",
    "(2009)", "<5", "5+", "up to 5", "10²", "5 kt", "3 billón", "4 kharab", "9.00 DR", "9.00 CR", "&#163;TBC",
    "20% more", "due 5 May", "$5 or €4", "$5 EUR", "1万5000円", "5 ft 10 in", "--5", "-5-", "(5", "5)",
    "NaN%", "1_000", "12€50",
]  # fmt: skip


@pytest.mark.parametrize(("text", "number"), NUMBERS.items())
def test_numbers_as_people_write_them(read, text, number):
    assert Decimal(read([text])[0]) == Decimal(number)


@pytest.mark.parametrize("text", NOT_NUMBERS)
def test_what_is_not_wholly_understood_is_flagged(read, text):
    assert read([text]) == ["NOT_A_NUMBER"]


@pytest.mark.parametrize(
    ("texts", "rules", "first"),
    [
        (["1.250", "4,5"], {}, "1250"),
        (["1.250", "0.750"], {}, "1.250"),
        (["1.250", "7"], {}, "DECIMAL_MARK"),
        (["1.250", "4,5", "4.5"], {}, "DECIMAL_MARK"),
        (["1,730", "730"], {}, "1730"),
        (["1,730"], {"kind": "integer"}, "1730"),
        (["$1,250"], {}, "1250"),
        (["$1.250"], {}, "DECIMAL_MARK"),
        (["€1.459"], {"maximum": "10"}, "1.459"),
        ([NumberText("1.459")], {}, "1.459"),
        (["5M"], {}, "SCALE"),
        (["2.5m", "400k"], {}, "SCALE"),
        (["2.5m", "3m"], {}, "2.5"),
        (["5M"], {"unit": "cm"}, "500"),
        (["5M"], {"unit": "EUR"}, "5000000"),
        (["$2 mil"], {}, "SCALE"),
        (["$2 mil"], {"minimum": "100000"}, "2000000"),
        (["118000k"], {"maximum": "500000"}, "118000"),
        (["0141439580"], {"kind": "integer"}, "CODE"),
        (["2.5"], {"kind": "integer"}, "NOT_WHOLE"),
        (["3 bedrooms"], {"name": "bedroom count"}, "3"),
        (["3 bedrooms"], {}, "NOT_A_NUMBER"),
        (["3 million"], {"name": "million"}, "3000000"),
        (["n/a"], {}, ""),
        (["#DIV/0!"], {}, "NOT_A_NUMBER"),
    ],
    ids=str,
)
def test_the_column_and_its_rules_settle_what_can_be_read_two_ways(read, texts, rules, first):
    assert read(texts, **rules)[0] == first


def test_other_columns_can_show_thousands_but_never_decimals():
    rules = Rules("price", "number")
    assert Reader(rules, Format(usual_decimal=",")).read("25.900").value == 25900
    assert Reader(rules, Format(usual_decimal=".")).read("25.900").flag.detail == "25.900 / 25900"


def test_one_late_value_settles_the_column_and_evidence_adds_up():
    early, late = Evidence().add(["2.137"] * 3000), Evidence().add(["0.750"])
    assert early.decimal == ""
    assert Evidence(early.counts + late.counts).decimal == "."


@pytest.mark.parametrize(
    ("texts", "rules", "cells"),
    [
        (["1,5 kg", "250 g", "2 lbs"], {"unit": "kg"}, ["1.5", "0.25", "0.90718474"]),
        (["212 °F", "20 °C"], {"unit": "°C"}, ["100", "20"]),
        (["100000 km"], {"unit": "mile", "kind": "integer"}, ["62137"]),
        (["250 g"], {"unit": "kg", "kind": "integer"}, ["NOT_WHOLE"]),
        (["2 kg", "3 m"], {"unit": "kg"}, ["2", "OTHER_UNIT"]),
        (["$5", "€5", "US$5", "C$5"], {"unit": "USD"}, ["5", "OTHER_UNIT", "5", "OTHER_UNIT"]),
        (["5 pounds"], {"unit": "GBP"}, ["5"]),
        (["500", "2 kg"], {"unit": "kg", "header": "Wt (g)"}, ["0.5", "2"]),
        (["500", "20 g"], {"unit": "kg"}, ["NO_UNIT", "0.02"]),
        (["2 kg", "3 kg", "500 g"], {}, ["2", "3", "MIXED_UNITS"]),
        (["$2", "3 USD", "£4", "5"], {}, ["2", "3", "MIXED_UNITS", "5"]),
        (["2", "3", "15%"], {}, ["2", "3", "MIXED_UNITS"]),
        (["$900/mo", "$950 per month", "$200/week"], {"unit": "USD"}, ["900", "950", "MIXED_UNITS"]),
    ],
    ids=str,
)
def test_units_are_converted_or_flagged(read, texts, rules, cells):
    assert read(texts, **rules) == cells


def test_features_get_the_same_numbers_and_a_looser_reading():
    assert [loose.number(text) for text in ["R$ 1.250,00", "R$ 180 mil", "2 qtos", "F-150"]] == [
        1250,
        180000,
        2,
        None,
    ]
    assert [loose.first_number(text) for text in ["Now R$ 1.250,00", "F-150", "none"]] == [1250, 150, None]
