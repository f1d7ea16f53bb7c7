import json
from collections import Counter
from dataclasses import asdict

import pytest

from labelwright.values import mentions
from labelwright.values.flags import Cause, Cell, Flag, FlagCounts, flags_text
from labelwright.values.reader import Reader
from labelwright.values.rules import BadRule, Rules
from labelwright.values.spellings import CLEAR, ranked_merges


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"type": "money"}, "“money” is no type"),
        ({"unit": "kg"}, "Only a number can have a unit"),
        ({"type": "number", "unit": "parsnip"}, "The unit “parsnip” is not known"),
        ({"type": "number", "minimum": "low"}, "The minimum “low”"),
        ({"type": "number", "maximum": "NaN"}, "The maximum “NaN”"),
        ({"type": "year", "minimum": "2000", "maximum": "1990"}, "The minimum is above"),
        ({"pattern": "(a"}, "The pattern “\\(a” cannot be used"),
        ({"allowed": ["a"], "spellings": [["x", "b"]]}, "“b”, which is not an allowed value"),
    ],
)
def test_a_bad_rule_is_named(rules, message):
    with pytest.raises(BadRule, match=f"^size: .*{message}"):
        Rules("size", **rules)


def test_rules_survive_json():
    rules = Rules("make", allowed=("Ford",), spellings=(("F", "Ford"),), max_length=9)
    assert Rules(**json.loads(json.dumps(asdict(rules)))) == Rules("make", **rules.constraints()) == rules
    assert rules.type == "category"


def test_range_length_and_pattern(read):
    assert read(["0", "5", "6"], minimum="0", exclusive_minimum=True, maximum="5") == [
        "OUT_OF_RANGE",
        "5",
        "OUT_OF_RANGE",
    ]
    assert read(["ab", "abc"], "text", max_length=2) == ["ab", "LENGTH"]
    assert read(["São-1", "São-12", "-1"], "text", pattern=r"\w+-[\d\w]") == ["São-1", "PATTERN", "PATTERN"]
    assert read(["2", "2.0", "3"], "integer", allowed=("1", "2")) == ["2", "2", "NOT_ALLOWED"]


def test_a_pattern_that_would_hang_pythons_own_engine_ends(read):
    assert read(["a" * 50_000 + "!"], "text", pattern="(a+)+") == ["PATTERN"]


def test_text_loses_entities_and_invisible_marks_and_nothing_else(read):
    texts = ["Tom &amp; Jerry\u200f", "https://example.org/?a=1&copy=2", "n/a"]
    assert read(texts, "text") == ["Tom & Jerry", *texts[1:]]


def test_yes_and_no(read):
    texts = ["Yes", " SIM ", "não", "0", "No pets", "maybe", "no idea", "Y!"]
    assert read(texts, "boolean", "pets") == [
        "true",
        "true",
        "false",
        "false",
        "false",
        *["NOT_YES_OR_NO"] * 2,
        "true",
    ]
    assert read(["x", "-"], "boolean", spellings=[["X", "true"]]) == ["true", ""]


ALLOWED = (
    "Volkswagen",
    "Mercedes-Benz",
    "Peugeot",
    "grey",
    "blue",
    "light blue",
    "Iraq",
    "Nigeria",
    "Australia",
    "328i",
    "A",
)


@pytest.mark.parametrize(
    ("text", "value"),
    {
        "PEUGEOT": "Peugeot", "Puegeot": "Peugeot", "mercedes benz": "Mercedes-Benz",
        "Volksw.": "Volkswagen", "VW": "Volkswagen", "gray": "grey", "a": "A", "blue, light": "light blue",
        **dict.fromkeys(
            ["Iran", "Niger", "Austria", "325i", "A+", "a lot", "not blue", "grey and blue", "Saab", "glue"],
            "NOT_ALLOWED",
        ),
    }.items(),
)  # fmt: skip
def test_only_a_clear_spelling_of_an_allowed_value_is_taken(read, text, value):
    assert read([text], "text", allowed=ALLOWED, spellings=[["VW", "Volkswagen"]]) == [value]


DOUBTFUL = [
    ("West Virginia", "Virginia"), ("partly paid", "paid"), ("New York", "York"), ("York", "New York"),
    ("Mini", "Minivan"), ("SA", "South Africa"), ("Iceland", "Ireland"), ("Parish", "Paris"),
    ("hypotension", "hypertension"), ("Class III", "Class II"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "value"), DOUBTFUL)
def test_what_may_be_another_value_is_flagged_with_its_candidate(text, value):
    flag = Flag(Cause.NOT_ALLOWED, f"{value}?")
    assert Reader(Rules("x", allowed=(value,))).read(text)[:3] == (None, text, flag)
    assert Reader(Rules("x", allowed=(value,)), in_prose=True).read(text)[:3] == (value, text, flag)
    assert Reader(Rules("x", allowed=(value,), spellings=((text, value),))).read(text)[:3] == (
        value,
        text,
        None,
    )
    assert all(merge.score < CLEAR for merge in ranked_merges({value: 30, text: 1}))


def test_the_columns_name_beside_a_value_raises_no_doubt(read):
    texts = ["Oak frame", "light oak frame", "mock oak frame"]
    assert read(texts, "text", "frame", allowed=("oak", "light oak")) == ["oak", "light oak", "NOT_ALLOWED"]


def test_a_clear_mention_settles_a_doubtful_one():
    read = Reader(Rules("colour", allowed=("white",)), in_prose=True).read
    assert mentions.best([read("Pearl White"), read("white")]).flag is None
    assert mentions.best([read("Pearl White"), read("off white")]).flag


def test_merges_are_ranked_and_different_numbers_never_merge():
    counts = Counter(
        {"Chevrolet": 30, "CHEVROLET": 4, "Chevrolt": 1, "Chevy": 9, "hardcover": 8, "hardback": 2}
    )
    counts |= {"328i": 9, "325i": 1, "iPhone": 9, "iPhone 12": 1, "Honda": 5, "Hnoda": 4}
    merges = ranked_merges(counts, lambda word: ["hardcover"] * (word == "hardback"))
    assert [(merge.spelling, merge.value) for merge in merges] == [
        ("CHEVROLET", "Chevrolet"),
        ("Chevrolt", "Chevrolet"),
        ("Chevy", "Chevrolet"),
        ("hardback", "hardcover"),
    ]


def test_the_best_mention_adds_up_and_a_close_second_is_a_conflict():
    broken = Cell(None, "35", Flag(Cause.OUT_OF_RANGE), 0.99)
    cell = mentions.best(
        [broken, Cell(700, "700", None, 0.5), Cell(950, "950", None, 0.6), Cell(950, "$950", None, 0.5)]
    )
    assert (cell.value, cell.flag, cell.raw) == (950, None, "35; 700; 950; $950")
    assert cell.confidence == pytest.approx(1.1 / 1.6 * 0.8)
    close = mentions.best([Cell(9400, "9,400", None, 0.9), Cell(1900, "1,900", None, 0.8)])
    assert (close.value, close.flag) == (9400, Flag(Cause.CONFLICT, "9400 / 1900"))
    assert mentions.best([broken])[:3] == broken[:3]


def test_flags_keep_the_raw_text_and_are_counted_by_cause():
    counts, cells = FlagCounts(), [Cell(None, f"ask {n}", Flag(Cause.NOT_A_NUMBER)) for n in range(1200)]
    for line, cell in enumerate(cells, 1):
        counts.add(f"line {line}", [("price", cell), ("stock", Cell(1, "1"))])
    assert list(counts.warnings()) == [
        "price: 1,200 cells are flagged, as each is not a number that can be read for sure: "
        "“ask 0” (line 1), “ask 1” (line 2), “ask 2” (line 3)."
    ]
    row = [("price", cells[0]), ("stock", Cell(1, "1")), ("title", Cell(flag=Flag(Cause.REQUIRED)))]
    assert (
        flags_text(row)
        == "price: “ask 0” is not a number that can be read for sure | title: is required, but missing"
    )


def test_a_short_form_that_is_commoner_is_offered_but_never_clear():
    [merge] = ranked_merges({"Chevy": 30, "Chevrolet": 12, "Ford": 40})
    assert (merge.spelling, merge.value, merge.score < CLEAR) == ("Chevy", "Chevrolet", True)


@pytest.mark.parametrize("counts", [{"Virginia": 9, "West Virginia": 2}, {"York": 1, "New York": 30}])
def test_a_value_with_a_word_more_or_less_is_offered_but_never_clear(counts):
    [merge] = ranked_merges(counts)
    assert merge.score < CLEAR
