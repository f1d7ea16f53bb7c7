"""What each source that needs no language model says, apart from the others."""

import pytest

from labeling.engine import titles
from labeling.engine.affinity import laa
from labeling.engine.naming import name_columns
from labeling.engine.options import Options
from labeling.engine.sampling import sample_rows
from labelwright.learning.names import vocabulary
from labelwright.learning.names.name import Candidate


def ranked(rows, labels, column=0, **options):
    options = Options(model="none", labels=list(map(Candidate, labels)), only_labels=True, **options)
    found = {}
    name_columns(sample_rows(rows), options, on_column=lambda *each: found.update({each[0].index: each}))
    return found[column]


def feature(source, rows, labels, column=0, **options):
    _result, ranking = ranked(rows, labels, column, **options)
    by_label = dict(zip((entry.label for entry in ranking.entries), ranking.features[source], strict=True))
    return [by_label[label] for label in labels]


def cells(*values):
    return [[str(value)] for value in values]


@pytest.mark.parametrize(
    ("source", "rows", "better", "worse"),
    [
        ("kind", cells(1959, 1965), "year", "zork"),
        ("other_kind", cells(1959, 1965), "zork", "email"),
        ("sizes", cells(34, 51, 27), "age", "salary"),
        ("sizes", cells(34000, 51500, 27250), "annual salary", "age"),
        ("decimals", cells("3.50", "7.25"), "price", "quantity"),
        ("examples", cells("Cash", "PayPal"), "payment method", "status"),
        ("identifier", cells(40217, 83311, 59024), "member id", "amount"),
        ("is_value", cells("Comedy", "Drama"), "genre", "comedy"),
        ("variety", cells(*"xyxyxyxy"), "fault type", "name"),
        ("first_words", [["Blorp", "1"], ["Quux", "7"]], "title", "colour"),
    ],
)
def test_a_source_prefers_the_name_that_suits_the_values(source, rows, better, worse):
    first, second = feature(source, rows, [better, worse])
    assert first > second


def test_a_check_digit_weighs_more_than_a_look():
    assert feature("kind", cells(9780306406157, 9781861972712), ["isbn"]) > feature(
        "kind", cells(1959), ["year"]
    )


def test_wordnet_prefers_the_nearest_class_above_the_values():
    result, _ranking = ranked(cells("Danube", "Nile", "Yangtze"), ["river", "body of water", "city"])
    found = laa(result.evidence[0])
    assert found["river"] > 1.5 * found["body of water"] > 5 * found["city"]


@pytest.mark.parametrize(
    ("title", "subject"),
    [
        ("Invoices_2024-03 (final)", "invoice"),
        ("purchaseOrders", "purchase order"),
        ("staff list", "employee"),
        ("Transações de março", "transaction"),
        ("Sheet1", None),
        ("Pasted table", None),
    ],
)
def test_a_title_names_its_subject(title, subject):
    found = titles.subjects(titles.words([title]), vocabulary.load())
    assert max(found, key=found.get, default=None) == subject


@pytest.mark.parametrize(
    ("about", "name"), [("invoices", "invoice date"), ("hotel bookings", "booking date")]
)
def test_what_a_table_is_about_speaks_for_its_usual_names(about, name):
    rows = [["2024-03-01", "x"], ["2024-03-09", "y"]]
    assert ranked(rows, ["invoice date", "booking date", "hire date"], about=[about])[0].label == name


def test_the_titles_noun_is_carried_into_names_that_the_vocabulary_lacks():
    rows = [[f"K-{n}00{n}", f"2024-03-0{n}"] for n in range(1, 8)]
    column = name_columns(sample_rows(rows), Options(model="none", about=["kilns"])).columns[0]
    assert "kiln id" in [each.label for each in column.candidates]


def test_every_name_that_the_vocabulary_uses_is_one_of_its_names():
    words = vocabulary.load()
    in_patterns = {
        name for each in words.dependencies.values() for parts in each for name in set().union(*parts)
    }
    heads = {name.split()[-1] for name in words.kinds}
    assert in_patterns <= words.kinds.keys()
    assert {*words.ranges, *words.examples} <= words.kinds.keys() | heads
    assert words.titles.keys() <= words.subjects.keys()


@pytest.mark.parametrize(
    ("title", "cell", "language"),
    [("customers", "São João", "en"), ("vendas 2024", "12", "pt"), ("export", "São João", "pt")],
)
def test_the_titles_language_comes_before_that_of_the_cells(title, cell, language):
    assert name_columns(sample_rows([[cell]]), Options(model="none", about=[title])).language == language
